"""Straight ahead, and how far a head has turned and moved from it."""

from collections.abc import Sequence

import numpy as np
from scipy.spatial.transform import Rotation

from headpose_ros.geometry.pose import Pose
from headpose_ros.settings import Settings
from headpose_ros.tracking.angles import Angles, head_angles, head_rotation, quaternion_of
from headpose_ros.tracking.shape.head_model import neck_of


class Centre:
    """All poses are in one frame. `up_is_known` says that its z is up."""

    def __init__(self, pose: Pose, up_is_known: bool) -> None:
        self.pose = pose
        self._neck = neck_of(*pose)
        self._axes = pose.rotation
        if up_is_known:  # about the head's own axes, a turn with the chin low would be part roll
            heading = head_angles(pose.rotation, ahead=np.eye(3)).yaw
            self._axes = head_rotation(heading, 0.0, 0.0, ahead=np.eye(3))
        self._levelling = pose.rotation.T @ self._axes

    @classmethod
    def saved_in(cls, settings: Settings) -> "Centre | None":
        if not settings.centre:
            return None
        position, quaternion = np.split(np.array(settings.centre), [3])
        pose = Pose(position, Rotation.from_quat(quaternion).as_matrix())
        return cls(pose, bool(settings.fixed_frame))

    @classmethod
    def mean_of(cls, poses: Sequence[Pose], up_is_known: bool) -> "Centre":
        positions, rotations = map(np.array, zip(*poses, strict=True))
        rotation = Rotation.from_matrix(rotations).mean().as_matrix()
        return cls(Pose(positions.mean(0), rotation), up_is_known)

    @property
    def numbers(self) -> tuple[float, ...]:
        """As the setting `centre` has them."""
        return (*self.pose.position.tolist(), *quaternion_of(self.pose.rotation))

    @property
    def parameter_line(self) -> str:
        """Every number has a point, since ROS refuses a list of mixed types."""
        return f"centre: [{', '.join(f'{number:.5f}' for number in self.numbers)}]"

    def angles(self, pose: Pose) -> Angles:
        return head_angles(pose.rotation @ self._levelling, ahead=self._axes)

    def neck_shift(self, pose: Pose) -> np.ndarray:
        """Metres ahead, to the left and up. Unlike the sellion, the neck stays put in a turn."""
        return (neck_of(*pose) - self._neck) @ self._axes
