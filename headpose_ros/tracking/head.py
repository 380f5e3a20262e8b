"""What the tracker reports."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from headpose_ros.tracking.angles import Angles, head_angles


class Pose(NamedTuple):
    """A frame in its parent: a point maps to `rotation @ point + position`."""

    position: np.ndarray  # (3,), metres
    rotation: np.ndarray  # (3, 3)


@dataclass(frozen=True, eq=False)
class Head:
    """One head in the depth image's optical frame.

    The head's own frame is REP-155's: origin at the sellion, x out of the face, y to the person's
    left, z to the scalp.
    """

    id: int
    position: np.ndarray  # (3,), metres
    rotation: np.ndarray  # (3, 3)
    covariance: np.ndarray  # (6, 6): x, y, z, then turns about the optical frame's x, y, z
    confidence: float  # that this is a head, from 0 to 1

    @property
    def angles(self) -> Angles:
        """Yaw, pitch and roll from facing the camera squarely."""
        return head_angles(self.rotation)
