"""Draws batches of examples from stored records, which are kept where the training runs."""

import math
from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor

from headpose_ros.training.device import DEVICE, Batch
from headpose_ros.training.rendered_set import RenderedSet

Examples = Callable[[Batch], Batch]
Draw = Callable[[int, float], Batch]  # of the batch's size, and the share of the training done

FIRST_SHARE, ALL_FROM = 0.04, 0.92  # of the records at the start; of the training, when all count


def drawing(records: np.ndarray, examples: Examples) -> Draw:
    rows = _rows(records).to(DEVICE)
    return lambda size, _: examples(_picked(rows, records.dtype, size))


def streaming(rendered: RenderedSet, examples: Examples) -> Draw:
    """Takes in more records as training goes on: by the step, so that timing changes nothing."""
    stored, copied = _rows(rendered.records), 0
    rows = torch.empty_like(stored, device=DEVICE) if stored.device != DEVICE else stored

    def draw(size: int, done: float) -> Batch:
        nonlocal copied
        count = math.ceil(len(rows) * np.interp(done, [0, ALL_FROM], [FIRST_SHARE, 1]))
        if count > copied:
            rendered.wait_for(count)
            rows[copied:count], copied = stored[copied:count], count
        return examples(_picked(rows[:count], rendered.records.dtype, size))

    return draw


def halves(one: Draw, other: Draw) -> Draw:
    def draw(size: int, done: float) -> Batch:
        first, second = one(size // 2, done), other(size - size // 2, done)
        return {name: torch.cat([first[name], second[name]]) for name in first}

    return draw


def _rows(records: np.ndarray) -> Tensor:
    return torch.from_numpy(records.view(np.int32).reshape(len(records), -1))


def _picked(rows: Tensor, record: np.dtype, size: int) -> Batch:
    """Random rows, as a tensor for each field of the record."""
    picked, batch = rows[torch.randint(len(rows), (size,), device=DEVICE)].view(torch.uint8), {}
    for name, (field, start, *_) in (record.fields or {}).items():
        values = picked[:, start : start + field.itemsize].view(getattr(torch, field.base.name))
        batch[name] = values.reshape(size, *field.shape)
    return batch
