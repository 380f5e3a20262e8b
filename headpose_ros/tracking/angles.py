"""The one definition of yaw, pitch and roll, for topics, files and drawings alike."""

import math
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial.transform import Rotation

# The rotation, in the optical frame, of an upright head that faces the camera squarely.
FACING = np.array([[0.0, 1.0, 0.0], [0.0, 0.0, -1.0], [-1.0, 0.0, 0.0]])


class Angles(NamedTuple):
    """ROS's fixed-axis angles, in radians."""

    yaw: float  # positive to the person's left
    pitch: float  # positive down
    roll: float  # positive towards the person's right shoulder


def head_angles(rotation: np.ndarray, ahead: np.ndarray = FACING) -> Angles:
    """How far a head with this rotation has turned from the rotation `ahead`."""
    (xx, xy, _), (yx, yy, _), (zx, zy, zz) = (ahead.T @ rotation).tolist()
    level = math.hypot(xx, yx)
    pitch = math.atan2(-zx, level)
    if level < 1e-9:  # looking straight up or down, yaw and roll are one turn
        return Angles(math.atan2(-xy, yy), pitch, 0.0)
    return Angles(math.atan2(yx, xx), pitch, math.atan2(zy, zz))


def head_rotation(
    yaw: ArrayLike, pitch: ArrayLike, roll: ArrayLike, ahead: np.ndarray = FACING
) -> np.ndarray:
    """The inverse of `head_angles`. N of each angle give N rotations."""
    return ahead @ Rotation.from_euler("xyz", np.transpose([roll, pitch, yaw])).as_matrix()


def aside_rad(position: np.ndarray, rotation: np.ndarray) -> float:
    """How far a head at this place in an optical frame is turned from facing that camera."""
    cosine = -float(position @ rotation[:, 0]) / math.hypot(*position.tolist())
    return math.acos(max(min(cosine, 1.0), -1.0))


def quaternion_of(rotation: np.ndarray) -> list[float]:
    """x, y, z, w with w ≥ 0. By OpenCV, since SciPy would take a fifth as long as tracking."""
    turn = cv2.Rodrigues(np.asarray(rotation, float))[0].ravel().tolist()
    angle = math.hypot(*turn)
    return [*(part * math.sin(angle / 2) / (angle or 1) for part in turn), math.cos(angle / 2)]
