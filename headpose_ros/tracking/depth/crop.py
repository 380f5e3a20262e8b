"""Crop and normalise: a window of fixed size in metres, seen by a camera that looks at the head.

Distance, lens and place in the image drop out here, in training as at run time.
"""

import math
from typing import NamedTuple

import numpy as np

from headpose_ros.compiled import compiled
from headpose_ros.geometry.virtual_camera import DepthImage, look_at, resample
from headpose_ros.tracking import tuning

WINDOW_M = 0.36
CROP_PX = 128  # ICP reads all of these; the network gets half as many each way
INPUT_PX = CROP_PX // 2
CHANNELS = 4
DEPTH_RANGE_M = 0.2  # before and behind the head's centre
MOST_NEARNESS = 2.5  # in those ranges, from the back one
HALF_SLOPE = 0.1  # the rise in nearness, over two pixels, that reads as half the steepest


class Crop(NamedTuple):
    depth: np.ndarray  # (CROP_PX, CROP_PX) metres along the virtual camera's axis, 0 for none
    rotation: np.ndarray  # of the virtual camera, in the real one's optical frame
    focal_px: float
    range_m: float  # to the point that it looks at
    aim: tuple[float, ...]  # that point, in the optical frame

    def distance_m(self, point: np.ndarray) -> float:
        return math.dist(point.tolist(), self.aim)


def lattice_point(aim: np.ndarray) -> tuple[float, ...]:
    """Where to look for a head that is expected at `aim`.

    The least change of aim moves some of a crop's samples. That changes the network's answer,
    which aims the next crop. On a lattice, rounding errors die out instead, and machines agree.
    """
    return tuple(round(x / tuning.AIM_LATTICE_M) * tuning.AIM_LATTICE_M for x in aim.tolist())


def crop_head(image: DepthImage, centre: np.ndarray, up: np.ndarray) -> Crop:
    range_m, rotation = math.hypot(*centre.tolist()), look_at(centre, up)
    focal_px = CROP_PX * range_m / WINDOW_M
    depth = resample(*image, rotation, focal_px, CROP_PX, CROP_PX)
    return Crop(depth, rotation, focal_px, range_m, tuple(centre.tolist()))


@compiled
def normalise(depth: np.ndarray, range_m: float) -> np.ndarray:
    """The pose network's input: nearness, where there is any, and its slopes across and down.

    Background reads the same as no reading, since sensors differ most in which of them they give.
    """
    f = np.float32
    channels = np.zeros((1, CHANNELS, INPUT_PX, INPUT_PX), np.float32)
    nearness, mask = channels[0, 0], channels[0, 1]
    back, scale = f(range_m + DEPTH_RANGE_M), f(1 / DEPTH_RANGE_M)
    for row in range(INPUT_PX):
        for column in range(INPUT_PX):
            total, count = f(0), f(0)
            for i in range(4):
                z = depth[2 * row + i // 2, 2 * column + i % 2]
                near = f((z > 0) & (z < back))
                total += near * min((back - z) * scale, f(MOST_NEARNESS))
                count += near
            nearness[row, column], mask[row, column] = total / max(count, f(1)), count / f(4)
    for row in range(1, INPUT_PX - 1):
        for column in range(1, INPUT_PX - 1):
            left, right = nearness[row, column - 1], nearness[row, column + 1]
            above, below = nearness[row - 1, column], nearness[row + 1, column]
            channels[0, 2, row, column] = _slope(left, right)
            channels[0, 3, row, column] = _slope(above, below)
    return channels


@compiled
def _slope(before: np.float32, after: np.float32) -> np.float32:
    """Squashed, so that the face's relief is not lost beside the steps at its outline."""
    rise = after - before
    return (
        np.float32(2) * rise / (abs(rise) + np.float32(HALF_SLOPE)) * np.float32(before * after > 0)
    )
