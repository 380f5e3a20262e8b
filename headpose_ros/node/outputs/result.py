"""One processed frame, as the outputs see it."""

from functools import cached_property

from headpose_ros.attention.facing import Surroundings
from headpose_ros.cockpit.centre import Centre
from headpose_ros.geometry.pose import STILL_CAMERA
from headpose_ros.node.outputs.snapshot import Snapshot, Viewpoint
from headpose_ros.recordings.feed import Tracked
from headpose_ros.recordings.locating import locator
from headpose_ros.settings import Settings
from headpose_ros.tracking.head import Head


class Result(Snapshot):
    """Its `heads` are in the optical frame."""

    def __init__(self, tracked: Tracked, settings: Settings) -> None:
        self.frame, self.heads, self.settings = tracked.frame, tracked.heads, settings
        self.stamp_ns, self.time_s = self.frame.stamp_ns, tracked.time_s
        self.frame_id = settings.fixed_frame or self.frame.frame_id
        self.is_blind = tracked.is_blind

    @cached_property
    def placed(self) -> list[Head]:
        return [head.placed_by(self.frame.camera_pose) for head in self.heads]

    def surroundings(self, centre: Centre | None) -> Surroundings:
        locate = locator(self.frame.transforms, self.frame_id, self.stamp_ns)
        return Surroundings.of_camera(self.frame.camera_pose, centre, locate)

    def viewpoint_of(self, head: Head) -> Viewpoint:
        frame = self.frame
        return Viewpoint(frame.camera, frame.camera_pose or STILL_CAMERA, frame.frame_id)
