"""Playing in step with the node: the next frame is sent when the last has been answered."""

from collections.abc import Callable
from time import sleep

from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import PoseArray
from rclpy.node import Node

from headpose_ros.formats.parameters import NODE_NAME
from headpose_ros.formats.stamps import format_stamp, stamp_ns
from headpose_ros.geometry.pose import Pose
from headpose_ros.node.messages import pose_from_message
from headpose_ros.node.playback.client import spin_until
from headpose_ros.node.playback.player import Player
from headpose_ros.node.status import CONFIGURE_FAILED
from headpose_ros.recordings.frame import Frame
from headpose_ros.tracking.clock import Clock, Step

_START_TIMEOUT_S = 180.0  # a first start compiles, perhaps on a slow machine
_ANSWER_TIMEOUT_S = 15.0
_UNANSWERED_S = 0.1  # for the node to take a frame that it will not answer, before the next comes
_MATCHING_S = 0.5  # DDS tells us that we have found the node, but not that it has found us


class LockStep:
    """Talks to the node `headpose` in the namespace of `node`."""

    def __init__(self, node: Node, player: Player) -> None:
        self._node, self._player = node, player
        self._answer: PoseArray | None = None
        self._clock, self._frame_id = Clock(), ""  # as the node's, to know what it will answer
        self._diagnosis = "it has not been heard from"
        self._poses = node.create_subscription(PoseArray, f"{NODE_NAME}/poses", self._on_poses, 10)
        node.create_subscription(DiagnosticArray, "/diagnostics", self._on_diagnostics, 10)

    def wait_for_node(self, has_ended: Callable[[], bool] = lambda: False) -> None:
        def is_ready() -> bool:
            return (
                self._player.is_heard() and self._node.count_publishers(self._poses.topic_name) > 0
            )

        def has_failed() -> bool:
            return has_ended() or self._diagnosis.startswith(CONFIGURE_FAILED)

        spin_until(self._node, lambda: is_ready() or has_failed(), _START_TIMEOUT_S)
        if not is_ready():
            raise TimeoutError(f"the node did not become active: {self._diagnosis}")
        sleep(_MATCHING_S)

    def track(self, frame: Frame) -> list[Pose]:
        """The poses that the node publishes for this frame, primary first."""
        self._answer = None
        self._player.publish(frame)
        if frame.frame_id != self._frame_id:
            self._clock, self._frame_id = Clock(), frame.frame_id
        if self._clock.advance(frame.stamp, frame.depth) in (Step.REPEAT, Step.SKIP):
            sleep(_UNANSWERED_S)
            return []
        spin_until(
            self._node,
            lambda: self._answer and stamp_ns(self._answer) == frame.stamp_ns,
            _ANSWER_TIMEOUT_S,
        )
        if self._answer is None or stamp_ns(self._answer) != frame.stamp_ns:
            stamp = format_stamp(frame.stamp_ns)
            raise TimeoutError(f"the node did not answer the frame at {stamp}: {self._diagnosis}")
        return list(map(pose_from_message, self._answer.poses))

    def _on_poses(self, message: PoseArray) -> None:
        self._answer = message

    def _on_diagnostics(self, message: DiagnosticArray) -> None:
        name = f"{self._node.get_namespace()}/{NODE_NAME}:".lstrip("/")
        for status in message.status:
            if status.name.startswith(name):
                self._diagnosis = status.message
