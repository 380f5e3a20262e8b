"""The one definition of yaw, pitch and roll, for topics, files and drawings alike."""

from typing import NamedTuple

import numpy as np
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
    roll, pitch, yaw = Rotation.from_matrix(ahead.T @ rotation).as_euler("xyz").tolist()
    return Angles(yaw, pitch, roll)


def head_rotation(yaw: float, pitch: float, roll: float, ahead: np.ndarray = FACING) -> np.ndarray:
    """The inverse of `head_angles`."""
    return ahead @ Rotation.from_euler("xyz", [roll, pitch, yaw]).as_matrix()
