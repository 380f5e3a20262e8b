"""What several commands share: options, progress bars and tables."""

import math
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from headpose_ros.settings import DECLARATIONS, Settings

if TYPE_CHECKING:
    from headpose_ros.recordings.recording import Recording

Item = TypeVar("Item")

# A setting that changes poses and is not listed here is refused, never ignored.
_HONOURED = {"method", "up", "max_heads", "depth_scale", "watch_box", "model_folder", "fixed_frame"}
_HONOURED |= {"centre", "seat_radius", "seat_distance", "float_depth_scale", "mirrored"}
_HONOURED |= {"memory", "targets", "camera_angle", "away_time"}


def add_recording_options(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("reading the recording").add_argument
    add("--topic", default="", help="a bag's depth topic, where it has several")
    add("--info-topic", default="", metavar="TOPIC", help="that topic's camera_info")
    add("--intrinsics", metavar="FX,FY,CX,CY", help="in pixels, or a calibration YAML file")
    add("--png-rate", type=positive, default=30.0, metavar="HZ", help="of PNG images (default: 30)")


def open_recording(path: Path, arguments: Namespace, fixed_frame: str = "") -> "Recording":
    from headpose_ros.formats.calibration_file import parse_intrinsics
    from headpose_ros.recordings.reader import read_recording

    return read_recording(
        path,
        topic=arguments.topic,
        info_topic=arguments.info_topic,
        intrinsics=parse_intrinsics(arguments.intrinsics) if arguments.intrinsics else None,
        fixed_frame=fixed_frame,
        rate_hz=arguments.png_rate,
    )


def add_settings_options(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("settings, which overrule the parameter file").add_argument
    add("--params", type=Path, metavar="YAML", help="the node's own parameter file")
    add("--method", choices=DECLARATIONS["method"].choices, help="default: fusion")
    add("--fixed-frame", metavar="FRAME", help="a frame of the bag's TF to track in; z is up")
    add("--model-folder", metavar="FOLDER", help="models from `headpose train --fine-tune`")


def settings_from(arguments: Namespace) -> Settings:
    from headpose_ros.formats.parameters import read_settings

    settings = read_settings(arguments.params) if arguments.params else Settings()
    for name, declaration in DECLARATIONS.items():
        is_set = settings.value(name) != declaration.default
        if is_set and name not in _HONOURED and not declaration.node_only:
            raise ValueError(f"{arguments.params}: {name} can be honoured only by the live node")
    given = {name: getattr(arguments, name) for name in ("method", "fixed_frame", "model_folder")}
    return settings.changed({name: value for name, value in given.items() if value is not None})


def add_angle_unit_option(parser: ArgumentParser) -> None:
    words = "of yaw, pitch and roll in a file that has no quaternion and names no unit"
    parser.add_argument("--angle-unit", choices=("deg", "rad"), default="", help=words)


def with_progress(items: Iterable[Item], total: int, label: str) -> Iterable[Item]:
    """A bar on a terminal, after the first second."""
    from tqdm import tqdm

    return tqdm(items, label, total, leave=False, unit=" frames", delay=1, disable=None)


def print_table(rows: Sequence[Sequence[str]]) -> None:
    """The first column to the left, the others to the right."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for first, *others in rows:
        print(first.ljust(widths[0]), *map(str.rjust, others, widths[1:]), sep="  ")


def positive(text: str) -> float:
    if not 0 < float(text) < math.inf:
        raise ArgumentTypeError(f"must be more than 0, not {text}")
    return float(text)


def not_negative(text: str) -> float:
    return 0.0 if float(text) == 0 else positive(text)
