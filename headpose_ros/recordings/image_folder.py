"""Depth images as files, one a frame, with the colour images beside them."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from headpose_ros.formats.calibration import Calibration
from headpose_ros.formats.calibration_file import FORMS, read_calibration
from headpose_ros.formats.depth import in_metres
from headpose_ros.formats.depth_file import as_depth, map_array, read_depth
from headpose_ros.formats.picture import read_picture
from headpose_ros.recordings import folder_layout
from headpose_ros.recordings.color import with_image
from headpose_ros.recordings.folder_layout import Shot
from headpose_ros.recordings.frame import Frame
from headpose_ros.recordings.recording import Reading, Recording

CALIBRATION_FILE = "camera_info.yaml"
CALIBRATION_FILES = (
    *(CALIBRATION_FILE, "intrinsics.json", "intrinsic.json", "camera_intrinsic.json"),
    *("intrinsics.txt", "camera-intrinsics.txt", "K.txt", "cam_K.txt", "intrinsics.npy", "K.npy"),
)


class _Depth(NamedTuple):
    name: str
    read: Callable[[], np.ndarray]
    shot: Shot


def read_images(path: Path, reading: Reading) -> Recording:
    """The frames of a folder, a glob or one file, in the order of their times or their names."""
    shots, unit_m = folder_layout.shots(path, reading.rate_hz, reading.color)
    folder = shots[0].depth.parent
    calibration = reading.intrinsics or _calibration_in([folder, folder_layout.root_of(folder)])
    if calibration is None:
        raise ValueError(f"{path}: found no {CALIBRATION_FILE}; give --intrinsics as {FORMS}")
    color_folders = {shot.image.parent for shot in shots if shot.image} - {folder}
    color_calibration = _calibration_in(sorted(color_folders))
    rectified = bool(reading.rectified)

    def read_frame(name: str, read: Callable[[], np.ndarray], shot: Shot) -> Frame | ValueError:
        try:
            depth = in_metres(read(), unit_m) if unit_m else read()
            frame = Frame.calibrated(depth, shot.stamp_ns, calibration, rectified)
        except (OSError, ValueError) as error:
            return ValueError(f"{name}: {error}")
        if shot.image is None:
            return frame
        picture = partial(read_picture, shot.image)
        return with_image(frame, shot.image_stamp_ns, picture, color_calibration, None, rectified)

    depths = list(_depths(shots, reading.rate_hz))
    first_ns = depths[0].shot.stamp_ns
    depths = [depth for depth in depths if reading.includes(depth.shot.stamp_ns - first_ns)]
    return Recording(path, (read_frame(*depth) for depth in depths), len(depths))


def _calibration_in(folders: Sequence[Path]) -> Calibration | None:
    files = (folder / name for folder in folders for name in CALIBRATION_FILES)
    return next((read_calibration(file) for file in files if file.is_file()), None)


def _depths(shots: list[Shot], rate_hz: float) -> Iterator[_Depth]:
    """One for each file, but a lone .npy may hold a whole stack of frames."""
    file = shots[0].depth
    if len(shots) == 1 and file.suffix.lower() == ".npy":
        try:
            stack = map_array(file)
        except ValueError as error:
            raise ValueError(f"{file}: {error}") from None
        if stack.ndim > 2 and len(stack) and stack.shape[2] > 4:  # fewer are channels
            for index, pixels in enumerate(stack):
                shot = Shot(file, round(index * 1e9 / rate_hz))
                yield _Depth(f"{file.name}[{index}]", partial(as_depth, pixels), shot)
            return
    for shot in shots:
        yield _Depth(shot.depth.name, partial(read_depth, shot.depth), shot)
