"""Run the node in a process of its own, be its camera over DDS, and show the poses that return."""

import os
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

from headpose_ros.cli import options, play
from headpose_ros.formats.output import text_kind, whole_or_nothing
from headpose_ros.settings import Settings

if TYPE_CHECKING:
    from PIL.Image import Image

    from headpose_ros.geometry.pose import Pose
    from headpose_ros.recordings.frame import Frame

_PRINT_EVERY = 10  # frames
_DRAW_EVERY = 2
_MAX_PICTURES = 300
_PICTURE_PX = (480, 480)
_COLUMNS = "     x      y      z    yaw  pitch   roll"


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("-o", "--output", type=Path, default=Path("out/demo.gif"), help="default: out/demo.gif")
    play.add_source_arguments(parser)


def run(arguments: Namespace) -> int:
    settings = options.settings_from(arguments)
    source = play.open_source(arguments, settings)
    if arguments.output.suffix != ".gif":
        raise ValueError(f"--output must be a .gif file, not {arguments.output}")

    from headpose_ros.node.playback.client import client_node, running_node
    from headpose_ros.node.playback.lock_step import LockStep
    from headpose_ros.node.playback.player import Player, paced

    namespace = f"/demo_{os.getpid()}"
    pictures: list[Image] = []
    frame_count = seen_count = 0
    print("Starting the node. The first time, it compiles for a while.", flush=True)
    with (
        running_node(namespace, settings) as process,
        client_node("camera", namespace) as node,
    ):
        source = chain([next(source)], source)  # the simulator gets ready while the node does
        lock_step = LockStep(node, Player(node, settings.fixed_frame))
        lock_step.wait_for_node(has_ended=lambda: process.poll() is not None)
        print(f"{'':7}{'received (metres, degrees)':44}truth\nframe {_COLUMNS}  |{_COLUMNS}")
        for frame in paced(source, restamp=True):
            into_view = (
                frame.camera_pose.inverse() if settings.fixed_frame and frame.camera_pose else None
            )
            poses = [pose.placed_by(into_view) for pose in lock_step.track(frame)]
            if frame_count % _PRINT_EVERY == 0:
                truth = _row(frame.truth or (), "not known" if frame.truth is None else "nobody")
                print(f"{frame_count:5} {_row(poses, 'nobody')}  |{truth}", flush=True)
            if frame_count % _DRAW_EVERY == 0 and len(pictures) < _MAX_PICTURES:
                pictures.append(_picture(frame, poses, settings))
            frame_count += 1
            seen_count += bool(poses)

    arguments.output.parent.mkdir(parents=True, exist_ok=True)
    first, *rest = pictures
    shown_ms = 1000 * _DRAW_EVERY / 30
    with whole_or_nothing(arguments.output, text_kind("a GIF", "GIF8")) as partial:
        first.save(partial, "GIF", save_all=True, append_images=rest, duration=shown_ms, loop=0)
    print(f"A pose came for {seen_count} of {frame_count} frames. Saved {arguments.output}")
    return 0 if seen_count else 1


def _row(poses: "Sequence[Pose]", otherwise: str) -> str:
    import numpy as np

    from headpose_ros.tracking.angles import head_angles

    if not poses:
        return otherwise.center(len(_COLUMNS))
    position, rotation = poses[0]
    angles = np.degrees(head_angles(rotation))
    return " ".join([*(f"{m:6.3f}" for m in position), *(f"{angle:6.1f}" for angle in angles)])


def _picture(frame: "Frame", poses: "Sequence[Pose]", settings: Settings) -> "Image":
    from PIL import Image

    from headpose_ros.drawing import draw_axes, shade_depth

    pixels = shade_depth(frame.depth, frame.camera, settings.depth_unit_m(frame.depth))
    for pose in poses:
        draw_axes(pixels, frame.camera.mirrored_if(settings.mirrored), pose, thickness=3)
    picture = Image.fromarray(pixels[..., ::-1])
    picture.thumbnail(_PICTURE_PX)
    return picture
