"""The training loop, which resumes from its checkpoint."""

from bisect import bisect
from collections.abc import Callable
from itertools import accumulate
from pathlib import Path
from typing import Any, Protocol

import numpy as np
import torch
from torch import Tensor, nn
from tqdm import tqdm

from headpose_ros.training.examples import Example
from headpose_ros.training.optimiser import optimisers

CHECKPOINT_STEPS = 250
DEVICE = torch.device("cuda" if torch.cuda.is_available() else "cpu")

Loss = Callable[[Any, dict[str, Tensor]], dict[str, Tensor]]
Draw = Callable[[np.random.Generator], Example]


class Samples(Protocol):
    def __len__(self) -> int: ...
    def __getitem__(self, index: int) -> np.void: ...


def drawing(samples: Samples, example: Callable[[np.void, np.random.Generator], Example]) -> Draw:
    return lambda rng: example(samples[int(rng.integers(len(samples)))], rng)


def favouring(
    samples: Samples,
    example: Callable[[np.void, np.random.Generator], Example],
    chance: Callable[[np.void], float],
) -> Draw:
    """Like `drawing`, but a drawn sample is taken only by its own chance."""

    def draw(rng: np.random.Generator) -> Example:
        while True:
            sample = samples[int(rng.integers(len(samples)))]
            if rng.random() < chance(sample):
                return example(sample, rng)

    return draw


def mixing(*parts: tuple[float, Draw]) -> Draw:
    """Draws from each part by its share."""
    bounds = list(accumulate(share for share, _ in parts))
    return lambda rng: parts[bisect(bounds, rng.random() * bounds[-1])][1](rng)


def fit(
    network: nn.Module,
    loss: Loss,
    draw: Draw,
    steps: int,
    batch_size: int,
    seed: int,
    checkpoint: Path | None = None,
    rate: float = 0.004,
    until: int | None = None,
) -> None:
    """Each step's batch depends on the seed and the step alone, so resuming changes nothing.

    `until` stops early, at a checkpoint from which another call may go on with other examples.
    """
    until = until or steps
    network.to(DEVICE, memory_format=torch.channels_last).train()  # type: ignore[call-overload]
    steppers = optimisers(network, rate)
    parts: list[Any] = [network, *steppers]
    done = 0
    if checkpoint and checkpoint.exists():
        done, *states = torch.load(checkpoint, DEVICE)
        for part, state in zip(parts, states, strict=True):
            part.load_state_dict(state)

    name, figures = type(network).__name__, dict[str, float]()
    progress = tqdm(range(done, until), name, steps, initial=done, mininterval=2)
    for step in progress:
        batch = _batch(draw, batch_size, np.random.default_rng([seed, step]))
        results = loss(network(batch["channels"]), batch)
        network.zero_grad()
        results["loss"].backward()
        nn.utils.clip_grad_norm_(network.parameters(), 5.0)
        for stepper in steppers:
            warming, cooling = (step + 1) / 50, (1 - step / steps) / 0.75
            stepper.param_groups[0]["lr"] = rate * min(warming, 1, cooling)
            stepper.step()
        for key, value in results.items():
            figures[key] = 0.98 * figures.get(key, value.item()) + 0.02 * value.item()
        progress.set_postfix(figures, refresh=False)
        if checkpoint and ((step + 1) % CHECKPOINT_STEPS == 0 or step + 1 == until):
            partial = checkpoint.with_suffix(".partial")
            torch.save([step + 1, *(part.state_dict() for part in parts)], partial)
            partial.replace(checkpoint)
    network.eval()


@torch.no_grad()
def validate(network: nn.Module, loss: Loss, draw: Draw, count: int = 4096) -> dict[str, float]:
    """The loss's figures on examples that are the same for every network."""
    batch = _batch(draw, count, np.random.default_rng(0))
    network.to(DEVICE).eval()
    pieces = [network(channels) for channels in batch["channels"].split(128)]
    outputs = tuple(torch.cat(output) for output in zip(*pieces, strict=True))
    return {key: round(value.item(), 4) for key, value in loss(outputs, batch).items()}


def _batch(draw: Draw, size: int, rng: np.random.Generator) -> dict[str, Tensor]:
    examples = [draw(rng) for _ in range(size)]
    batch = {
        key: torch.from_numpy(np.array([one[key] for one in examples], np.float32)).to(DEVICE)
        for key in examples[0]
    }
    batch["channels"] = batch["channels"].contiguous(memory_format=torch.channels_last)
    return batch
