"""`~/angles`, and the service `~/recenter` that says where they count from."""

from collections import deque
from collections.abc import Sequence
from contextlib import ExitStack
from time import monotonic

from geometry_msgs.msg import Vector3, Vector3Stamped
from rclpy.node import Node
from std_srvs.srv import Trigger

from headpose_ros.cockpit.centre import Centre
from headpose_ros.geometry.pose import Pose
from headpose_ros.node.health import Health
from headpose_ros.node.outputs.result import Result
from headpose_ros.node.outputs.topic import Topic
from headpose_ros.settings import Settings
from headpose_ros.tracking.head import Head

_AVERAGE_S = 0.25
_PRESENT_FOR_S = 1.0  # by the wall clock: after this the camera has stopped


class Centring:
    """A centre taken here holds until the parameter `centre` or `fixed_frame` changes."""

    def __init__(
        self, node: Node, settings: Settings, health: Health, resources: ExitStack
    ) -> None:
        self.centre = Centre.saved_in(settings)
        self._node, self._settings, self._health = node, settings, health
        self._topic = Topic(node, Vector3Stamped, "~/angles", resources)
        self._recent: deque[tuple[float, Head, Pose | None]] = deque(maxlen=64)
        self._seen_at = 0.0
        service = node.create_service(Trigger, "~/recenter", self._on_recenter)
        resources.callback(node.destroy_service, service)

    def publish(self, result: Result) -> None:
        if result.settings is not self._settings:
            self._adopt(result.settings)
        if not result.heads:
            return
        head = result.heads[0]
        self._recent.append((result.time_s, head, result.frame.camera_pose))
        self._seen_at = monotonic()
        if self._topic.wanted:
            yaw, pitch, roll = self.centre.angles(result.poses[0]) if self.centre else head.angles
            vector = Vector3(x=roll, y=pitch, z=yaw)
            self._topic.publish(Vector3Stamped(header=result.header, vector=vector))

    def take(self, poses: Sequence[Pose], occasion: str) -> Centre:
        """Makes their mean straight ahead."""
        self.centre = Centre.mean_of(poses, up_is_known=bool(self._settings.fixed_frame))
        self._node.get_logger().info(
            f"centred {occasion}. To keep it, put in the parameter file: "
            + self.centre.parameter_line
        )
        return self.centre

    def _adopt(self, settings: Settings) -> None:
        before, self._settings = self._settings, settings
        if (settings.centre, settings.fixed_frame) != (before.centre, before.fixed_frame):
            self.centre = Centre.saved_in(settings)
            self._recent.clear()

    def _on_recenter(self, _: Trigger.Request, reply: Trigger.Response) -> Trigger.Response:
        if not (self._health.heads and self._recent):
            reply.message = f"no head is tracked: {self._health.words}"
        elif monotonic() - self._seen_at > _PRESENT_FOR_S:
            reply.message = "no head is tracked: the images have stopped"
        else:
            now, present, _ = self._recent[-1]
            poses = [
                head.pose.placed_by(camera)
                for stamp, head, camera in self._recent
                if head.id == present.id and 0 <= now - stamp <= _AVERAGE_S
            ]
            reply.success, reply.message = True, self.take(poses, "on request").parameter_line
        return reply
