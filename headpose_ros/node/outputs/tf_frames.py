"""The TF frames `head` and `head_<id>`."""

from contextlib import ExitStack

from rclpy.node import Node
from tf2_msgs.msg import TFMessage

from headpose_ros.node.messages import transform_message
from headpose_ros.node.outputs.snapshot import Snapshot
from headpose_ros.node.outputs.topic import Topic


def prefixed(name: str, node: Node, snapshot: Snapshot) -> str:
    """`left/head` for `head`, since all nodes share one TF tree."""
    prefix = (snapshot.settings.frame_prefix or node.get_namespace()).strip("/")
    return f"{prefix}/{name}" if prefix else name


class TfFrames:
    def __init__(self, node: Node, resources: ExitStack) -> None:
        self._node = node
        self.topic = Topic(node, TFMessage, "/tf", resources, qos=100)

    def publish(self, snapshot: Snapshot) -> None:
        if not (snapshot.heads and snapshot.frame_id and self.topic.wanted):
            return
        names = ["head", *(f"head_{head.id}" for head in snapshot.heads)]
        transforms = [
            transform_message(snapshot.header, prefixed(name, self._node, snapshot), pose)
            for name, pose in zip(
                names, [snapshot.pose_messages[0], *snapshot.pose_messages], strict=True
            )
        ]
        self.topic.publish(TFMessage(transforms=transforms))
