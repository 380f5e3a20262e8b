"""The tracker's crop and its networks' inputs, for a whole batch at once.

The tracker's own kernels are the fastest on a CPU, but cannot keep a GPU fed. A test holds the two
ways equal.
"""

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import avg_pool2d, grid_sample, normalize, pad

from headpose_ros.geometry.virtual_camera import DepthImage, resample
from headpose_ros.tracking.depth import crop, detector
from headpose_ros.training.samples import PATCH_M, patch_camera


def places(count: int, like: Tensor) -> Tensor:
    """The middles of so many pixels, from the middle of them all."""
    return torch.arange(count, device=like.device) - (count - 1) / 2


def look_at(target: Tensor, up: Tensor) -> Tensor:
    ahead = normalize(target)
    right = normalize(torch.linalg.cross(ahead, up))
    return torch.stack([right, torch.linalg.cross(ahead, right), ahead], 2)


def crop_head(
    patches: Tensor, unit_m: Tensor, patch_range_m: Tensor, view: Tensor, range_m: Tensor
) -> Tensor:
    """Each patch as a camera turned by `view` sees it, in the crop's window at `range_m`."""
    if patches.is_cuda:
        return crop_at_once(patches * unit_m[:, None, None], patch_range_m, view, range_m)
    side, crops = crop.CROP_PX, []
    numbers = torch.stack([unit_m, patch_range_m, range_m], 1).tolist()
    for patch, axes, (unit, patch_m, crop_m) in zip(
        patches.numpy().view(np.uint16), view.double().numpy(), numbers, strict=True
    ):
        image = DepthImage.wrap(patch, unit, patch_camera(patch_m).lens)
        crops.append(resample(*image, axes, side * crop_m / crop.WINDOW_M, side, side))
    return torch.from_numpy(np.stack(crops))


def normalise(depth: Tensor, range_m: Tensor) -> Tensor:
    if depth.is_cuda:
        return normalise_at_once(depth, range_m)
    channels = map(crop.normalise, depth.numpy(), range_m.tolist())
    return torch.from_numpy(np.concatenate(list(channels)))


def crop_at_once(patches_m: Tensor, patch_range_m: Tensor, view: Tensor, range_m: Tensor) -> Tensor:
    slopes = places(crop.CROP_PX, view) * (crop.WINDOW_M / crop.CROP_PX) / range_m[:, None]
    right, down, ahead = (axis[:, None, None] for axis in view.unbind(2))
    rays = right * slopes[:, None, :, None] + (down * slopes[:, :, None, None] + ahead)
    stretch = 1 / rays[..., 2]
    grid = rays[..., :2] * (stretch * (2 / PATCH_M * patch_range_m)[:, None, None])[..., None]
    return grid_sample(patches_m[:, None], grid, "nearest", align_corners=False)[:, 0] * stretch


def normalise_at_once(depth: Tensor, range_m: Tensor) -> Tensor:
    nearness = ((range_m + crop.DEPTH_RANGE_M)[:, None, None] - depth) / crop.DEPTH_RANGE_M
    nearness = (nearness.clamp(0, crop.MOST_NEARNESS) * (depth > 0))[:, None]
    mask = avg_pool2d(nearness.sign(), 2)
    nearness = avg_pool2d(nearness, 2) / mask.clamp(min=0.25)
    slopes = [
        _squashed(after - before, crop.HALF_SLOPE) * (before * after).sign()
        for before, after in _neighbours(nearness)
    ]
    return torch.cat([nearness, mask, *(pad(slope, (1, 1, 1, 1)) for slope in slopes)], 1)


def describe(depth: Tensor) -> Tensor:
    here = depth[:, None, 1:-1, 1:-1]
    channels = [(here + detector.NEAR_SOFTENING_M).rsqrt(), torch.ones_like(here)]
    for pair in _neighbours(depth[:, None]):
        before, after = (z.where(z > 0, here + detector.BACKGROUND_GAP_M) for z in pair)
        channels.append(_squashed(after - before, here * detector.HALF_SLOPE))
    return pad(torch.cat(channels, 1).where(here > 0, 0), (1, 1, 1, 1))


def _neighbours(image: Tensor) -> list[tuple[Tensor, Tensor]]:
    """Of every inner pixel: left and right, then above and below."""
    return [
        (image[..., 1:-1, :-2], image[..., 1:-1, 2:]),
        (image[..., :-2, 1:-1], image[..., 2:, 1:-1]),
    ]


def _squashed(rise: Tensor, half: Tensor | float) -> Tensor:
    return 2 * rise / (rise.abs() + half)
