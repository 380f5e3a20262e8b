"""An upright TF frame at the camera, for RViz, whatever the driver calls its own frames."""

from contextlib import ExitStack

import numpy as np
from rclpy.node import Node
from tf2_msgs.msg import TFMessage

from headpose_ros.geometry.pose import Pose
from headpose_ros.node.messages import pose_message, transform_message
from headpose_ros.node.outputs.result import Result
from headpose_ros.node.outputs.topic import LATCHED, Topic
from headpose_ros.tracking.up import UP_IN_IMAGE


class ViewFrame:
    """A child of the poses' frame, so that it fits into any TF tree, or stands without one."""

    def __init__(self, node: Node, resources: ExitStack) -> None:
        self._topic = Topic(node, TFMessage, "/tf_static", resources, LATCHED)
        self._sent: tuple[str, str, bool] | None = None

    def publish(self, result: Result) -> None:
        is_optical = result.frame.camera_pose is None
        link = (result.frame_id, result.settings.up, is_optical)
        if link == self._sent or not result.frame_id:
            return
        self._sent = link
        ahead, up = np.array([0.0, 0.0, 1.0]), UP_IN_IMAGE[result.settings.up]
        axes = np.column_stack([ahead, np.cross(up, ahead), up]) if is_optical else np.eye(3)
        pose = pose_message(Pose(np.zeros(3), axes))
        transform = transform_message(result.header, result.settings.view_frame, pose)
        self._topic.publish(TFMessage(transforms=[transform]))
