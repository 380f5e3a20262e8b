"""The part of REP-155 (ROS4HRI) that a head pose can fill."""

import re
from contextlib import ExitStack
from time import monotonic

import numpy as np
from geometry_msgs.msg import Pose, Quaternion
from rclpy.node import Node
from tf2_msgs.msg import TFMessage

from headpose_ros.geometry.projection import project
from headpose_ros.node.messages import header_message, transform_message
from headpose_ros.node.outputs.snapshot import Snapshot
from headpose_ros.node.outputs.tf_frames import prefixed
from headpose_ros.node.outputs.topic import Topic
from headpose_ros.settings import Settings
from headpose_ros.tracking.head import Head

_TRACKED = "/humans/faces/tracked"
# The gaze frame is an optical one: z ahead, x to the right, y down.
_GAZE_IN_FACE = Pose(orientation=Quaternion(x=-0.5, y=0.5, z=-0.5, w=0.5))
# In the head frame: the hairline, the tip of the nose, the chin, and before each ear.
_FACE_OUTLINE_M = np.array(
    [
        (-0.01, 0, 0.07),
        (0.025, 0, -0.04),
        (-0.01, 0, -0.115),
        (-0.07, 0.075, -0.03),
        (-0.07, -0.075, -0.03),
    ]
)
_CHECK_EVERY_S, _LOG_EVERY_S = 2.0, 30.0


class Ros4Hri:
    """The list of faces, each one's `roi`, and the frames `face_<id>` and `gaze_<id>`."""

    def __init__(self, node: Node, tf: Topic, resources: ExitStack) -> None:
        try:
            from hri_msgs.msg import IdsList, NormalizedRegionOfInterest2D
        except ImportError:
            raise ValueError(
                "ros4hri needs hri_msgs: sudo apt install ros-$ROS_DISTRO-hri-msgs"
            ) from None
        self._node, self._tf = node, tf
        self._ids_list, self._region = IdsList, NormalizedRegionOfInterest2D
        self._tracked = Topic(node, IdsList, _TRACKED, resources)
        resources.callback(self._tracked.flush)
        self._rois: dict[str, Topic] = {}  # of the faces that are listed
        self._frame_id, self._next_check_at = "", 0.0

    def publish(self, snapshot: Snapshot) -> None:
        # Consumers build topic names from an id, so it is one word that starts with a letter.
        names = (prefixed(f"h{head.id}", self._node, snapshot) for head in snapshot.heads)
        ids = [re.sub(r"^(?=\d)", "h", re.sub(r"\W+", "_", name, flags=re.ASCII)) for name in names]
        self._frame_id = snapshot.frame_id
        if ids and snapshot.frame_id and self._tf.wanted:
            transforms = []
            for face_id, pose in zip(ids, snapshot.pose_messages, strict=True):
                face = header_message(snapshot.stamp_ns, f"face_{face_id}")
                transforms.append(transform_message(snapshot.header, face.frame_id, pose))
                transforms.append(transform_message(face, f"gaze_{face_id}", _GAZE_IN_FACE))
            self._tf.publish(TFMessage(transforms=transforms))
        if self._tracked.wanted:
            self._tracked.publish(self._ids_list(header=snapshot.header, ids=ids))
        self._warn_of_another_list()
        self._advertise(ids)
        for number, face_id in enumerate(ids):
            if self._rois[face_id].wanted:
                self._publish_roi(self._rois[face_id], snapshot.placed[number], snapshot)

    def on_silence(self, settings: Settings) -> None:
        self.on_stop()

    def on_stop(self) -> None:
        """libhri has no time-out: it keeps the last list for ever."""
        if self._rois:
            self._advertise([])
            header = header_message(self._node.get_clock().now().nanoseconds, self._frame_id)
            self._tracked.publish(self._ids_list(header=header))

    def _advertise(self, ids: list[str]) -> None:
        for gone in self._rois.keys() - ids:
            self._rois.pop(gone).close()
        for new in set(ids) - self._rois.keys():
            self._rois[new] = Topic(self._node, self._region, f"/humans/faces/{new}/roi", qos=1)

    def _warn_of_another_list(self) -> None:
        if monotonic() < self._next_check_at:
            return
        self._next_check_at = monotonic() + _CHECK_EVERY_S
        if self._node.count_publishers(self._node.resolve_topic_name(_TRACKED)) > 1:
            self._node.get_logger().warning(
                f"another node publishes {_TRACKED} too, and libhri takes each list for the "
                "whole. With several cameras, set ros4hri on headpose_merge alone",
                throttle_duration_sec=_LOG_EVERY_S,
            )

    def _publish_roi(self, topic: Topic, head: Head, snapshot: Snapshot) -> None:
        if not (viewpoint := snapshot.viewpoint_of(head)):
            return
        camera, (position, rotation) = (
            viewpoint.camera,
            head.pose.placed_by(viewpoint.pose.inverse()),
        )
        pixels = project(camera, _FACE_OUTLINE_M @ rotation.T + position)
        if len(pixels):
            shares = ((pixels + 0.5) / (camera.width, camera.height)).clip(0, 1)
            region = self._region(header=header_message(snapshot.stamp_ns, viewpoint.frame_id))
            (region.xmin, region.ymin), (region.xmax, region.ymax) = (
                shares.min(0).tolist(),
                shares.max(0).tolist(),
            )
            region.c = float(head.confidence)
            topic.publish(region)
