"""The part of REP-155 (ROS4HRI) that a head pose can fill."""

import re
from contextlib import ExitStack

from geometry_msgs.msg import Pose, Quaternion
from rclpy.node import Node
from tf2_msgs.msg import TFMessage

from headpose_ros.node.messages import header_message, transform_message
from headpose_ros.node.outputs.result import Result
from headpose_ros.node.outputs.tf_frames import prefixed
from headpose_ros.node.outputs.topic import Topic

# The gaze frame is an optical one: z ahead, x to the right, y down.
_GAZE_IN_FACE = Pose(orientation=Quaternion(x=-0.5, y=0.5, z=-0.5, w=0.5))


class Ros4Hri:
    """`/humans/faces/tracked`, and the frames `face_<id>` and `gaze_<id>`."""

    def __init__(self, node: Node, tf: Topic, resources: ExitStack) -> None:
        try:
            from hri_msgs.msg import IdsList
        except ImportError:
            raise ValueError(
                "ros4hri needs hri_msgs: sudo apt install ros-$ROS_DISTRO-hri-msgs"
            ) from None
        self._node, self._tf, self._ids_list = node, tf, IdsList
        self._tracked = Topic(node, IdsList, "/humans/faces/tracked", resources)
        resources.callback(self._tracked.flush)
        self._frame_id = ""

    def publish(self, result: Result) -> None:
        # Consumers build topic names from an id, so it is one word that starts with a letter.
        names = (prefixed(f"h{head.id}", self._node, result) for head in result.heads)
        ids = [re.sub(r"\W", "_", name) for name in names]
        if ids and result.frame_id and self._tf.wanted:
            transforms = []
            for face_id, pose in zip(ids, result.pose_messages, strict=True):
                face = header_message(result.frame.stamp_ns, f"face_{face_id}")
                transforms.append(transform_message(result.header, face.frame_id, pose))
                transforms.append(transform_message(face, f"gaze_{face_id}", _GAZE_IN_FACE))
            self._tf.publish(TFMessage(transforms=transforms))
        self._frame_id = result.frame_id
        if self._tracked.wanted:
            self._tracked.publish(self._ids_list(header=result.header, ids=ids))

    def withdraw(self) -> None:
        """libhri has no time-out: it keeps the last list for ever."""
        header = header_message(self._node.get_clock().now().nanoseconds, self._frame_id)
        self._tracked.publish(self._ids_list(header=header))
