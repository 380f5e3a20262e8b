"""The TF frames `head` and `head_<id>`."""

from contextlib import ExitStack

from rclpy.node import Node
from tf2_msgs.msg import TFMessage

from headpose_ros.node.messages import transform_message
from headpose_ros.node.outputs.result import Result
from headpose_ros.node.outputs.topic import Topic


def prefixed(name: str, node: Node, result: Result) -> str:
    """`left/head` for `head`, since all nodes share one TF tree."""
    prefix = (result.settings.frame_prefix or node.get_namespace()).strip("/")
    return f"{prefix}/{name}" if prefix else name


class TfFrames:
    def __init__(self, node: Node, resources: ExitStack) -> None:
        self._node = node
        self.topic = Topic(node, TFMessage, "/tf", resources, depth=100)

    def publish(self, result: Result) -> None:
        if not (result.heads and result.frame_id and self.topic.wanted):
            return
        names = ["head", *(f"head_{head.id}" for head in result.heads)]
        transforms = [
            transform_message(result.header, prefixed(name, self._node, result), pose)
            for name, pose in zip(
                names, [result.pose_messages[0], *result.pose_messages], strict=True
            )
        ]
        self.topic.publish(TFMessage(transforms=transforms))
