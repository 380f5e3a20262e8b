"""A folder of 16-bit PNGs, one a frame."""

from pathlib import Path

from headpose_ros.formats.calibration import Calibration, read_calibration
from headpose_ros.formats.depth import decode_png
from headpose_ros.recordings.frame import Frame
from headpose_ros.recordings.recording import Recording, in_natural_order

CALIBRATION_FILE = "camera_info.yaml"


def png_files(path: Path) -> list[Path]:
    """The PNGs in a folder, or the one that `path` is."""
    files = path.iterdir() if path.is_dir() else [path]
    return in_natural_order(file for file in files if file.suffix.lower() == ".png")


def read_pngs(path: Path, calibration: Calibration | None, rate_hz: float) -> Recording:
    """The frames in natural order, stamped from zero at `rate_hz`."""
    files = png_files(path)
    calibration_file = files[0].with_name(CALIBRATION_FILE)
    if not calibration and not calibration_file.exists():
        raise ValueError(f"{path}: found no {CALIBRATION_FILE}; give --intrinsics fx,fy,cx,cy")
    lens = calibration or read_calibration(calibration_file)

    def read_frame(index: int, file: Path) -> Frame | ValueError:
        try:
            depth = decode_png(file.read_bytes())
            return Frame(depth, round(index * 1e9 / rate_hz), lens.camera(*depth.shape[::-1]))
        except (OSError, ValueError) as error:
            return ValueError(f"{file.name}: {error}")

    return Recording(path, map(read_frame, range(len(files)), files), len(files))
