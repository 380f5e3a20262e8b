"""The people at one moment, as the outputs that a tracker and a merger share see them."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from geometry_msgs.msg import Pose as PoseMessage
from std_msgs.msg import Header

from headpose_ros.attention.facing import Surroundings
from headpose_ros.cockpit.centre import Centre
from headpose_ros.geometry.camera import Camera
from headpose_ros.geometry.pose import Pose
from headpose_ros.node.messages import header_message, pose_message
from headpose_ros.settings import Settings
from headpose_ros.tracking.head import Head


class Viewpoint(NamedTuple):
    camera: Camera
    pose: Pose  # of its optical frame, in the snapshot's
    frame_id: str  # of its images


class Snapshot(ABC):
    """What several outputs share is worked out once, and only if one asks."""

    heads: list[Head]  # the primary first; `placed` has them in `frame_id`
    settings: Settings
    stamp_ns: int
    time_s: float  # for durations: it rises steadily even where the stamps do not
    frame_id: str  # that poses are published in
    is_blind = False  # there are no heads because of the camera
    stopped_cameras: Sequence[str] = ()  # of a rig, in which others still run

    @cached_property
    def placed(self) -> list[Head]:
        return self.heads

    @cached_property
    def header(self) -> Header:
        return header_message(self.stamp_ns, self.frame_id)

    @cached_property
    def pose_messages(self) -> list[PoseMessage]:
        return [pose_message(head.pose) for head in self.placed]

    @abstractmethod
    def surroundings(self, centre: Centre | None) -> Surroundings: ...

    @abstractmethod
    def viewpoint_of(self, head: Head) -> Viewpoint | None:
        """A camera that sees this head."""
