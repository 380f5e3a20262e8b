"""A sequence of the Biwi Kinect Head Pose Database (Fanelli et al., IJCV 2013)."""

from functools import partial
from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation

from headpose_ros.formats.biwi_runs import decode_runs
from headpose_ros.formats.calibration import Calibration
from headpose_ros.formats.picture import read_picture
from headpose_ros.geometry.pose import Pose
from headpose_ros.recordings.color import with_image
from headpose_ros.recordings.file_names import in_natural_order, numbers_in_name
from headpose_ros.recordings.frame import Frame
from headpose_ros.recordings.recording import Reading, Recording
from headpose_ros.tracking.angles import FACING

RATE_HZ = 30


def is_biwi(folder: Path) -> bool:
    return any(folder.glob("*_depth.bin"))


def read_biwi(folder: Path, reading: Reading) -> Recording:
    """The frames, stamped by their numbers, with the truth and the colour where they are there."""
    calibration = reading.intrinsics or _read_calibration(folder / "depth.cal")
    files = in_natural_order(folder.glob("*_depth.bin"))
    numbers = [(index, *numbers_in_name(file))[-1] for index, file in enumerate(files)]
    stamps_ns = [number * 10**9 // RATE_HZ for number in numbers]
    has_color = reading.color and (folder / "rgb.cal").exists()
    color_camera = _read_color_camera(folder / "rgb.cal") if has_color else None

    def read_frame(path: Path, stamp_ns: int) -> Frame | ValueError:
        pose_file, image_file = (
            path.with_name(path.name.replace("_depth.bin", ending))
            for ending in ("_pose.txt", "_rgb.png")
        )
        try:
            truth = (_read_pose(pose_file),) if pose_file.exists() else None
            depth = decode_runs(path.read_bytes())
            frame = Frame.calibrated(depth, stamp_ns, calibration, truth=truth)
        except (OSError, ValueError) as error:
            return ValueError(f"{path.name}: {error}")
        if not (color_camera and image_file.exists()):
            return frame
        lens, pose = color_camera
        return with_image(frame, stamp_ns, partial(read_picture, image_file), lens, lambda: pose)

    wanted = [
        (file, stamp_ns)
        for file, stamp_ns in zip(files, stamps_ns, strict=True)
        if reading.includes(stamp_ns - stamps_ns[0])
    ]
    return Recording(folder, (read_frame(*each) for each in wanted), len(wanted))


def _read_color_camera(path: Path) -> tuple[Calibration, Pose]:
    """After the lens come R and t, which take a point from the depth camera to this one."""
    numbers = _read_numbers(path, 25)
    rotation = Rotation.from_matrix(numbers[13:22].reshape(3, 3)).as_matrix()
    return _read_calibration(path), Pose(numbers[22:25] / 1000, rotation).inverse()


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
    return Calibration(fx, fy, cx, cy, tuple(distortion), name=path.name)


def _read_numbers(path: Path, least: int) -> np.ndarray:
    try:
        numbers = np.array(path.read_text("utf-8-sig").split(), float)
    except ValueError as error:
        raise ValueError(f"{path.name}: {error}") from None
    if len(numbers) < least or not np.isfinite(numbers).all():
        raise ValueError(f"{path.name} must hold {least} finite numbers")
    return numbers
