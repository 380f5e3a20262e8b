"""Detect: proposes head centres in a whole frame, for the pose network to verify."""

import math
from pathlib import Path
from typing import NamedTuple

import numpy as np

from headpose_ros.compiled import compiled
from headpose_ros.geometry.camera import Camera
from headpose_ros.geometry.virtual_camera import DepthImage, resample
from headpose_ros.tracking import tuning
from headpose_ros.tracking.depth.search_views import SearchView, search_views
from headpose_ros.tracking.network import Network

FOCAL_PX = 110.0  # every camera is resampled to this: a head is 8 px tall at 3 m, 97 px at 0.25 m
STRIDES_PX = (4, 8, 16)
CHANNELS = 4
NEAR_SOFTENING_M = 0.1
BACKGROUND_GAP_M = 0.5
HALF_SLOPE = 6 / FOCAL_PX  # the rise over two pixels, for each metre away, that reads as half
HEAD_BOX_M = 0.2  # the geometric mean of a head's width and height
SURFACE_TO_CENTRE_M = 0.07
SOFT_NMS_SIGMA = 0.1
MOST_PROPOSALS = 32


class Proposal(NamedTuple):
    centre: np.ndarray  # in the optical frame
    logit: float  # that this is a head


class Detector:
    def __init__(self, path: Path, least_score: float = tuning.LEAST_PROPOSAL_SCORE) -> None:
        self._network, self._least = Network(path), least_score

    def propose(self, image: DepthImage, camera: Camera, up: np.ndarray) -> list[Proposal]:
        """The likeliest first."""
        found = [each for view in search_views(camera, up) for each in self._in_view(image, view)]
        return sorted(found, key=lambda proposal: -proposal.logit)

    def _in_view(self, image: DepthImage, view: SearchView) -> list[Proposal]:
        depth = resample(*image, view.rotation, FOCAL_PX, *_shape_px(view))
        levels = zip(self._network(describe(depth)), STRIDES_PX, strict=True)
        boxes = np.concatenate([_boxes(out[0], stride, self._least) for out, stride in levels])
        centres = ((_centre(depth, box), box[4]) for box in soft_nms(boxes, self._least).tolist())
        return [
            Proposal(view.rotation @ centre, math.log(score / (1.001 - score)))
            for centre, score in centres
            if centre is not None
        ]


def _shape_px(view: SearchView) -> tuple[int, int]:
    """Rows and columns, in multiples of the largest stride."""
    columns, rows = (
        max(math.ceil(2 * half_slope * FOCAL_PX / STRIDES_PX[-1] - 0.25), 1) * STRIDES_PX[-1]
        for half_slope in view.half_slopes.tolist()
    )
    return rows, columns


@compiled
def describe(depth: np.ndarray) -> np.ndarray:
    """The detector's input: nearness, where there is any, and the surface's slopes."""
    f = np.float32
    rows, columns = depth.shape
    channels = np.zeros((1, CHANNELS, rows, columns), np.float32)
    for row in range(1, rows - 1):
        for column in range(1, columns - 1):
            z = depth[row, column]
            if z > 0:
                channels[0, 0, row, column] = f(1) / np.sqrt(z + f(NEAR_SOFTENING_M))
                channels[0, 1, row, column] = 1
                left, right = depth[row, column - 1], depth[row, column + 1]
                channels[0, 2, row, column] = _slope(left, z, right)
                channels[0, 3, row, column] = _slope(
                    depth[row - 1, column], z, depth[row + 1, column]
                )
    return channels


@compiled
def _slope(before: np.float32, here: np.float32, after: np.float32) -> np.float32:
    """Squashed, with a missing neighbour taken for background."""
    background = here + np.float32(BACKGROUND_GAP_M)
    rise = (after if after > 0 else background) - (before if before > 0 else background)
    return np.float32(2) * rise / (abs(rise) + here * np.float32(HALF_SLOPE))


@compiled
def _boxes(output: np.ndarray, stride_px: int, least_score: float) -> np.ndarray:
    """Rows of centre x, y, width, height and score, for the cells that score well enough."""
    boxes, count = np.empty((output[0].size, 5)), 0
    least_logit = np.log(least_score / (1 - least_score))
    for row in range(output.shape[1]):
        for column in range(output.shape[2]):
            if output[0, row, column] > least_logit:
                for axis, cell in enumerate((column, row)):
                    boxes[count, axis] = stride_px * (cell + 0.5 + output[1 + axis, row, column])
                    boxes[count, 2 + axis] = (
                        3 * stride_px * np.exp(1.0 * output[3 + axis, row, column])
                    )
                boxes[count, 4] = 1 / (1 + np.exp(-1.0 * output[0, row, column]))
                count += 1
    return boxes[:count]


@compiled
def soft_nms(boxes: np.ndarray, least_score: float) -> np.ndarray:
    """The best first. A box's score falls by exp(−IoU² / σ) for each better one that it overlaps,
    so that a head half behind another survives."""
    for kept in range(min(len(boxes), MOST_PROPOSALS)):
        for other in range(kept + 1, len(boxes)):
            if boxes[other, 4] > boxes[kept, 4]:
                for i in range(5):
                    boxes[kept, i], boxes[other, i] = boxes[other, i], boxes[kept, i]
        best = boxes[kept]
        if best[4] <= least_score:
            return boxes[:kept]
        for box in boxes[kept + 1 :]:
            shared = 1.0
            for axis in range(2):
                reach = (box[2 + axis] + best[2 + axis]) / 2 - abs(box[axis] - best[axis])
                shared *= max(min(reach, box[2 + axis], best[2 + axis]), 0.0)
            overlap = shared / (box[2] * box[3] + best[2] * best[3] - shared)
            box[4] *= np.exp(-(overlap**2) / SOFT_NMS_SIGMA)
    return boxes[:MOST_PROPOSALS]


def _centre(depth: np.ndarray, box: list[float]) -> np.ndarray | None:
    """The box's size gives a rough range, which picks the head's pixels from what else is there."""
    x, y, width, height, _ = box
    rough_m = FOCAL_PX * HEAD_BOX_M / math.sqrt(width * height) - SURFACE_TO_CENTRE_M
    top, bottom = (max(round(y + side * 0.3 * height), 0) for side in (-1, 1))
    left, right = (max(round(x + side * 0.3 * width), 0) for side in (-1, 1))
    inside = depth[top:bottom, left:right]
    plausible = np.sort(inside[(inside > 0.65 * rough_m) & (inside < 1.45 * rough_m)])
    if not plausible.size:
        return None
    ray = np.array([x - depth.shape[1] / 2, y - depth.shape[0] / 2, FOCAL_PX]) / FOCAL_PX
    return ray * (plausible[len(plausible) // 2] + SURFACE_TO_CENTRE_M / math.hypot(*ray))
