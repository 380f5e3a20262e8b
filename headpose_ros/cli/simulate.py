"""Write a rosbag2 folder of simulated depth, with the true poses in truth.csv inside it."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from headpose_ros.cli.options import not_negative, positive, with_progress

if TYPE_CHECKING:
    from headpose_ros.recordings.frame import Frame

_RANGE_M = (0.25, 5.0)


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("output", type=Path, help="the bag's folder, which must not exist yet")
    add_scene_options(parser)


def add_scene_options(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("the simulated scene").add_argument
    add("--sensor", default="d435", help="d435 (default), kinect, tof or ideal")
    words = "metres from the camera to the nearest head (default: 0.8)"
    add("--distance", type=positive, default=0.8, metavar="M", help=words)
    add("--seconds", type=positive, default=5.0, metavar="S", help="its length (default: 5)")
    add("--people", type=int, choices=range(1, 5), default=1, help="how many (default: 1)")
    add("--seed", type=int, default=0, help="chooses the people and their motion")
    add("--pan", type=not_negative, default=0.0, metavar="RAD/S", help="swing the camera; adds /tf")
    add("--color", action="store_true", help="also film painted faces with a colour camera")


def scene_frames(arguments: Namespace) -> "Iterator[Frame]":
    from headpose_ros.simulation.clips import demo_clip

    if not _RANGE_M[0] <= arguments.distance <= _RANGE_M[1]:
        raise ValueError(f"--distance must be from {_RANGE_M[0]} to {_RANGE_M[1]} metres")
    if arguments.seed < 0:
        raise ValueError(f"--seed must be 0 or more, not {arguments.seed}")
    return demo_clip(
        sensor=arguments.sensor,
        distance_m=arguments.distance,
        seconds=arguments.seconds,
        seed=arguments.seed,
        people=arguments.people,
        pan_rad_s=arguments.pan,
        color=arguments.color,
    )


def run(arguments: Namespace) -> int:
    from headpose_ros.formats.output import whole_or_nothing
    from headpose_ros.recordings.bag_writer import write_bag_with_truth
    from headpose_ros.simulation.filming import RATE_HZ

    if arguments.output.exists():
        raise ValueError(f"{arguments.output} exists already")
    total = round(arguments.seconds * RATE_HZ)
    frames = with_progress(scene_frames(arguments), total, "rendering")
    with whole_or_nothing(arguments.output) as folder:
        write_bag_with_truth(folder, frames)
    return 0
