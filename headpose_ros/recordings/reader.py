"""One way in to every kind of recording."""

from pathlib import Path

from headpose_ros.formats.calibration import Calibration
from headpose_ros.recordings.biwi import is_biwi, read_biwi
from headpose_ros.recordings.png_folder import png_files, read_pngs
from headpose_ros.recordings.recording import Recording


def read_recording(
    path: str | Path,
    *,
    intrinsics: Calibration | None = None,
    rate_hz: float = 30.0,
) -> Recording:
    """The frames of a bag, a Biwi sequence, a folder of PNGs or one PNG."""
    path = Path(path)
    if not path.exists():
        raise ValueError(f"{path} does not exist")
    if path.is_dir() and is_biwi(path):
        return read_biwi(path, intrinsics)
    if png_files(path):
        return read_pngs(path, intrinsics, rate_hz)
    raise ValueError(f"{path} is not a Biwi sequence or a folder of PNGs")
