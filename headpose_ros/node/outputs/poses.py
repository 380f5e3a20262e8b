"""The pose topics."""

from contextlib import ExitStack

from geometry_msgs.msg import PoseArray, PoseStamped, PoseWithCovarianceStamped
from rclpy.node import Node

from headpose_ros.node.messages import fill_header, fill_pose
from headpose_ros.node.outputs.snapshot import Snapshot
from headpose_ros.node.outputs.topic import Topic


class PrimaryPose:
    """`~/pose` and `~/pose_with_covariance`, silent while nobody is in view."""

    def __init__(self, node: Node, resources: ExitStack) -> None:
        self._plain = Topic(node, PoseStamped, "~/pose", resources)
        self._uncertain = Topic(
            node, PoseWithCovarianceStamped, "~/pose_with_covariance", resources
        )
        # They are filled again and again, since making one takes as long as sending it.
        self._pose, self._with_covariance = PoseStamped(), PoseWithCovarianceStamped()
        self._with_covariance.header = self._pose.header
        self._with_covariance.pose.pose = self._pose.pose

    def publish(self, snapshot: Snapshot) -> None:
        plain, uncertain = self._plain.wanted, self._uncertain.wanted
        if not (snapshot.heads and (plain or uncertain)):
            return
        head = snapshot.placed[0]
        fill_header(self._pose.header, snapshot.stamp_ns, snapshot.frame_id)
        fill_pose(self._pose.pose, head.pose)
        if plain:
            self._plain.publish(self._pose)
        if uncertain:
            self._with_covariance.pose.covariance[:] = head.covariance.ravel()
            self._uncertain.publish(self._with_covariance)


class Poses:
    """`~/poses`, for every frame: an empty one says at once that the heads are lost."""

    def __init__(self, node: Node, resources: ExitStack) -> None:
        self._topic = Topic(node, PoseArray, "~/poses", resources)

    def publish(self, snapshot: Snapshot) -> None:
        if self._topic.wanted:
            self._topic.publish(PoseArray(header=snapshot.header, poses=snapshot.pose_messages))
