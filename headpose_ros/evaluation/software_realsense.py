"""A RealSense made in software, which the real SDK treats as a camera and can record."""

from collections.abc import Iterable, Sequence
from itertools import count
from pathlib import Path
from time import perf_counter
from typing import Any

import cv2
import numpy as np

from headpose_ros.geometry.camera import Camera
from headpose_ros.geometry.pose import STILL_CAMERA, Pose
from headpose_ros.live.sdk import rs
from headpose_ros.recordings.frame import Frame

Mode = tuple[Camera, int]  # and frames a second

_STREAM_IDS = count(1000)


class SoftwareRealSense:
    """The first mode of each sensor is its default."""

    def __init__(
        self,
        depth_modes: Sequence[Mode],
        color_modes: Sequence[Mode] = (),
        unit_m: float = 0.001,
        color_pose: Pose = STILL_CAMERA,
        **infos: str,
    ) -> None:
        """`infos` are such as `serial_number`."""
        self.device, self._unit_m, self._numbers = rs.software_device(), unit_m, count(1)
        self.arrived_at = 0.0  # when the SDK was handed the last frame
        for name, value in infos.items():
            self.device.register_info(getattr(rs.camera_info, name), value)
        self._depth = self.device.add_sensor("Stereo Module")
        self._depth.add_read_only_option(rs.option.depth_units, unit_m)
        depths = _add_streams(self._depth, depth_modes, rs.stream.depth, rs.format.z16, 2)
        if color_modes:
            self._color = self.device.add_sensor("RGB Camera")
            extrinsics = rs.extrinsics()
            extrinsics.rotation = color_pose.rotation.T.ravel().tolist()
            extrinsics.translation = color_pose.position.tolist()
            for color in _add_streams(self._color, color_modes, rs.stream.color, rs.format.rgb8, 3):
                for depth in depths:
                    color.register_extrinsics_to(depth, extrinsics)

    @property
    def is_streaming(self) -> bool:
        return bool(self._depth.get_active_streams())

    def send(self, frame: Frame) -> None:
        """A frame in millimetres, to whoever has started the sensors."""
        number = next(self._numbers)
        if frame.image:
            self._push(self._color, frame.image.pixels[..., ::-1], frame.stamp_ns, number)
        depth = cv2.multiply(frame.depth, np.array([0.001 / self._unit_m]))  # it saturates
        self._push(self._depth, depth, frame.stamp_ns, number)

    def record(self, frames: Iterable[Frame], path: Path) -> None:
        """Writes a .db3, as RealSense Viewer does."""
        recorder = rs.recorder(str(path), self.device)
        sensors = recorder.query_sensors()
        for sensor in sensors:
            sensor.open(sensor.get_stream_profiles()[0])
            sensor.start(queue=rs.frame_queue(1, keep_frames=True))  # or it would drop some
        for frame in frames:
            self.send(frame)
        recorder.pause()  # waits for its writing thread
        for sensor in sensors:
            sensor.stop()
            sensor.close()

    def _push(self, sensor: Any, pixels: np.ndarray, stamp_ns: int, number: int) -> None:
        for profile in sensor.get_active_streams():
            frame, pixels = rs.software_video_frame(), np.ascontiguousarray(pixels)
            frame.pixels, frame.stride, frame.bpp = pixels, *pixels.strides[:2]
            frame.timestamp, frame.domain = stamp_ns / 1e6, rs.timestamp_domain.hardware_clock
            frame.frame_number, frame.depth_units = number, self._unit_m
            frame.profile = profile.as_video_stream_profile()
            self.arrived_at = perf_counter()
            sensor.on_video_frame(frame)


def _add_streams(
    sensor: Any, modes: Sequence[Mode], kind: Any, pixel_format: Any, pixel_bytes: int
) -> list[Any]:
    profiles: list[Any] = []
    stream_id = next(_STREAM_IDS)
    for camera, rate_hz in modes:
        lens, stream = rs.intrinsics(), rs.video_stream()
        lens.fx, lens.fy, lens.ppx, lens.ppy = camera.fx, camera.fy, camera.cx, camera.cy
        lens.width, lens.height = stream.width, stream.height = camera.width, camera.height
        lens.model = rs.distortion.brown_conrady
        stream.type, stream.fmt, stream.bpp, stream.fps = kind, pixel_format, pixel_bytes, rate_hz
        stream.uid, stream.intrinsics = stream_id, lens
        profiles.append(sensor.add_video_stream(stream, is_default=not profiles))
    return profiles
