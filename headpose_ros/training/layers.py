"""The building blocks that both networks share."""

import torch
from torch import Tensor, nn
from torch.nn.utils.fusion import fuse_conv_bn_eval


class Conv(nn.Module):
    """Convolution, batch normalisation and ReLU; with a shortcut where the shapes allow one."""

    def __init__(
        self, inputs: int, outputs: int, stride: int = 1, size: int = 3, dilation: int = 1
    ):
        super().__init__()
        padding = dilation * (size - 1) // 2
        self.conv = nn.Conv2d(inputs, outputs, size, stride, padding, dilation, bias=False)
        self.norm: nn.Module = nn.BatchNorm2d(outputs)
        self.shortcut = inputs == outputs and stride == 1

    def forward(self, x: Tensor) -> Tensor:
        y = self.norm(self.conv(x))
        return torch.relu_(y + x if self.shortcut else y)

    def fold(self) -> None:
        if isinstance(self.norm, nn.BatchNorm2d):
            self.conv, self.norm = fuse_conv_bn_eval(self.conv, self.norm), nn.Identity()


class SqueezeExcitation(nn.Module):
    """SE channel attention (Hu et al. 2018)."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.squeeze = nn.Conv2d(channels, channels // 4, 1)
        self.excite = nn.Conv2d(channels // 4, channels, 1)

    def forward(self, x: Tensor) -> Tensor:
        pooled = nn.functional.adaptive_avg_pool2d(x, 1)
        return x * torch.sigmoid(self.excite(torch.relu(self.squeeze(pooled))))


class EfficientChannelAttention(nn.Module):
    """ECA channel attention (Wang et al. 2020)."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.neighbours = nn.Conv1d(1, 1, 3, padding=1)
        self.channels = channels

    def forward(self, x: Tensor) -> Tensor:
        pooled = nn.functional.adaptive_avg_pool2d(x, 1).reshape(-1, 1, self.channels)
        return x * torch.sigmoid(self.neighbours(pooled)).reshape(-1, self.channels, 1, 1)


ATTENTION = {"none": nn.Identity, "se": SqueezeExcitation, "eca": EfficientChannelAttention}
