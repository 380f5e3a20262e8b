"""One UDP datagram a pose, for opentrack."""

from contextlib import ExitStack, closing

from rclpy.node import Node

from headpose_ros.cockpit.centring import Centring
from headpose_ros.cockpit.opentrack import Sender
from headpose_ros.node.outputs.result import Result
from headpose_ros.node.throttle import Throttle


class Opentrack:
    """It comes after the output that gives `centring` each head."""

    def __init__(self, node: Node, address: str, centring: Centring, resources: ExitStack) -> None:
        self._logger, self._throttle, self._centring = node.get_logger(), Throttle(), centring
        self._sender = resources.enter_context(closing(Sender(address)))
        start = "" if centring.centre else ", once you have looked straight ahead for a second"
        self._logger.info(f"sending to opentrack at {address}{start}")

    def publish(self, result: Result) -> None:
        if result.heads:
            self._sender.send(self._centring)
            if self._sender.fault and self._throttle.lets_pass():
                self._logger.warning(self._sender.fault)
