"""What RealSense Viewer and its SDK record beside the images: lenses, poses and the unit.

Their ROS 1 bags hold these as messages, and their .db3 files as text: `name=value;name=value`.
"""

import math
import re
from typing import Any

import numpy as np
from scipy.spatial.transform import Rotation

from headpose_ros.formats.calibration import Calibration
from headpose_ros.geometry.pose import Pose
from headpose_ros.recordings.containers import Bag

_STREAM = re.compile(r"(/device_\d+/sensor_\d+)/\w+(?=/image/data)")


def calibration_of(bag: Bag, image_topic: str) -> Calibration | None:
    """None if it is no stream of the SDK's."""
    if not (stream := _STREAM.match(image_topic)):
        return None
    if info := bag.first_message(f"{stream[0]}/info/camera_info"):
        return Calibration.of_info(info)
    text = bag.first_message(f"{stream[0]}/camera_info")
    if not hasattr(text, "data"):
        return None
    fx, fy, cx, cy, width, height = _numbers(text, "fx", "fy", "ppx", "ppy", "width", "height")
    distortion, model = tuple(_numbers(text, "coeffs")), _fields(text).get("model", "")
    size = (int(width), int(height))
    return Calibration(fx, fy, cx, cy, distortion, size, model, name="camera_info")


def depth_unit_m(bag: Bag, depth_topic: str) -> float | None:
    """None if it is not recorded, or is the usual millimetre."""
    if not (stream := _STREAM.match(depth_topic)):
        return None
    options = (bag.first_message(f"{stream[1]}/option/Depth{gap}Units/value") for gap in " _")
    unit_m = next((float(option.data) for option in options if option), 0.001)
    if not 0 < unit_m < 1:
        raise ValueError(f"its depth unit of {unit_m} m cannot be right")
    return None if math.isclose(unit_m, 0.001, rel_tol=1e-4) else unit_m


def image_pose(bag: Bag, depth_topic: str, image_topic: str) -> Pose | None:
    """The image's optical frame in the depth's, if both are placed against one reference."""
    depth, image = _extrinsics(bag, depth_topic), _extrinsics(bag, image_topic)
    shared = sorted(depth.keys() & image.keys())
    return image[shared[0]].inverse().placed_by(depth[shared[0]]) if shared else None


def _extrinsics(bag: Bag, image_topic: str) -> dict[str, Pose]:
    """Each reference, with its pose in the stream's frame."""
    stream = _STREAM.match(image_topic)
    topics = [name for name in bag.topics if stream and name.startswith(f"{stream[0]}/tf/")]
    messages = {name.rpartition("/")[2]: bag.first_message(name) for name in topics}
    return {reference: _pose(message) for reference, message in messages.items() if message}


def _pose(message: Any) -> Pose:
    if hasattr(message, "data"):
        by_column = np.reshape(_numbers(message, "rotation"), (3, 3))
        rotation = Rotation.from_matrix(by_column.T)  # six digits are not quite orthonormal
        return Pose(np.reshape(_numbers(message, "translation"), 3), rotation.as_matrix())
    shift, turn = message.translation, message.rotation
    rotation = Rotation.from_quat([turn.x, turn.y, turn.z, turn.w])
    return Pose(np.array([shift.x, shift.y, shift.z]), rotation.as_matrix())


def _fields(text: Any) -> dict[str, str]:
    return dict(field.partition("=")[::2] for field in text.data.split(";"))


def _numbers(text: Any, *names: str) -> list[float]:
    """Those under these names, one after the other."""
    fields = _fields(text)
    try:
        return [float(number) for name in names for number in fields[name].split(",")]
    except (KeyError, ValueError):
        raise ValueError(f"{text.data[:200]!r} lacks numbers for {', '.join(names)}") from None
