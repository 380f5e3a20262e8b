"""The tracker's lifecycle node."""

from contextlib import ExitStack
from typing import Any

from headpose_ros.formats.parameters import NODE_NAME
from headpose_ros.node.health import Health
from headpose_ros.node.managed import ManagedNode
from headpose_ros.node.pipeline import Pipeline
from headpose_ros.settings import Settings


class HeadPoseNode(ManagedNode[Health]):
    """Head poses from `depth/image` and `depth/camera_info`. Spin it on one thread."""

    def __init__(self, **options: Any) -> None:
        super().__init__(NODE_NAME, Health, **options)

    def _load(self, settings: Settings, resources: ExitStack) -> Pipeline:
        return Pipeline(self, settings, self._health, resources)
