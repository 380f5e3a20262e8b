"""Frames published as a camera's driver would."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from time import monotonic, sleep, time_ns
from typing import Any

from rclpy.duration import Duration
from rclpy.node import Node
from rosgraph_msgs import msg as rosgraph
from sensor_msgs.msg import CameraInfo, Image
from tf2_msgs.msg import TFMessage

from headpose_ros.node.messages import header_message
from headpose_ros.node.outputs.topic import LATCHED
from headpose_ros.recordings import bag_writer
from headpose_ros.recordings.frame import Frame
from headpose_ros.recordings.message_types import typestore
from headpose_ros.tracking.clock import USUAL_PERIOD_S, Clock, Step


class Player:
    """Publishes `depth/` and `color/`, each with `image` and `camera_info`, in its namespace.

    With `fixed_frame`, also each frame's camera pose on /tf; with `clock`, its stamp on /clock.
    """

    def __init__(self, node: Node, fixed_frame: str = "", clock: bool = False) -> None:
        self._node, self._fixed_frame = node, fixed_frame
        self._needed = {
            bag_writer.INFO_TOPIC: node.create_publisher(CameraInfo, "depth/camera_info", 5),
            bag_writer.DEPTH_TOPIC: node.create_publisher(Image, "depth/image", 5),
        }
        if fixed_frame:
            self._needed[bag_writer.TF_TOPIC] = node.create_publisher(TFMessage, "/tf", 100)
        self._publishers = self._needed | {
            bag_writer.COLOR_INFO_TOPIC: node.create_publisher(CameraInfo, "color/camera_info", 5),
            bag_writer.COLOR_TOPIC: node.create_publisher(Image, "color/image", 5),
            bag_writer.STATIC_TF_TOPIC: node.create_publisher(TFMessage, "/tf_static", LATCHED),
        }
        self._clock = node.create_publisher(rosgraph.Clock, "/clock", 1) if clock else None
        self._static_link = b""

    def is_heard(self) -> bool:
        """Whether the depth is, and the colour too if anyone has asked for it."""
        return all(
            publisher.get_subscription_count()
            or not (topic in self._needed or self._node.count_subscribers(publisher.topic_name))
            for topic, publisher in self._publishers.items()
        )

    def publish(self, frame: Frame) -> None:
        for publisher, message in self.messages(frame):
            publisher.publish(message)

    def messages(self, frame: Frame) -> list[tuple[Any, Any]]:
        """Each publisher with what it is to send. The depth is last, after all that it needs."""
        messages = []
        if self._clock:
            now = header_message(frame.stamp_ns, "").stamp
            messages.append((self._clock, rosgraph.Clock(clock=now)))
        is_color_heard = self._publishers[bag_writer.COLOR_TOPIC].get_subscription_count()
        camera_pose = frame.camera_pose if self._fixed_frame else None
        frame = replace(
            frame, camera_pose=camera_pose, image=frame.image if is_color_heard else None
        )
        for topic, message in bag_writer.frame_messages(frame, self._fixed_frame):
            data = serialised(message)
            if topic == bag_writer.STATIC_TF_TOPIC:
                if data == self._static_link:
                    continue
                self._static_link = data
            messages.append((self._publishers[topic], data))
        return messages

    def finish(self) -> None:
        """Let the last image arrive before the publisher goes."""
        self._publishers[bag_writer.DEPTH_TOPIC].wait_for_all_acked(Duration(seconds=1))


def serialised(message: Any) -> bytes:
    """A message of the rosbags library, in the form that rclpy publishes as it is."""
    return bytes(typestore().serialize_cdr(message, message.__msgtype__))


def paced(frames: Iterable[Frame], speed: float = 1.0, restamp: bool = False) -> Iterator[Frame]:
    """Each frame when it is due. `restamp` moves the first stamp to now, and keeps intervals."""
    due = None
    for frame, interval_s in _with_intervals(frames, keep_odd=not restamp):
        if due is None:
            due, stamp_ns = monotonic(), time_ns()
        else:
            stamp_ns += round(interval_s * 1e9)
            # A late frame delays the rest, since a burst to catch up would be dropped.
            due = max(due + interval_s / speed, monotonic())
        sleep(max(due - monotonic(), 0))
        yield frame.restamped(stamp_ns) if restamp else frame


def _with_intervals(frames: Iterable[Frame], keep_odd: bool) -> Iterator[tuple[Frame, float]]:
    """Each frame with the seconds since the last, as the tracker's clock has them."""
    clock, held = Clock(), list[Frame]()
    for frame in frames:
        before_s = clock.time_s
        step = clock.advance(frame.stamp, frame.depth)
        if step is Step.RESTART:  # so the odd frames were the first of a new round
            yield from ((each, USUAL_PERIOD_S) for each in (*held, frame))
        elif step is Step.NEXT:
            yield frame, clock.time_s - before_s
        elif keep_odd:
            yield frame, USUAL_PERIOD_S if step is Step.SKIP else 0.0
        held = [*held, frame] if step is Step.SKIP and not keep_odd else []
