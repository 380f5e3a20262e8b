"""Turns stored patches into the pose network's input and truth, differently each time."""

import math

import torch
from torch import Tensor

from headpose_ros.tracking.depth.crop import CROP_PX, WINDOW_M
from headpose_ros.tracking.shape.head_model import CONTROL_POINTS_M
from headpose_ros.training import inputs
from headpose_ros.training.device import (
    DEVICE,
    Batch,
    chance,
    constant,
    exponential,
    normal,
    uniform,
)

MIRROR_IMAGE, MIRROR_HEAD = constant([-1, 1, 1]), constant([1, -1, 1])
MIRRORED_LANDMARKS = constant([1, 0, 2, 4, 3]).long()
AIM_ERRORS_M = constant([(0.006, 0.006, 0.008), (0.012, 0.012, 0.02), (0.025, 0.025, 0.045)])
DEEPLY_CUT_SIDES = constant([0, 1, 2, 3, 3, 3])  # quarter turns from the right; 3 is the top
CONTROL_POINTS, OPTICAL_AXIS = constant(CONTROL_POINTS_M), constant([0, 0, 1])


def pose_examples(patches: Batch, deep_cuts: bool = False) -> Batch:
    """Mirrored, scaled, rolled, covered or cut by an edge, and cropped a little off centre.

    `deep_cuts` adds heads that have lost up to half of themselves, most often the upper half.
    """
    _mirror_half(patches)
    count = len(patches["present"])
    scale = normal(1, 0.02, count, 1)
    errors_m = AIM_ERRORS_M[torch.randint(len(AIM_ERRORS_M), (count,), device=DEVICE)]
    aim = OPTICAL_AXIS * patches["range_m"][:, None] * scale + normal(0, 1, count, 3) * errors_m
    gone = chance(0.03, count)  # where a head was before it was hidden, or before it left
    away_m = uniform(0.25, 0.6, count) * (1 - 2 * chance(1 / 3, count))
    aim[:, 2] = (aim[:, 2] + gone * away_m).clamp(min=0.1)

    roll, range_m = normal(0, 0.12, count), aim.norm(dim=1)
    view = inputs.look_at(aim, torch.stack([roll.sin(), -roll.cos(), 0 * roll], 1))
    unit_m = 0.001 * scale[:, 0]
    depth = inputs.crop_head(patches["depth_mm"], unit_m, patches["range_m"], view, range_m)
    cut, covered = count // 10, count // 32  # the batch is in random order
    _cut(depth[:cut], torch.randint(4, (cut,), device=DEVICE), 0.02, 0.17)
    if deep_cuts:
        sides = DEEPLY_CUT_SIDES[torch.randint(len(DEEPLY_CUT_SIDES), (cut,), device=DEVICE)]
        _cut(depth[cut : 2 * cut], sides, -0.015, 0.1)
    _cover(depth[count - covered :], range_m[count - covered :])

    rotation, centre = view.mT @ patches["rotation"], (patches["centre"] * scale)[:, None] @ view
    landmarks = patches["landmarks"] * scale[..., None]
    points = torch.cat([landmarks, CONTROL_POINTS.expand(count, -1, -1)], 1) @ rotation.mT + centre
    return {
        "channels": inputs.normalise(depth, range_m),
        "present": (patches["present"] & ~gone).float(),
        "offset": centre[:, 0] - OPTICAL_AXIS * range_m[:, None],
        "rotation": rotation,
        "keypoints": points[..., :2] / points[..., 2:].clamp(min=0.1) * range_m[:, None, None],
    }


def _mirror_half(patches: Batch) -> None:
    half = {name: field[::2] for name, field in patches.items()}
    half["depth_mm"][:] = half["depth_mm"].flip(2)
    half["centre"] *= MIRROR_IMAGE
    half["rotation"] *= MIRROR_IMAGE[:, None] * MIRROR_HEAD
    half["landmarks"][:] = half["landmarks"][:, MIRRORED_LANDMARKS] * MIRROR_HEAD


def _cut(depth: Tensor, sides: Tensor, least_m: float, most_m: float) -> None:
    """Blanks one side of each from so far off its middle, as the edge of the real image would."""
    count = len(depth)
    bearing = sides * (math.pi / 2) + normal(0, 0.1, count)
    depth *= _towards(bearing) < uniform(least_m, most_m, count, 1, 1)


def _cover(depth: Tensor, range_m: Tensor) -> None:
    """Puts a flat thing, with its shadow, over a part of each head."""
    count = len(depth)
    bearing = uniform(0, 2 * math.pi, count)
    across_m = _towards(bearing) - uniform(0.04, 0.11, count, 1, 1)
    along_m = _towards(bearing + math.pi / 2) - normal(0, 0.035, count, 1, 1)
    half_width_m, half_length_m = (
        uniform(0.02, 0.055, count, 1, 1),
        uniform(0.04, 0.13, count, 1, 1),
    )
    thing = (across_m.abs() < half_width_m) & (along_m.abs() < half_length_m)
    thing_m = (range_m - 0.12 - exponential(0.06, count)).clamp(min=0.06)
    shadow = thing.roll(int(torch.randint(-6, 7, ())), 2)
    depth[:] = thing_m[:, None, None].where(thing, depth * ~shadow)


def _towards(bearing: Tensor) -> Tensor:
    """How far each pixel of a crop lies along a bearing from its middle, in metres."""
    places_m = inputs.places(CROP_PX, bearing) * (WINDOW_M / CROP_PX)
    return (
        bearing.cos()[:, None, None] * places_m + bearing.sin()[:, None, None] * places_m[:, None]
    )
