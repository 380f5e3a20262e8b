"""The published poses, as the CSV that `headpose track` writes."""

from contextlib import ExitStack
from pathlib import Path

from headpose_ros.cockpit.centre import Centre
from headpose_ros.formats.pose_csv import PoseRow, pose_file
from headpose_ros.node.outputs.result import Result
from headpose_ros.settings import Settings


class PoseFile:
    """The file gets its name when `resources` is closed. Its centre is the saved one throughout."""

    def __init__(self, settings: Settings, resources: ExitStack) -> None:
        path, centre = Path(settings.pose_file).expanduser(), Centre.saved_in(settings)
        self._writer = resources.enter_context(pose_file(path, centre.angles if centre else None))

    def publish(self, result: Result) -> None:
        frame = result.frame
        for head in result.heads:
            row = PoseRow.of(head, frame.stamp_ns, result.frame_id, frame.camera_pose)
            self._writer.write(row)
