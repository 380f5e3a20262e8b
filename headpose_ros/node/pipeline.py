"""What a configured node holds: images go through the tracker to the outputs."""

from contextlib import ExitStack

from rclpy.node import Node

from headpose_ros.geometry.camera import Camera
from headpose_ros.node.health import Health
from headpose_ros.node.inputs.depth_input import DepthInput
from headpose_ros.node.inputs.fixed_frame import FixedFrame
from headpose_ros.node.inputs.image_input import ImageInput
from headpose_ros.node.loading import load_tracker
from headpose_ros.node.outputs.catalogue import create_outputs
from headpose_ros.node.outputs.result import Result
from headpose_ros.recordings.frame import Frame
from headpose_ros.settings import Settings


class Pipeline:
    """Loads and warms everything. Closing `resources` frees it."""

    def __init__(
        self, node: Node, settings: Settings, health: Health, resources: ExitStack
    ) -> None:
        self._node, self._settings, self._health = node, settings, health
        self._tracker = load_tracker(settings, node.get_logger().info)
        self._outputs = create_outputs(node, settings, self._tracker, health, resources)
        self._inputs: list[DepthInput | FixedFrame | ImageInput] = []
        self._images: ImageInput | None = None
        self._source: tuple[Camera, str] | None = None
        resources.callback(self.stop)

    @property
    def running(self) -> bool:
        return bool(self._inputs)

    def start(self, settings: Settings) -> None:
        """Subscribe."""
        self._settings = settings
        if settings.fallback:
            self._images = ImageInput(self._node, settings, self._health)
            self._inputs.append(self._images)
        deliver = self._process
        if settings.fixed_frame:
            fixed_frame = FixedFrame(self._node, settings, self._health, deliver)
            self._inputs.append(fixed_frame)
            deliver = fixed_frame.offer
        self._inputs.append(DepthInput(self._node, settings, self._health, deliver))

    def stop(self) -> None:
        """Unsubscribe. The next frame starts new tracks."""
        while self._inputs:
            self._inputs.pop().close()
        self._outputs.stop()
        self._source = self._images = None

    def tick(self) -> None:
        """Do what no message prompts: follow the publishers, and give up on what is late."""
        for source in self._inputs:
            source.tick()
        self._outputs.tick()

    def _process(self, frame: Frame) -> None:
        if self._source != (frame.camera, frame.frame_id):
            if self._source is None or self._source[1] != frame.frame_id:
                self._tracker.reset()
            self._tracker.reconfigure(frame.camera, self._settings)
            self._source = (frame.camera, frame.frame_id)
        image = self._images.image_for(frame) if self._images else None
        heads = self._tracker.update(frame.depth, frame.stamp, frame.camera_pose, image)
        result = Result(frame, heads, self._settings)
        self._outputs.publish(result)
        self._health.answer(frame.stamp_ns, heads, self._tracker.seat.nearest_m)
