"""`~/heads`: each person's id, pose, covariance and confidence, and what they face."""

from contextlib import ExitStack

from rclpy.node import Node
from vision_msgs.msg import Detection3DArray

from headpose_ros.node.detections import DetectionWriter
from headpose_ros.node.outputs.facings import Facings
from headpose_ros.node.outputs.snapshot import Snapshot
from headpose_ros.node.outputs.topic import Topic


class Heads:
    def __init__(self, node: Node, facings: Facings, resources: ExitStack) -> None:
        self._topic = Topic(node, Detection3DArray, "~/heads", resources)
        self._facings, self._writer = facings, DetectionWriter()
        self._was_blind = False

    def publish(self, snapshot: Snapshot) -> None:
        # A blind camera empties the list once and then falls silent, as a stopped one does. More
        # empty lists would tell the merge node that nobody is there.
        stays_blind, self._was_blind = self._was_blind and snapshot.is_blind, snapshot.is_blind
        if self._topic.wanted and not stays_blind:
            facings = self._facings.of(snapshot)
            self._topic.publish(self._writer.message(snapshot.header, snapshot.placed, facings))
