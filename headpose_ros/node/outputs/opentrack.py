"""One UDP datagram a pose, for opentrack."""

from contextlib import ExitStack, closing

from rclpy.node import Node

from headpose_ros.cockpit.opentrack import Sender, datagram
from headpose_ros.cockpit.steadiness import Steadiness
from headpose_ros.node.outputs.centring import Centring
from headpose_ros.node.outputs.result import Result

_LOG_EVERY_S = 10.0


class Opentrack:
    """Silent until there is a centre: uncentred angles would throw the view aside."""

    def __init__(self, node: Node, address: str, centring: Centring, resources: ExitStack) -> None:
        self._logger, self._centring = node.get_logger(), centring
        self._sender = resources.enter_context(closing(Sender(address)))
        self._steadiness = Steadiness()
        start = "" if centring.centre else ", once you have looked straight ahead for a second"
        self._logger.info(f"sending to opentrack at {address}{start}")

    def publish(self, result: Result) -> None:
        if not result.heads:
            return
        pose, centre = result.poses[0], self._centring.centre
        if centre is None:
            if not (steady := self._steadiness.add(result.time_s, pose)):
                return
            centre = self._centring.take(steady, "on the first steady second")
        try:
            self._sender.send(datagram(centre, pose))
        except OSError as error:
            words = f"cannot send to opentrack: {error}"
            self._logger.warning(words, throttle_duration_sec=_LOG_EVERY_S)
