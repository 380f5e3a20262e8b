"""What several commands share: options, progress bars and tables."""

import math
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from headpose_ros.settings import DECLARATIONS, Settings

if TYPE_CHECKING:
    from headpose_ros.recordings.recording import Recording

Item = TypeVar("Item")

_OPTIONS_THAT_ARE_SETTINGS = ("method", "fixed_frame", "model_folder", "intrinsics")


def add_recording_options(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("reading the recording").add_argument
    add("--topic", default="", help="a bag's depth topic, where it has several")
    add("--info-topic", default="", metavar="TOPIC", help="that topic's camera_info")
    add("--color-topic", default="", metavar="TOPIC", help="a bag's colour or infrared topic")
    words = "the depth's calibration: four numbers in pixels, or a calibration file"
    add("--intrinsics", metavar="FX,FY,CX,CY", help=words)
    words = "the frame rate of image files whose names hold no time (default: 30)"
    add("--png-rate", type=positive, default=30.0, metavar="HZ", help=words)


def open_recording(path: Path, arguments: Namespace, settings: Settings, **how: Any) -> "Recording":
    """`how` takes further fields of `Reading`."""
    from headpose_ros.formats.calibration_file import parse_intrinsics
    from headpose_ros.recordings.reader import read_recording

    return read_recording(
        path,
        topic=arguments.topic,
        info_topic=arguments.info_topic,
        color_topic=arguments.color_topic,
        intrinsics=parse_intrinsics(settings.intrinsics) if settings.intrinsics else None,
        rectified=settings.is_rectified,
        fixed_frame=settings.fixed_frame,
        color=settings.wants_image,
        rate_hz=arguments.png_rate,
        **how,
    )


def add_settings_options(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("settings, which overrule the parameter file").add_argument
    add("--params", type=Path, metavar="YAML", help="the node's own parameter file")
    words = "any setting, such as max_heads=8; may be repeated"
    add("--set", action="append", default=[], metavar="NAME=VALUE", help=words)
    words = "how the pose is found in the depth (default: fusion, which combines the others)"
    add("--method", choices=DECLARATIONS["method"].choices, help=words)
    add("--fixed-frame", metavar="FRAME", help="a frame of the bag's TF to track in; z is up")
    add("--model-folder", metavar="FOLDER", help="models from `headpose train --fine-tune`")


def settings_from(arguments: Namespace) -> Settings:
    """The parameter file's, overruled by `--set`, and then by the options of a setting's name."""
    from headpose_ros.formats.parameters import parse_assignment, read_settings

    settings = read_settings(arguments.params) if arguments.params else Settings()
    given = {name: getattr(arguments, name, None) for name in _OPTIONS_THAT_ARE_SETTINGS}
    values = dict(map(parse_assignment, arguments.set))
    settings = settings.changed(values | {k: v for k, v in given.items() if v is not None})
    settings.check_whole()
    return settings


def add_angle_unit_option(parser: ArgumentParser) -> None:
    words = "the unit of yaw, pitch and roll in a file that has no quaternion and names no unit"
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
