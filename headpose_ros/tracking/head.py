"""What the tracker reports."""

from dataclasses import dataclass, replace

import numpy as np

from headpose_ros.geometry.pose import Pose
from headpose_ros.tracking.angles import Angles, head_angles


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
    # "depth+image" where the image gives most of the orientation, "image" with no depth
    source: str = "depth"

    def copy(self) -> "Head":
        arrays = self.position.copy(), self.rotation.copy(), self.covariance.copy()
        return Head(self.id, *arrays, self.confidence, self.source)

    @property
    def pose(self) -> Pose:
        return Pose(self.position, self.rotation)

    @property
    def angles(self) -> Angles:
        """Yaw, pitch and roll from facing the camera squarely."""
        return head_angles(self.rotation)

    def placed_by(self, camera_pose: Pose | None) -> "Head":
        """This head, covariance and all, in the frame in which its camera has that pose."""
        if camera_pose is None:
            return self
        axes = np.zeros((6, 6))
        axes[:3, :3] = axes[3:, 3:] = camera_pose.rotation
        position, rotation = self.pose.placed_by(camera_pose)
        covariance = axes @ self.covariance @ axes.T
        return replace(self, position=position, rotation=rotation, covariance=covariance)
