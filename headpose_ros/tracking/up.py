"""Which way is up, as the camera sees it."""

import numpy as np

from headpose_ros.geometry.pose import Pose
from headpose_ros.settings import Settings

_EDGES = {"top": (0, -1, 0), "bottom": (0, 1, 0), "left": (-1, 0, 0), "right": (1, 0, 0)}
UP_IN_IMAGE = {edge: np.array(direction, float) for edge, direction in _EDGES.items()}


def up_in_view(settings: Settings, camera_pose: Pose | None) -> np.ndarray:
    """A unit vector in the optical frame."""
    return UP_IN_IMAGE[settings.up] if camera_pose is None else camera_pose.rotation[2].copy()
