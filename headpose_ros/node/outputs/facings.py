"""What each head faces, judged once a frame for whichever outputs ask."""

from collections.abc import Callable

from rclpy.node import Node

from headpose_ros.attention.facing import Facing, FacingJudge
from headpose_ros.cockpit.centre import Centre
from headpose_ros.node.outputs.snapshot import Snapshot
from headpose_ros.node.throttle import Throttle
from headpose_ros.settings import Settings


class Facings:
    def __init__(self, node: Node, settings: Settings, centre: Callable[[], Centre | None]) -> None:
        self._logger, self._throttle, self._centre = node.get_logger(), Throttle(), centre
        self._settings, self._judge = settings, FacingJudge(settings)
        self._snapshot: Snapshot | None = None
        self._facings: list[Facing] = []

    @property
    def fault(self) -> str:
        """Why a target could not be placed in the last frame that had a head."""
        return self._judge.fault

    def of(self, snapshot: Snapshot) -> list[Facing]:
        if snapshot.settings is not self._settings:
            self._settings, self._judge = snapshot.settings, FacingJudge(snapshot.settings)
        if snapshot is not self._snapshot:
            around = snapshot.surroundings(self._centre())
            self._snapshot, self._facings = snapshot, self._judge.judge(snapshot.placed, around)
            if self.fault and snapshot.heads and self._throttle.lets_pass():
                self._logger.warning(self.fault)
        return self._facings
