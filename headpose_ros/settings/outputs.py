"""What the node publishes and saves, and how it starts."""

import re
from dataclasses import dataclass

from headpose_ros.settings.declaration import PATH, Declared, Form, setting


def _is_address(text: str) -> bool:
    parts = re.fullmatch(r"(?:[\w.-]+|\[[\w:.%]+\]):([0-9]{1,5})", text)
    return parts is not None and 0 < int(parts[1]) < 65536


@dataclass(frozen=True)
class OutputSettings(Declared):
    frame_prefix: str = setting(
        "",
        "A prefix that keeps the TF frames and ids of two nodes apart: left gives left/head. "
        "Empty takes the node's namespace, and / gives no prefix.",
    )
    view_frame: str = setting(
        "",
        "Also publish a TF frame of this name whose z is up, at the camera or at fixed_frame, for "
        "RViz to be fixed to. Empty publishes none.",
        read_at_configure=True,
    )
    ros4hri: bool = setting(
        False,
        "Also publish the faces as ROS4HRI (REP-155) defines them, under /humans/faces and in TF. "
        "This needs hri_msgs.",
        read_at_configure=True,
    )
    torso: bool = setting(
        False,
        "Also publish the primary head's torso, as a TF frame and a box among the markers.",
    )
    opentrack_address: str = setting(
        "",
        "Also send each centred pose to opentrack at this host:port, such as 127.0.0.1:4242. "
        "Empty sends nothing.",
        read_at_configure=True,
        parameter="opentrack.address",
        form=Form(_is_address, "host:port, such as 127.0.0.1:4242"),
    )
    pose_file: str = setting(
        "",
        "Also save the poses to this CSV file, frame by frame. An earlier file of that name is "
        "renamed, as poses.csv to poses.1.csv. Empty saves nothing.",
        form=PATH,
        read_at_configure=True,
    )
    autostart: bool = setting(True, "Configure and activate at start, with no lifecycle manager.")
