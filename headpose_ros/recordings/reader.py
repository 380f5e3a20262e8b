"""One way in to every kind of recording."""

from pathlib import Path

from headpose_ros.formats.calibration import Calibration
from headpose_ros.recordings.bag import read_bag
from headpose_ros.recordings.biwi import is_biwi, read_biwi
from headpose_ros.recordings.containers import bag_files
from headpose_ros.recordings.png_folder import png_files, read_pngs
from headpose_ros.recordings.recording import Recording, in_natural_order


def read_recording(
    path: str | Path,
    *,
    topic: str = "",
    info_topic: str = "",
    intrinsics: Calibration | None = None,
    fixed_frame: str = "",
    rate_hz: float = 30.0,
) -> Recording:
    """The frames of a bag, a Biwi sequence, a folder of PNGs or one PNG.

    `intrinsics` overrules the recording's own. With `fixed_frame`, each frame has its camera's
    pose from the bag's TF. `rate_hz` stamps PNGs, which have no time of their own.
    """
    path = _existing(Path(path))
    if bag_files(path):
        return read_bag(path, topic, info_topic, intrinsics, fixed_frame)
    if not is_recording(path):
        if (inside := find_recordings(path)) != [path]:
            names = ", ".join(one.name for one in inside)
            raise ValueError(f"{path} is a folder of recordings; name one of {names}")
        raise ValueError(f"{path} is not a bag (.mcap, .db3, .bag), a Biwi sequence or PNG images")
    if fixed_frame:
        raise ValueError(f"fixed_frame cannot be honoured: {path} is not a bag, so it has no TF")
    if topic or info_topic:
        raise ValueError(f"{path} is not a bag, so it has no topics")
    return read_biwi(path, intrinsics) if is_biwi(path) else read_pngs(path, intrinsics, rate_hz)


def is_recording(path: Path) -> bool:
    return bool(is_biwi(path) or bag_files(path) or png_files(path))


def find_recordings(path: Path) -> list[Path]:
    """`path` if it is one recording, and otherwise those directly inside it."""
    path = _existing(path)
    if not path.is_dir() or is_recording(path):
        return [path]
    return [inside for inside in in_natural_order(path.iterdir()) if is_recording(inside)] or [path]


def _existing(path: Path) -> Path:
    """A bag's metadata.yaml stands for its folder."""
    if not path.exists():
        raise ValueError(f"{path} does not exist")
    return path.parent if path.name == "metadata.yaml" else path
