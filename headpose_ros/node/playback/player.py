"""Frames published as a camera's driver would."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from time import monotonic, sleep, time_ns
from typing import Any

from rclpy.duration import Duration
from rclpy.node import Node
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import CameraInfo, Image
from tf2_msgs.msg import TFMessage

from headpose_ros.node.messages import header_message
from headpose_ros.recordings import bag_writer
from headpose_ros.recordings.frame import Frame
from headpose_ros.recordings.message_types import typestore

_USUAL_INTERVAL_NS = 10**9 // 30


class Player:
    """Publishes `depth/image` and `depth/camera_info` in the node's namespace.

    With `fixed_frame`, also each frame's camera pose on /tf; with `clock`, its stamp on /clock.
    """

    def __init__(self, node: Node, fixed_frame: str = "", clock: bool = False) -> None:
        self._fixed_frame = fixed_frame
        self._cameras = {
            bag_writer.INFO_TOPIC: node.create_publisher(CameraInfo, "depth/camera_info", 5),
            bag_writer.DEPTH_TOPIC: node.create_publisher(Image, "depth/image", 5),
        }
        self._tf = node.create_publisher(TFMessage, "/tf", 100) if fixed_frame else None
        self._clock = node.create_publisher(Clock, "/clock", 1) if clock else None

    def is_heard(self) -> bool:
        needed = filter(None, [*self._cameras.values(), self._tf])
        return all(publisher.get_subscription_count() for publisher in needed)

    def publish(self, frame: Frame) -> None:
        for publisher, message in self.messages(frame):
            publisher.publish(message)

    def messages(self, frame: Frame) -> list[tuple[Any, Any]]:
        """Each publisher with what it is to send. The image is last, after all that it needs."""
        messages = []
        if self._clock:
            messages.append((self._clock, Clock(clock=header_message(frame.stamp_ns, "").stamp)))
        if self._tf and frame.camera_pose is not None:
            link = (self._fixed_frame, frame.frame_id, frame.camera_pose)
            messages.append((self._tf, serialised(bag_writer.tf_message(frame.stamp_ns, *link))))
        for topic, message in bag_writer.frame_messages(
            replace(frame, camera_pose=None, image=None)
        ):
            messages.append((self._cameras[topic], serialised(message)))
        return messages

    def finish(self) -> None:
        """Let the last image arrive before the publisher goes."""
        self._cameras[bag_writer.DEPTH_TOPIC].wait_for_all_acked(Duration(seconds=1))


def serialised(message: Any) -> bytes:
    """A message of the rosbags library, in the form that rclpy publishes as it is."""
    return bytes(typestore().serialize_cdr(message, message.__msgtype__))


def paced(frames: Iterable[Frame], speed: float = 1.0, restamp: bool = False) -> Iterator[Frame]:
    """Each frame when it is due. `restamp` moves the first stamp to now, and keeps intervals."""
    previous_ns = None
    for frame in frames:
        if previous_ns is None:
            due, stamp_ns = monotonic(), time_ns()
        else:
            interval_ns = frame.stamp_ns - previous_ns
            interval_ns = interval_ns if interval_ns > 0 else _USUAL_INTERVAL_NS  # it has looped
            stamp_ns += interval_ns
            # A late frame delays the rest, since a burst to catch up would be dropped.
            due = max(due + interval_ns / 1e9 / speed, monotonic())
        previous_ns = frame.stamp_ns
        sleep(max(due - monotonic(), 0))
        yield replace(frame, stamp_ns=stamp_ns) if restamp else frame
