"""A sequence of the Biwi Kinect Head Pose Database (Fanelli et al., IJCV 2013)."""

import re
from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation

from headpose_ros.formats.biwi_runs import decode_runs
from headpose_ros.formats.calibration import Calibration
from headpose_ros.geometry.pose import Pose
from headpose_ros.recordings.frame import Frame
from headpose_ros.recordings.recording import Recording, in_natural_order
from headpose_ros.tracking.angles import FACING

RATE_HZ = 30


def is_biwi(folder: Path) -> bool:
    return any(folder.glob("*_depth.bin"))


def read_biwi(folder: Path, calibration: Calibration | None = None) -> Recording:
    """The frames, stamped by their numbers, with the truth where there is a pose file."""
    lens = calibration or _read_calibration(folder / "depth.cal")
    files = in_natural_order(folder.glob("*_depth.bin"))

    def read_frame(index: int, path: Path) -> Frame | ValueError:
        number = re.search(r"(\d+)_depth", path.name)
        stamp_ns = (int(number[1]) if number else index) * 10**9 // RATE_HZ
        pose_file = path.with_name(path.name.replace("_depth.bin", "_pose.txt"))
        try:
            depth = decode_runs(path.read_bytes())
            truth = (_read_pose(pose_file),) if pose_file.exists() else None
            return Frame(depth, stamp_ns, lens.camera(*depth.shape[::-1]), truth=truth)
        except (OSError, ValueError) as error:
            return ValueError(f"{path.name}: {error}")

    return Recording(folder, map(read_frame, range(len(files)), files), len(files))


def _read_pose(path: Path) -> Pose:
    numbers = _read_numbers(path, 12)
    rotation = numbers[:9].reshape(3, 3)
    if abs(np.linalg.det(rotation) - 1) > 0.01:
        raise ValueError(f"{path.name} does not start with a rotation matrix")
    # The file has six digits, which is not quite orthonormal.
    return Pose(numbers[9:12] / 1000, Rotation.from_matrix(rotation).as_matrix() @ FACING)


def _read_calibration(path: Path) -> Calibration:
    if not path.exists():
        raise ValueError(f"{path} is missing; restore it, or give --intrinsics fx,fy,cx,cy")
    fx, _, cx, _, fy, cy, _, _, _, *distortion = _read_numbers(path, 13)[:13].tolist()
    return Calibration(fx, fy, cx, cy, tuple(distortion))


def _read_numbers(path: Path, least: int) -> np.ndarray:
    try:
        numbers = np.array(path.read_text("utf-8-sig").split(), float)
    except ValueError as error:
        raise ValueError(f"{path.name}: {error}") from None
    if len(numbers) < least or not np.isfinite(numbers).all():
        raise ValueError(f"{path.name} must hold {least} finite numbers")
    return numbers
