"""Finds the second in which a person first holds still."""

import math

import numpy as np

from headpose_ros.geometry.pose import Pose

STEADY_S, STEADY_M, STEADY_RAD = 1.0, 0.02, math.radians(3)
LONGEST_GAP_S = 0.3


class Steadiness:
    def __init__(self) -> None:
        self._poses: list[Pose] = []
        self._since = self._latest = -math.inf

    def add(self, stamp: float, pose: Pose) -> list[Pose]:
        """The poses of the steady second that this one completes; until then, none."""
        follows_on = 0 < stamp - self._latest < LONGEST_GAP_S
        if not (follows_on and _is_near(pose, self._poses[0])):
            self._poses, self._since = [], stamp
        self._poses.append(pose)
        self._latest = stamp
        return self._poses if stamp - self._since >= STEADY_S else []


def _is_near(pose: Pose, other: Pose) -> bool:
    cosine = (np.vdot(pose.rotation, other.rotation) - 1) / 2
    return math.dist(pose.position, other.position) < STEADY_M and cosine > math.cos(STEADY_RAD)
