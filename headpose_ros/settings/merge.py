"""The settings of `headpose_merge`."""

import re
from dataclasses import dataclass

from headpose_ros.settings import DECLARATIONS, Settings
from headpose_ros.settings.attention import AttentionSettings
from headpose_ros.settings.declaration import Form, setting

_TOPIC = re.compile(r"/?[A-Za-z_]\w*(/[A-Za-z_]\w*)*", re.ASCII)
_SHARED = ("fixed_frame", "memory", "centre", "frame_prefix", "ros4hri", "autostart")
TRACKER_ONLY = DECLARATIONS.keys() - {*_SHARED, *AttentionSettings.declarations()}


@dataclass(frozen=True)
class MergeSettings(Settings):
    heads_topics: tuple[str, ...] = setting(
        (),
        "The trackers' ~/heads topics. Empty takes all in this node's namespace, as they appear.",
        item=str,
        form=Form(
            lambda names: all(map(_TOPIC.fullmatch, names)), "topics such as /door/headpose/heads"
        ),
    )

    def check_whole(self) -> None:
        super().check_whole()
        if not self.fixed_frame:
            raise ValueError("fixed_frame must name the TF frame that every tracker publishes in")
