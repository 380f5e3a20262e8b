"""Where training runs, and the small tensors that are made there."""

import numpy as np
import torch
from numpy.typing import ArrayLike
from torch import Tensor

DEVICE = torch.device("cuda" if torch.cuda.is_available() else "cpu")
# Older processors only emulate bfloat16, which is slow. An older PyTorch cannot tell.
_CPU: dict = getattr(torch.cpu, "get_capabilities", dict)()
HAS_BFLOAT16 = DEVICE.type == "cuda" or bool(_CPU.get("avx512_bf16"))

Batch = dict[str, Tensor]


def run(network: torch.nn.Module, channels: Tensor) -> tuple[Tensor, ...]:
    """The network's outputs, in the layout and the precision that train fastest here."""
    with torch.autocast(DEVICE.type, torch.bfloat16, enabled=HAS_BFLOAT16):
        outputs = network(channels.contiguous(memory_format=torch.channels_last))
    return tuple(output.float() for output in outputs)


def constant(values: ArrayLike) -> Tensor:
    return torch.tensor(np.array(values), dtype=torch.float32, device=DEVICE)


def uniform(low: float, high: float, *shape: int) -> Tensor:
    return torch.empty(shape, device=DEVICE).uniform_(low, high)


def normal(mean: float, sigma: float, *shape: int) -> Tensor:
    return torch.empty(shape, device=DEVICE).normal_(mean, sigma)


def exponential(mean: float, *shape: int) -> Tensor:
    return torch.empty(shape, device=DEVICE).exponential_(1 / mean)


def chance(share: float, *shape: int) -> Tensor:
    return uniform(0, 1, *shape) < share
