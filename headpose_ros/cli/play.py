"""Publish a recording, or else a simulated scene, on the depth/ and color/ topics."""

import math
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path
from time import sleep
from typing import TYPE_CHECKING

from headpose_ros.cli import options, simulate
from headpose_ros.settings import Settings

if TYPE_CHECKING:
    from headpose_ros.recordings.frame import Frame

_SETTLING_S = 0.5


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--namespace", default="", help="the namespace to publish in")
    add("--loop", action="store_true", help="start again at the end, until Ctrl-C")
    add("--speed", type=options.positive, metavar="TIMES", help="2 is twice real time (default: 1)")
    add("--clock", action="store_true", help="keep the recorded stamps, and publish /clock")
    add("--lock-step", action="store_true", help="wait for the node's answer to each frame")
    words = "seconds to wait for a subscriber before starting (default: 3)"
    add("--wait", type=options.not_negative, default=3.0, metavar="S", help=words)
    add_source_arguments(parser)


def add_source_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("recording", type=Path, nargs="?", help="default: a simulated scene")
    options.add_recording_options(parser)
    options.add_settings_options(parser)
    simulate.add_scene_options(parser)


def open_source(arguments: Namespace, settings: Settings) -> "Iterator[Frame]":
    if find_spec("rclpy") is None:
        raise ValueError("this needs ROS 2: source one, or run scripts/demo, which installs one")
    if arguments.recording:
        return options.open_recording(arguments.recording, arguments, settings)
    return simulate.scene_frames(arguments)


def run(arguments: Namespace) -> int:
    settings = options.settings_from(arguments)
    first_pass = open_source(arguments, settings)

    from headpose_ros.node.playback.client import client_node, spin_until
    from headpose_ros.node.playback.lock_step import LockStep
    from headpose_ros.node.playback.player import Player, paced

    def source() -> "Iterator[Frame]":
        yield from first_pass
        while arguments.loop:
            yield from open_source(arguments, settings)

    speed = arguments.speed or (math.inf if arguments.lock_step else 1.0)
    frames = paced(source(), speed, restamp=not arguments.clock)
    with client_node("headpose_player", arguments.namespace) as node:
        player = Player(node, settings.fixed_frame, arguments.clock)
        if arguments.lock_step:
            lock_step = LockStep(node, player)
            lock_step.wait_for_node()
        elif spin_until(node, player.is_heard, arguments.wait):
            sleep(_SETTLING_S)
        send = lock_step.track if arguments.lock_step else player.publish
        total = 0 if arguments.loop else getattr(first_pass, "frame_count", 0)
        for frame in options.with_progress(frames, total, "playing"):
            send(frame)
        player.finish()
    return 0
