"""The published poses, as the CSV that `headpose track` writes."""

from contextlib import ExitStack
from pathlib import Path

from headpose_ros.formats.pose_csv import PoseRow, pose_file
from headpose_ros.node.outputs.result import Result


class PoseFile:
    """The file gets its name when `resources` is closed."""

    def __init__(self, path: str, resources: ExitStack) -> None:
        self._writer = resources.enter_context(pose_file(Path(path).expanduser()))

    def publish(self, result: Result) -> None:
        frame = result.frame
        for head in result.heads:
            row = PoseRow.of(head, frame.stamp_ns, result.frame_id, frame.camera_pose)
            self._writer.write(row)
