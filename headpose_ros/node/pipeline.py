"""What a configured node holds: images go through the tracker to the outputs."""

from contextlib import ExitStack

from rclpy.node import Node

from headpose_ros.formats.calibration_file import parse_intrinsics
from headpose_ros.node.health import Health
from headpose_ros.node.inputs.camera_input import CameraInput
from headpose_ros.node.loading import load_tracker
from headpose_ros.node.outputs.catalogue import create_outputs
from headpose_ros.node.outputs.result import Result
from headpose_ros.recordings.feed import Feed
from headpose_ros.recordings.frame import Frame
from headpose_ros.settings import Settings


class Pipeline:
    """Loads and warms everything. Closing `resources` frees it."""

    def __init__(
        self, node: Node, settings: Settings, health: Health, resources: ExitStack
    ) -> None:
        self._node, self._health = node, health
        self._intrinsics = parse_intrinsics(settings.intrinsics) if settings.intrinsics else None
        tracker = load_tracker(settings, node.get_logger().info)
        self._feed = Feed(settings, tracker)
        self._outputs = create_outputs(node, settings, tracker, health, resources)
        self._input: CameraInput | None = None
        resources.callback(self.stop)

    @property
    def running(self) -> bool:
        return self._input is not None

    def start(self, settings: Settings) -> None:
        """Subscribe."""
        self._feed.restart(settings)
        self._outputs.start(settings)
        self._health.expect_images(settings)
        self._input = CameraInput(
            self._node, settings, self._intrinsics, self._health, self._process
        )

    def stop(self) -> None:
        """Unsubscribe, and forget every head."""
        if self._input:
            self._input.close()
        self._input = None
        self._outputs.stop()
        self._feed.restart(self._feed.settings)

    def tick(self) -> None:
        """Do what no message prompts."""
        if self._input:
            self._input.tick()
        self._outputs.tick()

    def _process(self, frame: Frame) -> None:
        tracked = self._feed.track(frame)
        if tracked.is_new:
            self._outputs.publish(Result(tracked, self._feed.settings))
        self._health.answer(tracked)
