"""The TF frame `torso`, and its box on `~/markers`."""

from geometry_msgs.msg import Vector3
from rclpy.node import Node
from std_msgs.msg import ColorRGBA
from tf2_msgs.msg import TFMessage
from visualization_msgs.msg import Marker, MarkerArray

from headpose_ros.cockpit.torso import find_torso
from headpose_ros.node.messages import pose_message, transform_message
from headpose_ros.node.outputs.markers import LIFETIME
from headpose_ros.node.outputs.result import Result
from headpose_ros.node.outputs.tf_frames import prefixed
from headpose_ros.node.outputs.topic import Topic

_GLASS = ColorRGBA(r=0.3, g=0.6, b=0.9, a=0.4)


class TorsoFrame:
    def __init__(self, node: Node, tf: Topic, markers: Topic) -> None:
        self._node, self._tf, self._markers = node, tf, markers
        self._is_shown = False

    def publish(self, result: Result) -> None:
        frame, torso = result.frame, None
        if result.settings.torso and result.heads and (self._tf.wanted or self._markers.wanted):
            head, settings = result.heads[0], result.settings
            torso = find_torso(frame.depth, frame.camera, head, settings, frame.camera_pose)
        if torso is None:
            if self._is_shown:
                self._show(result, action=Marker.DELETE)
            self._is_shown = False
            return
        pose = pose_message(torso.pose.placed_by(frame.camera_pose))
        if result.frame_id and self._tf.wanted:
            link = transform_message(result.header, prefixed("torso", self._node, result), pose)
            self._tf.publish(TFMessage(transforms=[link]))
        if self._markers.wanted:
            x, y, z = torso.size_m.tolist()
            size = Vector3(x=x, y=y, z=z)
            self._show(result, type=Marker.CUBE, pose=pose, scale=size, color=_GLASS)
            self._is_shown = True

    def _show(self, result: Result, **fields: object) -> None:
        box = Marker(header=result.header, ns="torso", lifetime=LIFETIME, **fields)
        self._markers.publish(MarkerArray(markers=[box]))
