"""The depth and colour of one open device, a camera or a recording, as `Frame`s.

The sensors are read directly. The SDK's pipeline would make depth wait for colour, and hand some
frames out twice.
"""

import logging
import math
from collections import deque
from collections.abc import Callable
from contextlib import ExitStack, suppress
from functools import partial
from threading import Thread
from time import monotonic
from typing import Any

import numpy as np
from scipy.spatial.transform import Rotation

from headpose_ros.formats.calibration import Calibration
from headpose_ros.formats.calibration_file import parse_intrinsics
from headpose_ros.formats.picture import Picture, picture_of
from headpose_ros.formats.raw_image import RawImage
from headpose_ros.geometry.pose import Pose
from headpose_ros.live.profiles import ENCODING_OF, Offer, choose_color, choose_depth
from headpose_ros.live.sdk import info_of, rs
from headpose_ros.recordings.color import with_image
from headpose_ros.recordings.frame import Frame
from headpose_ros.settings import Settings

_QUEUED_FRAMES = 6  # the SDK lends each sensor 16, and a window holds a few more


class Streams:
    """They run until closed. The SDK's own failures are RuntimeErrors."""

    def __init__(self, device: Any, settings: Settings, profile: str = "") -> None:
        self._depth = choose_depth(device, profile)
        self._color = choose_color(device, self._depth) if settings.wants_image else None
        self._sensors = list(device.query_sensors())
        self.unit_m = self._sensors[self._depth.sensor_index].get_option(rs.option.depth_units)
        self.unit_m = float(f"{self.unit_m:.6g}")  # the SDK's 0.001 is a float32
        given = settings.intrinsics
        self._calibration = parse_intrinsics(given) if given else _calibration_of(self._depth)
        self._queue, self._ahead = rs.frame_queue(_QUEUED_FRAMES), None
        self._images: deque[Any] = deque(maxlen=3)
        self._running = ExitStack()
        try:
            self._start()
        except BaseException:
            self.close()
            raise
        name, usb = info_of(device, "name"), info_of(device, "usb_type_descriptor")
        self.words = (
            f"{name or 'camera'}{f' on USB {usb}' if usb else ''}: "
            f"depth {self._depth.name} in units of {1000 * self.unit_m:g} mm, "
            + (f"colour {self._color.name}" if self._color else "no colour")
        )

    def next_frame(self, timeout_s: float) -> Frame | None:
        """Of a recording, which is read one frame ahead, since colour may follow its depth."""
        depth = self._ahead or self._next_depth(timeout_s)
        self._ahead = depth and self._next_depth(timeout_s)
        return depth and self._frame_of(depth)

    def newest_frame(self, timeout_s: float) -> Frame | None:
        """Those before it are dropped, so that a busy computer does not lag."""
        if (depth := self._next_depth(timeout_s)) is None:
            return None
        while waiting := self._queue.poll_for_frame():
            depth = depth if self._keep_if_image(waiting) else waiting
        return self._frame_of(depth)

    def close(self) -> None:
        # A recording's reader waits for room in the queue, and stopping waits for the reader.
        stopping = Thread(target=self._running.close)
        stopping.start()
        while stopping.is_alive():
            self._queue.try_wait_for_frame(10)

    def _start(self) -> None:
        depth, color = self._depth, self._color
        if color and color.sensor_index == depth.sensor_index:
            self._place_color(color)
            self._stream(depth, color)
            return
        if color:
            try:
                self._place_color(color)
                self._stream(color)
            except RuntimeError as error:  # as when a video call has the colour camera
                logging.warning("going on without colour: %s", error)
                self._color = None
        self._stream(depth)

    def _place_color(self, color: Offer) -> None:
        self._color_calibration = _calibration_of(color)
        placed = color.profile.get_extrinsics_to(self._depth.profile)
        rotation = Rotation.from_matrix(np.reshape(placed.rotation, (3, 3)).T)  # given by column
        self._color_pose = Pose(np.array(placed.translation), rotation.as_matrix())

    def _stream(self, *offers: Offer) -> None:
        sensor = self._sensors[offers[0].sensor_index]
        sensor.open([offer.profile for offer in offers])
        self._running.callback(_unless_gone, sensor.close)
        sensor.start(queue=self._queue)  # unnamed, it is taken for a callback that holds the GIL
        self._running.callback(_unless_gone, sensor.stop)

    def _next_depth(self, timeout_s: float) -> Any:
        deadline = monotonic() + timeout_s
        while (left_s := deadline - monotonic()) > 0:
            has_come, frame = self._queue.try_wait_for_frame(math.ceil(1000 * left_s))
            if has_come and not self._keep_if_image(frame):
                return frame
        return None

    def _keep_if_image(self, frame: Any) -> bool:
        if is_image := frame.get_profile().stream_type() == rs.stream.color:
            self._images.append(frame)
        return is_image

    def _frame_of(self, depth: Any) -> Frame:
        pixels = np.asarray(depth.get_data())
        frame = Frame.calibrated(pixels, _stamp_ns(depth), self._calibration)
        if self._color is None or not self._images:
            return frame
        image = min(self._images, key=lambda each: abs(_stamp_ns(each) - frame.stamp_ns))
        picture = partial(_picture_of, self._color, image)
        return with_image(
            frame,
            _stamp_ns(image),
            picture,
            self._color_calibration,
            lambda: self._color_pose,
        )


def _unless_gone(action: Callable[[], None]) -> None:
    with suppress(RuntimeError):  # the camera is unplugged, or the recording has ended
        action()


def _calibration_of(offer: Offer) -> Calibration:
    lens = offer.profile.get_intrinsics()
    pinhole, model = (lens.fx, lens.fy, lens.ppx, lens.ppy), lens.model.name.replace("_", " ")
    return Calibration(*pinhole, tuple(lens.coeffs), model=model, name="the camera's calibration")


def _picture_of(offer: Offer, image: Any) -> Picture:
    data = np.asarray(image.get_data()).reshape(-1).view(np.uint8)
    encoding = ENCODING_OF[offer.profile.format()]
    step = len(data) // offer.height
    return picture_of(RawImage(offer.height, offer.width, False, step, encoding, data))


def _stamp_ns(frame: Any) -> int:
    return round(frame.get_timestamp() * 1000) * 1000  # from milliseconds, good to a microsecond
