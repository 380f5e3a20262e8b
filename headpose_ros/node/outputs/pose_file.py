"""The published poses, as the CSV that `headpose track` writes."""

from contextlib import ExitStack
from pathlib import Path

from rclpy.node import Node

from headpose_ros.cockpit.centre import Centre
from headpose_ros.formats.pose_csv import PoseRow
from headpose_ros.formats.pose_log import PoseLog
from headpose_ros.node.health import Health
from headpose_ros.node.outputs.facings import Facings
from headpose_ros.node.outputs.result import Result
from headpose_ros.settings import Settings


class PoseFile:
    """Its centre is the saved one throughout."""

    def __init__(
        self, node: Node, settings: Settings, facings: Facings, health: Health, resources: ExitStack
    ) -> None:
        path, centre = Path(settings.pose_file).expanduser(), Centre.saved_in(settings)
        self._facings, self._health = facings, health
        self._log = PoseLog(path, centre.angles if centre else None)
        resources.callback(self._log.close)
        resources.callback(health.note_pose_file, "")
        health.note_pose_file(self._log.fault)
        if self._log.earlier:
            node.get_logger().info(f"the earlier {path} is now {self._log.earlier.name}")

    def publish(self, result: Result) -> None:
        frame = result.frame
        self._log.write(
            PoseRow.of(head, frame.stamp_ns, result.frame_id, frame.camera_pose, facing.target)
            for head, facing in zip(result.heads, self._facings.of(result), strict=True)
        )
        self._health.note_pose_file(self._log.fault)
