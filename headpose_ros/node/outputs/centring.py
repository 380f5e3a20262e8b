"""`~/angles`, and the service `~/recenter` that says where they count from."""

from contextlib import ExitStack
from time import monotonic

from geometry_msgs.msg import Vector3, Vector3Stamped
from rclpy.node import Node
from std_srvs.srv import Trigger

from headpose_ros.cockpit.centring import Centring
from headpose_ros.node.health import Health
from headpose_ros.node.outputs.result import Result
from headpose_ros.node.outputs.topic import Topic

_PRESENT_FOR_S = 1.0  # by the wall clock: after this the camera has stopped


class CentredAngles:
    """It gives `centring` the primary head of each frame."""

    def __init__(
        self, node: Node, centring: Centring, health: Health, resources: ExitStack
    ) -> None:
        self._logger, self._centring, self._health = node.get_logger(), centring, health
        self._topic = Topic(node, Vector3Stamped, "~/angles", resources)
        self._seen_at = 0.0
        service = node.create_service(Trigger, "~/recenter", self._on_recenter)
        resources.callback(node.destroy_service, service)

    def publish(self, result: Result) -> None:
        centring = self._centring
        centring.adopt(result.settings)
        if not result.heads:
            return
        self._seen_at = monotonic()
        if centring.add(result.time_s, result.heads[0], result.frame.camera_pose):
            self._log_centre("on the first steady second")
        if self._topic.wanted:
            yaw, pitch, roll = centring.offset.angles
            vector = Vector3(x=roll, y=pitch, z=yaw)
            self._topic.publish(Vector3Stamped(header=result.header, vector=vector))

    def _on_recenter(self, _: Trigger.Request, reply: Trigger.Response) -> Trigger.Response:
        if self._health.heads and monotonic() - self._seen_at > _PRESENT_FOR_S:
            reply.message = "no head is tracked: the images have stopped"
        elif self._health.heads and (centre := self._centring.recentre()):
            reply.success, reply.message = True, centre.parameter_line
            self._log_centre("on request")
        else:
            reply.message = f"no head is tracked: {self._health.words}"
        return reply

    def _log_centre(self, occasion: str) -> None:
        if centre := self._centring.centre:
            line = centre.parameter_line
            self._logger.info(f"centred {occasion}. To keep it, put in the parameter file: {line}")
