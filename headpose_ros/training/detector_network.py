"""The detector network and its loss. `tracking.detector` decodes the outputs."""

import math

import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, interpolate

from headpose_ros.tracking.depth.detector import CHANNELS, STRIDES_PX
from headpose_ros.training.layers import Conv
from headpose_ros.training.samples import FRAME_SHAPE


class DetectorNetwork(nn.Module):
    """A feature pyramid: each level finds heads of its own size, with context from above."""

    input_shape = (CHANNELS, *FRAME_SHAPE)
    output_names = tuple(f"stride{stride}" for stride in STRIDES_PX)

    def __init__(self) -> None:
        super().__init__()
        widths = (16, 32, 48)
        self.down = nn.ModuleList(
            [
                nn.Sequential(Conv(CHANNELS, 8, 2, size=4), Conv(8, 16, 2), Conv(16, 16)),
                nn.Sequential(Conv(16, 32, 2), Conv(32, 32)),
                nn.Sequential(Conv(32, 48, 2), Conv(48, 48), Conv(48, 48, dilation=2)),
            ]
        )
        self.narrow = nn.ModuleList([nn.Conv2d(32, 16, 1), nn.Conv2d(48, 32, 1)])
        self.mix = nn.ModuleList([Conv(16, 16), Conv(32, 32)])
        heads = [nn.Conv2d(width, 5, 1) for width in widths]
        for head in heads:
            head.load_state_dict({"weight": head.weight * 0.1, "bias": -4 * torch.eye(5)[0]})
        self.heads = nn.ModuleList(heads)

    def forward(self, channels: Tensor) -> tuple[Tensor, ...]:
        levels = []
        for stage in self.down:
            channels = stage(channels)
            levels.append(channels)
        for level in (1, 0):
            above = interpolate(self.narrow[level](levels[level + 1]), scale_factor=2.0)
            levels[level] = self.mix[level](levels[level] + above)
        return tuple(head(level) for head, level in zip(self.heads, levels, strict=True))


def detector_loss(outputs: tuple[Tensor, ...], truth: dict[str, Tensor]) -> dict[str, Tensor]:
    """Focal loss on the scores, and CIoU loss on the boxes of the four cells round each head."""
    raw = torch.cat([output.flatten(2) for output in outputs], 2).transpose(1, 2)
    cells, stride = _cells(outputs)
    boxes, shown = truth["boxes"], truth["shown"][:, None]

    gap = (cells[None, :, None] - boxes[:, None, :, :2]).abs().amax(3)  # batch, cell, head
    size = boxes[:, None, :, 2:].prod(3).sqrt()
    big_enough = (size > 1.8 * stride) | (stride == STRIDES_PX[0])
    small_enough = (size < 4.8 * stride) | (stride == STRIDES_PX[-1])
    owns = (gap < stride) & big_enough & small_enough & (shown > 0.3)
    positive = owns.any(2)
    # Neither right nor wrong: other cells on a head, and heads that barely show.
    excused = ((gap < 0.3 * size) & (shown > 0.08)).any(2) & ~positive

    logit, count = raw[..., 0], positive.sum().clamp(min=1)
    entropy = binary_cross_entropy_with_logits(logit, positive.float(), reduction="none")
    focal = (entropy * (logit.sigmoid() - positive.float()) ** 2 * ~excused).sum() / count

    frame, cell = positive.nonzero(as_tuple=True)
    target = boxes[frame, (gap + 1e6 * ~owns).argmin(2)[frame, cell]]
    offset, log_size = raw[frame, cell, 1:].split(2, dim=1)
    found = torch.cat([cells[cell] + offset * stride[cell], 3 * log_size.exp() * stride[cell]], 1)
    box = (1 - complete_iou(found, target)).sum() / count
    return {"loss": focal + box, "focal": focal, "ciou": 1 - box}


def _cells(outputs: tuple[Tensor, ...]) -> tuple[Tensor, Tensor]:
    """The middle and the stride of every cell of every level, in pixels."""
    middles, strides = [], []
    for output, stride in zip(outputs, STRIDES_PX, strict=True):
        grid = torch.cartesian_prod(*(torch.arange(side) + 0.5 for side in output.shape[2:]))
        middles.append(grid.flip(1) * stride)
        strides.append(torch.full((len(grid), 1), stride))
    return torch.cat(middles).to(outputs[0]), torch.cat(strides).to(outputs[0])


def complete_iou(a: Tensor, b: Tensor) -> Tensor:
    """CIoU (Zheng et al. 2020) of boxes given as centre x, y, width and height."""
    gap, mean_size = (a[:, :2] - b[:, :2]).abs(), (a[:, 2:] + b[:, 2:]) / 2
    shared = torch.minimum(mean_size - gap, torch.minimum(a[:, 2:], b[:, 2:])).clamp(min=0).prod(1)
    iou = shared / (a[:, 2:].prod(1) + b[:, 2:].prod(1) - shared)
    hull = torch.maximum(mean_size + gap, torch.maximum(a[:, 2:], b[:, 2:]))
    aspect = (2 / math.pi * (torch.atan2(a[:, 2], a[:, 3]) - torch.atan2(b[:, 2], b[:, 3]))) ** 2
    trade = (aspect / (1 - iou + aspect + 1e-6)).detach()
    return iou - gap.square().sum(1) / hull.square().sum(1) - trade * aspect
