"""What the depth shows where an image shows a face: a head, a flat picture of one, or nothing."""

import math
from typing import NamedTuple

import numpy as np

from headpose_ros.geometry.virtual_camera import DepthImage, look_at, resample
from headpose_ros.tracking import tuning

_STEP_M, _SIDE = 0.01, 25
_ACROSS, _DOWN = (np.indices((_SIDE, _SIDE))[::-1].reshape(2, -1) - _SIDE // 2) * _STEP_M
_RADIUS_M = np.hypot(_ACROSS, _DOWN)
_ON_FACE, _ROUND_FACE = _RADIUS_M < 0.045, (_RADIUS_M > 0.065) & (_RADIUS_M < 0.125)
_PLANE = np.column_stack([np.ones(_SIDE**2), _ACROSS, _DOWN])


class FaceDepth(NamedTuple):
    share: float  # of the face that reads as one surface. Too near, a camera gives holes or noise.
    range_m: float  # of that surface
    samples_m: np.ndarray

    @property
    def is_there(self) -> bool:
        return self.share > tuning.LEAST_DEPTH_SHARE

    @property
    def is_whole(self) -> bool:
        """A face that has all its depth, and is no head by that depth, is a picture of one."""
        return self.share > tuning.WHOLE_DEPTH_SHARE

    @property
    def is_flat(self) -> bool:
        """A face stands out from the plane through what is round it, or has nothing round it."""
        near = np.abs(self.samples_m - self.range_m) < 2 * _slack_m(self.range_m)
        border, face = near & _ROUND_FACE, near & _ON_FACE
        if border.sum() < _RADIUS_M.size / 20:
            return False
        plane = np.linalg.lstsq(_PLANE[border], self.samples_m[border], rcond=None)[0]
        return bool(np.median(_PLANE[face] @ plane - self.samples_m[face]) < tuning.LEAST_RELIEF_M)


def face_depth(depth: DepthImage, middle: np.ndarray, up: np.ndarray) -> FaceDepth:
    """Along the line of sight to the middle of a face, whose range need only be rough."""
    focal_px = math.hypot(*middle.tolist()) / _STEP_M
    samples_m = resample(*depth, look_at(middle, up), focal_px, _SIDE, _SIDE).ravel().astype(float)
    on_face = samples_m[_ON_FACE]
    readings = np.sort(on_face[on_face > 0])
    if not len(readings):
        return FaceDepth(0.0, 0.0, samples_m)
    median_m = float(readings[len(readings) // 2])
    share = np.count_nonzero(np.abs(readings - median_m) < _slack_m(median_m)) / len(on_face)
    return FaceDepth(share, median_m, samples_m)


def _slack_m(range_m: float) -> float:
    return 0.06 * max(range_m, 1.0)
