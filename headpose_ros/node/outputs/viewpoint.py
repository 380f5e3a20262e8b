"""`~/camera_pose` and `~/camera_info`: where the heads are seen from, for `headpose_merge`."""

from contextlib import ExitStack

import numpy as np
from geometry_msgs.msg import PoseStamped
from rclpy.node import Node
from sensor_msgs.msg import CameraInfo

from headpose_ros.geometry.camera import Camera
from headpose_ros.geometry.pose import Pose
from headpose_ros.node.messages import header_message, info_message, pose_message
from headpose_ros.node.outputs.result import Result
from headpose_ros.node.outputs.topic import LATCHED, Topic


class CameraViewpoint:
    """Both are latched, and sent only when they change."""

    def __init__(self, node: Node, resources: ExitStack) -> None:
        self._poses = Topic(node, PoseStamped, "~/camera_pose", resources, LATCHED)
        self._infos = Topic(node, CameraInfo, "~/camera_info", resources, LATCHED)
        self._pose: Pose | None = None
        self._camera: Camera | None = None

    def publish(self, result: Result) -> None:
        frame = result.frame
        if frame.camera_pose is None or not self._poses.wanted:
            return
        if self._pose is None or not all(map(np.array_equal, self._pose, frame.camera_pose)):
            self._pose = frame.camera_pose
            self._poses.publish(PoseStamped(header=result.header, pose=pose_message(self._pose)))
        if frame.camera != self._camera and not frame.camera.mirrored:  # CameraInfo cannot say so
            self._camera = frame.camera
            header = header_message(frame.stamp_ns, frame.frame_id)
            self._infos.publish(info_message(header, frame.camera))
