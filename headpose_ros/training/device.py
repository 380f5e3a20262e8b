"""Where training runs, and the small tensors that are made there."""

import numpy as np
import torch
from numpy.typing import ArrayLike
from torch import Tensor

DEVICE = torch.device("cuda" if torch.cuda.is_available() else "cpu")

Batch = dict[str, Tensor]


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
