"""One processed frame, as the outputs see it."""

from dataclasses import dataclass
from functools import cached_property

from geometry_msgs.msg import Pose as PoseMessage
from std_msgs.msg import Header

from headpose_ros.geometry.pose import Pose
from headpose_ros.node.messages import header_message, pose_message
from headpose_ros.recordings.frame import Frame
from headpose_ros.settings import Settings
from headpose_ros.tracking.head import Head


@dataclass
class Result:
    """Messages that several outputs share are built once, and only if one asks."""

    frame: Frame
    heads: list[Head]  # primary first, in the optical frame
    settings: Settings
    time_s: float  # for durations: it rises steadily even where the stamps do not

    @property
    def frame_id(self) -> str:
        """The frame that poses are published in."""
        return self.settings.fixed_frame or self.frame.frame_id

    @cached_property
    def header(self) -> Header:
        return header_message(self.frame.stamp_ns, self.frame_id)

    @cached_property
    def poses(self) -> list[Pose]:
        """Each head in `frame_id`."""
        return [head.pose.placed_by(self.frame.camera_pose) for head in self.heads]

    @cached_property
    def pose_messages(self) -> list[PoseMessage]:
        return list(map(pose_message, self.poses))
