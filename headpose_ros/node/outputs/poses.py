"""The pose topics."""

from contextlib import ExitStack

from geometry_msgs.msg import PoseArray, PoseStamped, PoseWithCovariance, PoseWithCovarianceStamped
from rclpy.node import Node

from headpose_ros.node.outputs.snapshot import Snapshot
from headpose_ros.node.outputs.topic import Topic


class PrimaryPose:
    """`~/pose` and `~/pose_with_covariance`, silent while nobody is in view."""

    def __init__(self, node: Node, resources: ExitStack) -> None:
        self._plain = Topic(node, PoseStamped, "~/pose", resources)
        self._uncertain = Topic(
            node, PoseWithCovarianceStamped, "~/pose_with_covariance", resources
        )

    def publish(self, snapshot: Snapshot) -> None:
        if not snapshot.heads:
            return
        if self._plain.wanted:
            self._plain.publish(PoseStamped(header=snapshot.header, pose=snapshot.pose_messages[0]))
        if self._uncertain.wanted:
            covariance = snapshot.placed[0].covariance
            pose = PoseWithCovariance(
                pose=snapshot.pose_messages[0], covariance=covariance.ravel().tolist()
            )
            self._uncertain.publish(PoseWithCovarianceStamped(header=snapshot.header, pose=pose))


class Poses:
    """`~/poses`, for every frame: an empty one says at once that the heads are lost."""

    def __init__(self, node: Node, resources: ExitStack) -> None:
        self._topic = Topic(node, PoseArray, "~/poses", resources)

    def publish(self, snapshot: Snapshot) -> None:
        if self._topic.wanted:
            self._topic.publish(PoseArray(header=snapshot.header, poses=snapshot.pose_messages))
