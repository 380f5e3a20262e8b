"""One way in to every kind of recording."""

from pathlib import Path
from typing import Any

from headpose_ros.recordings.bag import read_bag
from headpose_ros.recordings.biwi import is_biwi, read_biwi
from headpose_ros.recordings.containers import bag_files
from headpose_ros.recordings.file_names import in_natural_order
from headpose_ros.recordings.folder_layout import holds_images
from headpose_ros.recordings.image_folder import read_images
from headpose_ros.recordings.recording import Reading, Recording

_FORMS = (
    "a bag (.mcap, .db3, .bag), a Biwi sequence, a TUM RGB-D folder, or depth images "
    "(.png, .tiff, .pgm, .npy) as a folder, a quoted glob or one file"
)


class NoSuchRecording(ValueError):
    def __init__(self, filename: Path) -> None:
        super().__init__(f"{filename} does not exist; a recording is {_FORMS}")
        self.filename = filename


def read_recording(path: str | Path, **how: Any) -> Recording:
    """The frames of a bag or of a folder of images. The keywords are the fields of `Reading`."""
    path, reading = _existing(Path(path)), Reading(**how)
    if path.exists() and bag_files(path):
        return read_bag(path, reading)
    if not is_recording(path):
        if (inside := find_recordings(path)) != [path]:
            names = ", ".join(one.name for one in inside)
            raise ValueError(f"{path} is a folder of recordings; name one of {names}")
        raise ValueError(f"{path} is not {_FORMS}")
    if reading.fixed_frame:
        raise ValueError(f"fixed_frame cannot be honoured: {path} is not a bag, so it has no TF")
    if reading.topic or reading.info_topic or reading.color_topic:
        raise ValueError(f"{path} is not a bag, so it has no topics")
    return read_biwi(path, reading) if is_biwi(path) else read_images(path, reading)


def is_recording(path: Path) -> bool:
    return bool(is_biwi(path) or bag_files(path) or holds_images(path))


def find_recordings(path: Path) -> list[Path]:
    """`path` if it is one recording, and otherwise those directly inside it."""
    path = _existing(path)
    if not path.is_dir() or is_recording(path):
        return [path]
    return [inside for inside in in_natural_order(path.iterdir()) if is_recording(inside)] or [path]


def _existing(path: Path) -> Path:
    """A bag's metadata.yaml stands for its folder."""
    if not (path.exists() or holds_images(path)):  # a glob holds images
        raise NoSuchRecording(path)
    return path.parent if path.name == "metadata.yaml" else path
