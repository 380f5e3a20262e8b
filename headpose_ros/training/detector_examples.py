"""Turns stored frames into the detector's input and truth, differently each time."""

import torch
from torch import Tensor

from headpose_ros.tracking.depth.detector import FOCAL_PX
from headpose_ros.tracking.shape.head_model import HALF_SIZE_M
from headpose_ros.training import inputs
from headpose_ros.training.device import Batch, chance, constant, exponential, normal, uniform
from headpose_ros.training.samples import FRAME_SHAPE

HALF_SIZE, HALF_FRAME_PX = constant(HALF_SIZE_M), constant(FRAME_SHAPE[::-1]) / 2


def detector_examples(frames: Batch) -> Batch:
    """Mirrored, scaled, cut by an edge, and at times without their background."""
    count = len(frames["shown"])
    scale = normal(1, 0.03, count, 1, 1)
    depth, centres = frames["depth_mm"] * (0.001 * scale), frames["centres"] * scale
    depth[::2] = depth[::2].flip(2)
    centres[::2, :, 0] *= -1
    focal = FOCAL_PX / centres[..., 2:].clamp(min=0.1)
    middles = centres[..., :2] * focal
    sizes = 2 * (frames["rotations"][:, :, :2] * HALF_SIZE).norm(dim=3) * focal

    farthest_m = centres[:, :1, 2].clamp(min=0.5) + uniform(0.2, 1.5, count, 1)
    farthest_m = farthest_m.where(chance(0.2, count, 1), torch.inf)
    low, high = _edges(middles[:, 0], sizes[:, 0])
    rows, columns = (inputs.places(side, depth) for side in FRAME_SHAPE)
    depth *= depth < farthest_m[..., None]
    depth *= ((columns > low[..., :1]) & (columns < high[..., :1])) & (
        (rows[:, None] > low[..., 1:]) & (rows[:, None] < high[..., 1:])
    )

    core = 0.35 * sizes + 1e-6  # about the part of which "shown" tells
    kept = (torch.minimum(middles + core, high) - torch.maximum(middles - core, low)).clamp(min=0)
    whole = torch.minimum(middles + core, HALF_FRAME_PX) - (middles - core).maximum(-HALF_FRAME_PX)
    shown = frames["shown"] * (kept / whole.clamp(min=1e-3)).prod(2)
    return {
        "channels": inputs.describe(depth),
        "boxes": torch.cat([middles + HALF_FRAME_PX, sizes], 2),
        "shown": shown * (centres[..., 2] < farthest_m + 0.04),
    }


def _edges(middle: Tensor, size: Tensor) -> tuple[Tensor, Tensor]:
    """Where each real image begins and ends, as x and y from the frame's middle."""
    count = len(middle)
    low, high = HALF_FRAME_PX - exponential(14, 2, count, 2) * chance(0.25, 2, count, 2)
    under_chin = middle[:, 1] + size[:, 1] * uniform(0.4, 1, count)
    high[:, 1] = high[:, 1].minimum(under_chin.where(chance(0.08, count), torch.inf))
    return -low[:, None], high[:, None]
