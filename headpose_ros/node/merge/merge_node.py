"""The second lifecycle node."""

from contextlib import ExitStack
from typing import Any

from headpose_ros.formats.parameters import MERGE_NODE_NAME
from headpose_ros.node.managed import ManagedNode
from headpose_ros.node.merge.health import MergeHealth
from headpose_ros.node.merge.pipeline import MergePipeline
from headpose_ros.settings import Settings
from headpose_ros.settings.merge import TRACKER_ONLY, MergeSettings


class MergeNode(ManagedNode[MergeHealth]):
    """One list of people from the `~/heads` of any number of trackers. Spin it on one thread."""

    def __init__(self, **options: Any) -> None:
        super().__init__(MERGE_NODE_NAME, MergeHealth, MergeSettings, TRACKER_ONLY, **options)

    def _load(self, settings: Settings, resources: ExitStack) -> MergePipeline:
        return MergePipeline(self, settings, self._health, resources)
