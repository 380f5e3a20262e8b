"""The file that lists a rig's cameras."""

import math
import re
from collections.abc import Collection
from difflib import get_close_matches
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from headpose_ros.formats.parameters import MAX_FILE_BYTES

_OWN_KEYS = ("name", "frame", "position", "rpy")


class RigCamera(NamedTuple):
    name: str
    mount: tuple[float, ...]  # x, y, z, roll, pitch, yaw in the fixed frame; empty if TF has it
    frame: str  # that the mount places; empty for a RealSense's own
    arguments: dict[str, str]  # for bringup.launch.py


def read_rig(path: Path, arguments: Collection[str]) -> list[RigCamera]:
    """A YAML list of cameras. `arguments` are the launch arguments that each may set."""
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise ValueError("it is over 1 MB, too large for a list of cameras")
        # Every scalar stays text, so that a serial number keeps its leading zeros.
        entries = yaml.load(path.read_bytes(), yaml.BaseLoader)
        if not (entries and isinstance(entries, list)):
            raise ValueError("it must be a list of cameras, each of which starts with `- name:`")
        cameras = [_camera(entry, [*_OWN_KEYS, *arguments]) for entry in entries]
        if len({camera.name for camera in cameras}) < len(cameras):
            raise ValueError("two cameras have one name")
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        raise ValueError(f"{path}: {' '.join(str(error).split())}") from None
    return cameras


def _camera(entry: Any, keys: list[str]) -> RigCamera:
    name = entry.get("name") if isinstance(entry, dict) else None
    if not (isinstance(name, str) and re.fullmatch(r"[A-Za-z]\w*", name, re.ASCII)):
        raise ValueError(f"each camera needs a name of letters, digits and _, not {name!r:.60}")
    for key in sorted(entry.keys() - keys):
        hint = "".join(f"; did you mean {near}?" for near in get_close_matches(key, keys, n=1))
        raise ValueError(f"{name} has the unknown key {key!r}{hint}")
    mount: tuple[float, ...] = ()
    if entry.keys() & {"position", "rpy"}:
        mount = _three_numbers(entry, "position") + _three_numbers(entry, "rpy")
        if max(map(abs, mount[3:])) > math.tau:
            raise ValueError(f"the rpy of {name} must be in radians")
        if entry.get("camera", "realsense") != "realsense" and not entry.get("frame"):
            raise ValueError(f"{name} has a position, and so needs the TF frame that lies there")
    arguments = {key: _text(value) for key, value in entry.items() if key not in _OWN_KEYS}
    return RigCamera(name, mount, _text(entry.get("frame", "")), arguments)


def _three_numbers(entry: dict[str, Any], key: str) -> tuple[float, ...]:
    given = entry.get(key, ["0"] * 3)
    try:
        numbers = tuple(map(float, given)) if isinstance(given, list) else ()
    except (TypeError, ValueError):
        numbers = ()
    if len(numbers) != 3 or not math.isfinite(sum(numbers)):
        raise ValueError(f"the {key} of {entry['name']} must be three numbers, not {given!r:.60}")
    return numbers


def _text(value: Any) -> str:
    """As it would be typed after `:=`."""
    items = value if isinstance(value, list) else [value]
    if not all(isinstance(item, str) for item in items):
        raise ValueError("a camera's values are words, numbers or lists of them")
    return f"[{', '.join(items)}]" if isinstance(value, list) else value
