"""Which of a bag's topics hold the depth, the colour, their calibration and TF."""

import re
from contextlib import suppress
from itertools import islice, takewhile
from typing import Any

from headpose_ros.formats.calibration import Calibration
from headpose_ros.formats.depth import decode_depth
from headpose_ros.formats.picture import picture_of
from headpose_ros.recordings.containers import Bag
from headpose_ros.recordings.file_names import COLOR, DEPTH, INFRARED, OTHER
from headpose_ros.recordings.message_types import (
    CAMERA_INFO,
    COMPRESSED_IMAGE,
    IMAGE,
    OLD_TF_MESSAGE,
    TF_MESSAGE,
)

_TRANSPORT = re.compile(r"/(compressedDepth|compressed|zstd)$")
_TRIES = 5  # one bad message does not rule a topic out


def raw_topic(name: str) -> str:
    """Without the sub-topic of an image transport."""
    return _TRANSPORT.sub("", name)


def info_topic_beside(image_topic: str) -> str:
    return raw_topic(image_topic).rpartition("/")[0] + "/camera_info"


def find_depth_topic(bag: Bag, asked: str = "") -> tuple[str, Any]:
    """The topic, and its first readable message."""
    names = _topics_of(bag, (IMAGE, COMPRESSED_IMAGE), asked, "image")
    found, faults = {}, {}
    for name in names:
        if not asked and (INFRARED.search(name) or OTHER.search(name)):
            faults[name] = "its name says that it is not depth; --topic overrules that"
            continue
        for _, message in islice(bag.messages([name]), _TRIES):
            try:
                if message is None:
                    raise ValueError(bag.malformed(name))
                decode_depth(message)
                found[name] = message
                break
            except ValueError as error:
                faults[name] = str(error)
    # Compressed copies of one topic are the same stream.
    streams = list({raw_topic(name): name for name in reversed(found)}.values())[::-1]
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
    if info_topic_beside(depth_topic) in names:
        return info_topic_beside(depth_topic)

    height, width = decode_depth(image).shape
    fitting = {}
    for name in names:
        info = bag.first_message(name)
        if info and image.header.frame_id and info.header.frame_id == image.header.frame_id:
            with suppress(ValueError):
                fitting[Calibration.of_info(info).camera(width, height)] = name
    if len(fitting) == 1:
        return fitting.popitem()[1]
    choice = f", or choose with --info-topic: {', '.join(names)}" if names else ""
    raise ValueError(
        f"no camera_info clearly belongs to {depth_topic} ({width}x{height}); "
        f"give --intrinsics fx,fy,cx,cy{choice}"
    )


def find_image_topic(bag: Bag, depth_topic: str, depth: Any, asked: str = "") -> str:
    """The colour, or else infrared, of the depth's own camera; empty if there is none."""
    names = _topics_of(bag, (IMAGE, COMPRESSED_IMAGE), asked, "image")
    if asked:
        return names[0]
    ranked = []
    for name in names:
        folders = _shared_folders(name, depth_topic)
        own = "/".join(name.split("/")[folders:])  # the camera's name may hold any word
        if DEPTH.search(own) or OTHER.search(name) or raw_topic(name) == raw_topic(depth_topic):
            continue
        message = bag.first_message(name)
        is_infrared = bool(INFRARED.search(own))
        if not _is_picture(message) or (_is_depth(message) and not is_infrared):
            continue
        is_aligned = message.header.frame_id == depth.header.frame_id != ""
        # Another camera's image shares little of the name; its frame keeps it from being misused.
        if is_aligned or (message.header.frame_id and (is_infrared or COLOR.search(own))):
            same_camera = min(folders, depth_topic.count("/") - 1)
            ranked.append((-same_camera, is_infrared, not is_aligned, len(name), name))
        elif COLOR.search(own) and len(names) == 2:
            return name
    return min(ranked)[-1] if ranked else ""


def find_tf_topics(bag: Bag) -> list[str]:
    """/tf and /tf_static or, in a bag without them, those of a robot's namespace."""
    names = _topics_of(bag, (TF_MESSAGE, OLD_TF_MESSAGE), "", "TF")
    return [name for name in names if name.strip("/") in ("tf", "tf_static")] or names


def _shared_folders(name: str, other: str) -> int:
    pairs = zip(name.split("/")[:-1], other.split("/")[:-1], strict=False)
    return len(list(takewhile(lambda pair: pair[0] == pair[1], pairs)))


def _is_picture(message: Any) -> bool:
    with suppress(ValueError):
        return bool(message and picture_of(message))
    return False


def _is_depth(message: Any) -> bool:
    with suppress(ValueError):
        return decode_depth(message).size > 0
    return False


def _topics_of(bag: Bag, types: tuple[str, ...], asked: str, kind: str) -> list[str]:
    names = sorted(name for name, topic in bag.topics.items() if topic.type in types)
    chosen = [name for name in names if not asked or name.strip("/") == asked.strip("/")]
    if asked and not chosen:
        raise ValueError(f"{asked} is not among its {kind} topics: {', '.join(names) or 'none'}")
    return chosen
