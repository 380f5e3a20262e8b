"""`~/debug_image`: the depth, with each head's axes drawn on."""

from contextlib import ExitStack

from rclpy.node import Node
from sensor_msgs.msg import Image

from headpose_ros.drawing import draw_heads
from headpose_ros.node.messages import header_message, picture_message
from headpose_ros.node.outputs.result import Result
from headpose_ros.node.outputs.topic import Topic


class DebugImage:
    def __init__(self, node: Node, resources: ExitStack) -> None:
        self._topic = Topic(node, Image, "~/debug_image", resources, qos=1)

    def publish(self, result: Result) -> None:
        if self._topic.wanted:
            frame, scale = result.frame, result.settings.depth_unit_m(result.frame.depth)
            picture = draw_heads(frame.depth, frame.camera, result.heads, scale)
            header = header_message(frame.stamp_ns, frame.frame_id)
            self._topic.publish(picture_message(header, picture))
