"""What a configured merge node holds: the trackers' heads go through the merger to the outputs."""

import math
from contextlib import ExitStack

from rclpy.node import Node
from tf2_msgs.msg import TFMessage

from headpose_ros.cockpit.centre import Centre
from headpose_ros.merging.merger import HeadMerger
from headpose_ros.merging.view import STALE_S
from headpose_ros.node.inputs.transforms import TransformSubscriptions
from headpose_ros.node.merge.health import MergeHealth
from headpose_ros.node.merge.merged import Merged
from headpose_ros.node.merge.tracker_input import TrackerInput, trackers_topics
from headpose_ros.node.outputs.events import Events
from headpose_ros.node.outputs.facings import Facings
from headpose_ros.node.outputs.group import Output, Outputs
from headpose_ros.node.outputs.heads import Heads
from headpose_ros.node.outputs.poses import Poses, PrimaryPose
from headpose_ros.node.outputs.ros4hri import Ros4Hri
from headpose_ros.node.outputs.tf_frames import TfFrames
from headpose_ros.recordings.transforms import TransformTree
from headpose_ros.settings import Settings
from headpose_ros.tracking.head import Head


class MergePipeline:
    """Publishes once a round: when every camera has reported, or one reports a second time."""

    def __init__(
        self, node: Node, settings: Settings, health: MergeHealth, resources: ExitStack
    ) -> None:
        self._node, self._settings, self._health = node, settings, health
        self._centre: Centre | None = None
        self._facings = Facings(node, settings, lambda: self._centre)
        frames = TfFrames(node, resources)
        outputs: list[Output[Merged]] = [Heads(node, self._facings, resources), frames]
        outputs += [Events(node, self._facings, resources)]
        outputs += [PrimaryPose(node, resources), Poses(node, resources)]
        if settings.ros4hri:
            outputs.append(Ros4Hri(node, frames.topic, resources))
        self._outputs = Outputs(outputs)
        self._merger, self._tree = HeadMerger(settings), TransformTree()
        self._inputs: dict[str, TrackerInput] = {}
        self._transforms: TransformSubscriptions | None = None
        self._round: set[str] = set()
        self._published_s, self._head_count = -math.inf, 0
        resources.callback(self.stop)

    @property
    def running(self) -> bool:
        return self._transforms is not None

    def start(self, settings: Settings) -> None:
        self._settings, self._centre = settings, Centre.saved_in(settings)
        self._merger.reset(settings)
        self._outputs.start(settings)
        self._transforms = TransformSubscriptions(self._node, self._on_transforms)
        self._transforms.listen(static=bool(settings.target_frames), moving=False)
        self.tick()

    def stop(self) -> None:
        while self._inputs:
            self._inputs.popitem()[1].close()
        if self._transforms:
            self._transforms.close()
        self._transforms, self._published_s, self._head_count = None, -math.inf, 0
        self._outputs.stop()

    def tick(self) -> None:
        """Do what no message prompts: find new trackers, and give up on silent ones."""
        if not self._transforms:
            return
        listed = map(self._node.resolve_topic_name, self._settings.value("heads_topics"))
        for topic in list(listed) or sorted(trackers_topics(self._node)):
            if topic not in self._inputs:
                self._inputs[topic] = TrackerInput(
                    self._node, topic, self._settings, self._on_heads
                )
        troubles = {topic: one.silence or one.fault for topic, one in self._inputs.items()}
        for topic in filter(troubles.get, troubles):
            self._merger.remove(topic)
        if self._facings.fault:  # /tf has every tracker's heads, so it is not heard without need
            self._transforms.listen(static=True, moving=True)
        self._outputs.tick()
        lags_s = {
            topic: self._merger.lag_s(topic) for topic, words in troubles.items() if not words
        }
        self._health.review(troubles, lags_s, self._head_count)

    def _on_heads(self, source: TrackerInput, heads: list[Head]) -> None:
        self._merger.add(source.topic, heads, source.stamp_ns / 1e9)
        is_repeat = source.topic in self._round
        self._round = {source.topic} if is_repeat else self._round | {source.topic}
        is_whole = self._round.issuperset(self._merger.cameras_in_use)
        # TF takes no stamp twice. One that is far back is of a recording that has started again.
        is_new = not 0 <= self._published_s - self._merger.stamp <= STALE_S
        if (is_repeat or is_whole) and is_new:
            merged = Merged(self._merger, self._inputs, self._tree, self._settings)
            if merged.time_s < self._published_s:
                self._tree.forget_future(merged.stamp_ns)
            self._published_s, self._head_count = merged.time_s, len(merged.heads)
            self._outputs.publish(merged)
        if is_whole:
            self._round = set()

    def _on_transforms(self, message: TFMessage, static: bool) -> None:
        for transform in message.transforms:
            self._tree.add(transform, static)
