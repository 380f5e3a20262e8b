"""Which of a bag's topics hold the depth and its calibration."""

import re
from contextlib import suppress
from itertools import islice
from typing import Any

import numpy as np

from headpose_ros.formats.calibration import camera_from_info
from headpose_ros.formats.depth import decode_compressed, decode_image
from headpose_ros.recordings.containers import Bag
from headpose_ros.recordings.message_types import CAMERA_INFO, COMPRESSED_IMAGE, IMAGE

# Streams that can be 16-bit or float, and are not depth.
_NOT_DEPTH = re.compile(
    r"(?<![a-z])(ir|infra|infrared|intensity|amplitude|confidence|disparity|thermal)(?![a-z])", re.I
)
_TRIES = 5  # one bad message does not rule a topic out


def decode(message: Any) -> np.ndarray:
    """The depth in an image message of either type."""
    if message is None:
        raise ValueError("the message is malformed")
    return decode_image(message) if hasattr(message, "step") else decode_compressed(message)


def find_depth_topic(bag: Bag, asked: str = "") -> tuple[str, Any]:
    """The topic, and its first readable message."""
    names = _topics_of(bag, (IMAGE, COMPRESSED_IMAGE), asked, "image")
    found, faults = {}, {}
    for name in names:
        if not asked and _NOT_DEPTH.search(name):
            faults[name] = "its name says that it is not depth; --topic overrules that"
            continue
        for _, message in islice(bag.messages([name]), _TRIES):
            try:
                decode(message)
                found[name] = message
                break
            except ValueError as error:
                faults[name] = str(error)
    # A compressed copy of a raw topic is the same stream.
    streams = [name for name in found if _raw_topic(name) == name or _raw_topic(name) not in found]
    if len(streams) > 1:
        raise ValueError(f"several topics hold depth; choose with --topic: {', '.join(streams)}")
    if not streams:
        reasons = "; ".join(f"{name}: {fault}" for name, fault in faults.items())
        raise ValueError(bag.damage or f"no topic holds depth ({reasons or 'it has no images'})")
    return streams[0], found[streams[0]]


def find_info_topic(bag: Bag, depth_topic: str, image: Any, asked: str = "") -> str:
    """The `camera_info` beside the depth topic or, failing that, the one in the depth's frame."""
    names = _topics_of(bag, (CAMERA_INFO,), asked, "camera_info")
    if asked:
        return names[0]
    folder = _raw_topic(depth_topic).rpartition("/")[0]
    viewer_folder = folder.removesuffix("/image") + "/info"
    for name in (f"{folder}/camera_info", f"{viewer_folder}/camera_info"):
        if name in names:
            return name

    height, width = decode(image).shape
    fitting = {}
    for name in names:
        info = first_message(bag, name)
        if info and image.header.frame_id and info.header.frame_id == image.header.frame_id:
            with suppress(ValueError):
                fitting[camera_from_info(info, width, height)] = name
    if len(fitting) == 1:
        return fitting.popitem()[1]
    choice = f", or choose with --info-topic: {', '.join(names)}" if names else ""
    raise ValueError(
        f"no camera_info clearly belongs to {depth_topic} ({width}x{height}); "
        f"give --intrinsics fx,fy,cx,cy{choice}"
    )


def first_message(bag: Bag, topic: str) -> Any:
    return next((message for _, message in bag.messages([topic]) if message is not None), None)


def _topics_of(bag: Bag, types: tuple[str, ...], asked: str, kind: str) -> list[str]:
    names = sorted(name for name, topic in bag.topics.items() if topic.type in types)
    chosen = [name for name in names if not asked or name.strip("/") == asked.strip("/")]
    if asked and not chosen:
        raise ValueError(f"{asked} is not among its {kind} topics: {', '.join(names) or 'none'}")
    return chosen


def _raw_topic(name: str) -> str:
    return name.removesuffix("/compressedDepth").removesuffix("/compressed")
