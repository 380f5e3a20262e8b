"""Heads made to order, for tests that need no depth image."""

import numpy as np

from headpose_ros import Head
from headpose_ros.geometry.pose import Pose
from headpose_ros.tracking.angles import FACING, head_rotation

# An optical frame that looks along a fixed frame's x.
LOOKING_ALONG_X = np.array([[0.0, 0, 1], [-1, 0, 0], [0, -1, 0]])


def head(yaw=0, pitch=0, sigma=2.5, at=(0, 0, 0.7), id=1, ahead=FACING):
    """Angles and their standard deviation in degrees."""
    covariance = np.diag(3 * [0.005**2] + 3 * [np.radians(sigma) ** 2])
    rotation = head_rotation(*np.radians([yaw, pitch, 0]), ahead=ahead)
    return Head(id, np.array(at, float), rotation, covariance, 0.99)


def in_room(x=2.0, y=0.0, **others):
    """In a fixed frame, where a yaw of 0 is along x."""
    return head(at=(x, y, 1.6), ahead=np.eye(3), **others)


def camera_at(y=0.0):
    return Pose(np.array([0, y, 1.6]), LOOKING_ALONG_X)
