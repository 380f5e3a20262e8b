"""The merged people at one moment, as the outputs see them."""

from collections.abc import Mapping

from headpose_ros.attention.facing import Surroundings
from headpose_ros.cockpit.centre import Centre
from headpose_ros.merging.merger import HeadMerger
from headpose_ros.node.merge.tracker_input import TrackerInput
from headpose_ros.node.outputs.snapshot import Snapshot, Viewpoint
from headpose_ros.recordings.locating import locator
from headpose_ros.recordings.transforms import TransformTree
from headpose_ros.settings import Settings
from headpose_ros.tracking.head import Head


class Merged(Snapshot):
    def __init__(
        self,
        merger: HeadMerger,
        inputs: Mapping[str, TrackerInput],
        transforms: TransformTree,
        settings: Settings,
    ) -> None:
        self._merger, self._inputs, self._transforms = merger, inputs, transforms
        self.heads, self.settings = merger.heads(), settings
        self.frame_id, self.time_s = settings.fixed_frame, merger.stamp
        in_use = merger.cameras_in_use
        self.stamp_ns = max(inputs[name].stamp_ns for name in in_use)
        self.stopped_cameras = [
            name for name in inputs if name not in in_use and inputs[name].stamp_ns
        ]

    def surroundings(self, centre: Centre | None) -> Surroundings:
        poses = (one.camera_pose for one in self._inputs.values())
        cameras = [pose.position for pose in poses if pose]
        locate = locator(self._transforms, self.frame_id, self.stamp_ns)
        return Surroundings.of_rig(cameras, centre, locate)

    def viewpoint_of(self, head: Head) -> Viewpoint | None:
        """The first in order of those that see it, so that a region does not hop between images."""
        seeing = self._merger.cameras_of(head.id)
        viewpoints = (one.viewpoint for name, one in self._inputs.items() if name in seeing)
        return next(filter(None, viewpoints), None)
