"""The lifecycle: configure loads, activate subscribes, and their opposites undo that."""

import gc
import traceback
from collections.abc import Callable, Collection
from contextlib import ExitStack
from typing import Any, Generic, Protocol, TypeVar

from rclpy.clock import Clock, ClockType
from rclpy.lifecycle import LifecycleNode, LifecycleState, TransitionCallbackReturn
from rclpy.node import Node

from headpose_ros.node.parameters import Parameters
from headpose_ros.node.status import Status
from headpose_ros.settings import Settings

_TICK_S = 1 / 3

Health = TypeVar("Health", bound=Status)


class Pipeline(Protocol):
    """What a configured node holds."""

    @property
    def running(self) -> bool: ...

    def start(self, settings: Settings) -> None: ...

    def stop(self) -> None: ...

    def tick(self) -> None:
        """Called a few times a second, to do what no message prompts."""


class ManagedNode(LifecycleNode, Generic[Health]):
    """A lifecycle node whose parameters are the settings of this `kind`, but for `others`."""

    def __init__(
        self,
        name: str,
        health: Callable[[Node], Health],
        kind: type[Settings] = Settings,
        others: Collection[str] = (),
        **options: Any,
    ) -> None:
        super().__init__(name, **options)
        self._health = health(self)
        self._settings = Parameters(self, self._apply_settings, kind, others)
        self._pipeline: Pipeline | None = None
        self._resources = ExitStack()
        self.has_lost_poses = False
        # On the steady clock, so that diagnostics go on when a bag's /clock stops.
        self.create_timer(_TICK_S, self._tick, clock=Clock(clock_type=ClockType.STEADY_TIME))

    def autostart(self) -> None:
        """Configure and activate, unless the `autostart` parameter leaves that to a manager."""
        wanted = self.get_parameter("autostart").value
        if wanted and self.trigger_configure() == TransitionCallbackReturn.SUCCESS:
            self.trigger_activate()

    def survive(self, error: Exception) -> None:
        """Report an exception that escaped from a callback."""
        self._health.drop(f"unexpected error: {error!r} at {_origin(error)}")

    def on_configure(self, state: LifecycleState) -> TransitionCallbackReturn:
        try:
            self._pipeline = self._load(self._settings.read(), self._resources)
        except Exception as error:  # rclpy would swallow it
            self._release()
            expected = isinstance(error, ValueError | OSError)
            reason = str(error) if expected else f"{error!r} at {_origin(error)}"
            self._health.fail_configure(reason)
            return TransitionCallbackReturn.FAILURE
        self._settings.configured = True
        self._health.enter("inactive")
        return TransitionCallbackReturn.SUCCESS

    def on_activate(self, state: LifecycleState) -> TransitionCallbackReturn:
        assert self._pipeline
        self._health.enter("active")
        self._pipeline.start(self._settings.read())
        return TransitionCallbackReturn.SUCCESS

    def on_deactivate(self, state: LifecycleState) -> TransitionCallbackReturn:
        assert self._pipeline
        self._pipeline.stop()
        self._health.enter("inactive")
        return TransitionCallbackReturn.SUCCESS

    def on_cleanup(self, state: LifecycleState) -> TransitionCallbackReturn:
        self._release()
        self._health.enter("unconfigured")
        return TransitionCallbackReturn.SUCCESS

    on_error = on_cleanup

    def on_shutdown(self, state: LifecycleState) -> TransitionCallbackReturn:
        self._release()
        self._health.enter("finalized")
        return TransitionCallbackReturn.SUCCESS

    def destroy_node(self) -> None:
        self._release()
        super().destroy_node()

    def _load(self, settings: Settings, resources: ExitStack) -> Pipeline:
        """Closing `resources` frees it."""
        raise NotImplementedError

    def _release(self) -> None:
        self._pipeline = None
        self._settings.configured = False
        try:
            self._resources.close()
        except OSError as error:
            self.has_lost_poses = True
            self.get_logger().error(f"pose_file is incomplete: {error}")
        gc.collect()

    def _apply_settings(self) -> None:
        if self._pipeline and self._pipeline.running:
            self._pipeline.stop()
            self._pipeline.start(self._settings.read())

    def _tick(self) -> None:
        if self._pipeline:
            self._pipeline.tick()
        self._health.report_if_due()

    def _LifecycleNodeMixin__on_change_state(self, request: Any, response: Any) -> Any:
        """Replaces rclpy's private handler, in which an invalid transition ends the process."""
        wanted = request.transition
        available = {number for number, *_ in self._state_machine.available_transitions}
        if wanted.label or wanted.id in available:  # rclpy does check labels
            return super()._LifecycleNodeMixin__on_change_state(request, response)  # type: ignore[misc]
        state = self._state_machine.current_state[1]
        self.get_logger().warning(f"transition {wanted.id} is not possible from state {state}")
        response.success = False
        return response


def _origin(error: Exception) -> str:
    place = traceback.extract_tb(error.__traceback__)[-1]
    return f"{place.filename}:{place.lineno}"
