"""Which files of a folder are depth, when each was taken, and which colour image goes with it."""

import glob
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from contextlib import suppress
from decimal import Decimal
from os.path import expanduser
from pathlib import Path
from typing import NamedTuple

from headpose_ros.formats import depth_file
from headpose_ros.recordings import file_names as names
from headpose_ros.recordings.file_names import in_natural_order

_DEPTH_FOLDER = "depth"
_IMAGE_FOLDERS = ("color", "colour", "rgb", "ir", "infrared")  # the most wanted first
_IMAGE_SUFFIXES = (".jpg", ".jpeg", ".png")
_MATRIX_NAMES = ("k", "intrinsics")  # a .npy that is a calibration
_TUM_DEPTH_LIST, _TUM_IMAGE_LIST, _TUM_UNIT_M = "depth.txt", "rgb.txt", 1 / 5000


class Shot(NamedTuple):
    """The files of one frame."""

    depth: Path
    stamp_ns: int
    image: Path | None = None
    image_stamp_ns: int = 0


def holds_images(path: Path) -> bool:
    return _is_tum(path) or bool(_candidates(path))


def root_of(folder: Path) -> Path:
    """A recording's own folder, given the one that holds its depth."""
    return folder.absolute().parent if folder.absolute().name.lower() == _DEPTH_FOLDER else folder


def shots(path: Path, rate_hz: float, with_images: bool) -> tuple[list[Shot], float | None]:
    """Each frame's files in order, and metres per unit of depth where the layout fixes that."""
    if _is_tum(path):
        has_images = with_images and (path / _TUM_IMAGE_LIST).is_file()
        images = _read_list(path / _TUM_IMAGE_LIST) if has_images else []
        return _paired_by_time(_read_list(path / _TUM_DEPTH_LIST), images), _TUM_UNIT_M

    files = _depth_among(_candidates(path))
    pictures = _images_beside(files) if with_images else []
    if times := names.times_in_names(files):
        image_times = names.times_in_names(pictures) or []
        timed_images = sorted(zip(image_times, pictures, strict=False))
        return _paired_by_time(sorted(zip(times, files, strict=True)), timed_images), None
    stamps_ns = [round(index * 1e9 / rate_hz) for index in range(len(files))]
    partners = zip(stamps_ns, _paired_by_name(files, pictures), strict=True)
    images = [(stamp_ns, image) for stamp_ns, image in partners if image]
    return _paired_by_time(list(zip(stamps_ns, files, strict=True)), images), None


def _is_tum(path: Path) -> bool:
    return (path / _TUM_DEPTH_LIST).is_file()


def _candidates(path: Path) -> list[Path]:
    """The files that could be depth."""
    files: Iterable[Path]
    if path.is_dir():
        files = _with_suffix(path.glob(f"{_DEPTH_FOLDER}/*"), depth_file.SUFFIXES) or path.iterdir()
    else:
        # Not Path.expanduser, which raises for a mistyped ~data.
        pattern = glob.escape(str(path)) if path.exists() else expanduser(path)  # noqa: PTH111
        files = map(Path, glob.glob(pattern))  # noqa: PTH207, as Path.glob takes no whole path
    found = _with_suffix(files, depth_file.SUFFIXES)
    return [file for file in found if file.stem.lower() not in _MATRIX_NAMES]


def _with_suffix(files: Iterable[Path], suffixes: Sequence[str]) -> list[Path]:
    return in_natural_order(file for file in files if file.suffix.lower() in suffixes)


def _depth_among(files: list[Path]) -> list[Path]:
    """Leaves out other streams, and then previews or copies in another format."""
    files = [file for file in files if names.DEPTH.search(file.stem)] or files
    for stream in (names.OTHER, names.INFRARED, names.COLOR):
        files = [file for file in files if not stream.search(file.stem)] or files
    formats = [same for suffix in depth_file.SUFFIXES if (same := _with_suffix(files, [suffix]))]
    for same in formats if len(formats) > 1 else ():
        with suppress(OSError, ValueError):
            depth_file.read_depth(same[0])
            return same
    return formats[0]


def _images_beside(depths: list[Path]) -> list[Path]:
    """Those in a folder such as color/, or else among the depth: colour before infrared."""
    folder = depths[0].parent
    for name in _IMAGE_FOLDERS:
        if images := _with_suffix((root_of(folder) / name).glob("*"), _IMAGE_SUFFIXES):
            return images
    images = _with_suffix(folder.iterdir(), _IMAGE_SUFFIXES)
    images = [file for file in images if not names.DEPTH.search(file.stem)]
    for stream in (names.COLOR, names.INFRARED):
        if named := [file for file in images if stream.search(file.stem)]:
            return in_natural_order(set(named) - set(depths))
    return []


def _paired_by_name(depths: list[Path], images: list[Path]) -> list[Path | None]:
    """By the whole name, by all its numbers or by its last: the first that is unambiguous."""
    for key in (lambda file: file.stem, names.numbers_in_name, names.moment_in_name):
        by_key, keys = {key(image): image for image in images}, list(map(key, depths))
        if len(by_key) == len(images) and len(set(keys)) == len(keys) and by_key.keys() & keys:
            return list(map(by_key.get, keys))
    return [None] * len(depths)


def _paired_by_time(depths: list[tuple[int, Path]], images: list[tuple[int, Path]]) -> list[Shot]:
    def shot(stamp_ns: int, depth: Path) -> Shot:
        after = bisect_left(images, (stamp_ns,))
        neighbours = images[max(after - 1, 0) : after + 1]
        if not neighbours:
            return Shot(depth, stamp_ns)
        image_stamp_ns, image = min(neighbours, key=lambda each: abs(each[0] - stamp_ns))
        return Shot(depth, stamp_ns, image, image_stamp_ns)

    return [shot(*depth) for depth in depths]


def _read_list(path: Path) -> list[tuple[int, Path]]:
    """TUM RGB-D's index: a line holds seconds and a file's name."""
    entries = []
    for number, line in enumerate(path.read_text("utf-8-sig", "replace").splitlines(), start=1):
        if line.strip() and not line.lstrip().startswith("#"):
            try:
                seconds, name = line.split(maxsplit=1)
                if abs(float(seconds)) >= 2**31:  # nanoseconds, most likely; ROS has no such stamp
                    raise ValueError
                file = path.parent / name.strip().replace("\\", "/")
                entries.append((int(Decimal(seconds) * 10**9), file))
            except (ValueError, ArithmeticError):
                raise ValueError(f"{path}: line {number} is not `seconds file`") from None
    if not entries:
        raise ValueError(f"{path} lists no images")
    return sorted(entries)
