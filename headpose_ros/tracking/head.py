"""What the tracker reports."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from headpose_ros.tracking.angles import Angles, head_angles


class Pose(NamedTuple):
    """A frame in its parent: a point maps to `rotation @ point + position`."""

    position: np.ndarray  # (3,), metres
    rotation: np.ndarray  # (3, 3)

    def placed_by(self, parent: "Pose | None") -> "Pose":
        """This pose in the frame in which its parent has that one. None leaves it as it is."""
        if parent is None:
            return self
        origin, axes = parent
        return Pose(axes @ self.position + origin, axes @ self.rotation)


STILL_CAMERA = Pose(np.zeros(3), np.eye(3))  # its optical frame is the fixed one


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
    source: str = "depth"  # or "image", while the fallback stands in

    @property
    def pose(self) -> Pose:
        return Pose(self.position, self.rotation)

    @property
    def angles(self) -> Angles:
        """Yaw, pitch and roll from facing the camera squarely."""
        return head_angles(self.rotation)
