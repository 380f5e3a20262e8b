"""Every setting, declared once for Python, the node, the parameter file and the docs."""

from dataclasses import dataclass

from headpose_ros.settings.attention import AttentionSettings
from headpose_ros.settings.inputs import InputSettings
from headpose_ros.settings.outputs import OutputSettings
from headpose_ros.settings.tracker import TrackerSettings


@dataclass(frozen=True)
class Settings(OutputSettings, AttentionSettings, InputSettings, TrackerSettings):
    """The tracker's and the node's settings. A bad value raises ValueError with its name."""


DECLARATIONS = Settings.declarations()
