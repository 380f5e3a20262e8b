"""The training loop, which resumes from its checkpoint."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn
from tqdm import tqdm

from headpose_ros.training.device import DEVICE, Batch, run
from headpose_ros.training.draws import Draw
from headpose_ros.training.optimiser import optimisers

CHECKPOINT_STEPS = 250
REPORT_STEPS = 25  # reading a figure makes a GPU wait

Loss = Callable[[tuple[Tensor, ...], Batch], dict[str, Tensor]]


def fit(
    network: nn.Module,
    loss: Loss,
    draw: Draw,
    steps: int,
    batch_size: int,
    seed: int,
    checkpoint: Path | None = None,
    rate: float = 0.004,
) -> None:
    """Each step's batch depends on the seed and the step alone, so resuming changes nothing."""
    torch.backends.cudnn.benchmark = True
    network.to(DEVICE, memory_format=torch.channels_last).train()  # type: ignore[call-overload]
    steppers = optimisers(network, rate)
    parts: list[Any] = [network, *steppers]
    done = 0
    if checkpoint and checkpoint.exists():
        done, *states = torch.load(checkpoint, DEVICE)
        for part, state in zip(parts, states, strict=True):
            part.load_state_dict(state)

    progress = tqdm(range(done, steps), type(network).__name__, steps, initial=done, mininterval=2)
    for step in progress:
        torch.manual_seed(seed * 1_000_003 + step)
        batch = draw(batch_size, step / steps)
        results = loss(run(network, batch["channels"]), batch)
        network.zero_grad()
        results["loss"].backward()
        nn.utils.clip_grad_norm_(network.parameters(), 5.0)
        for stepper in steppers:
            warming, cooling = (step + 1) / 50, (1 - step / steps) / 0.75
            stepper.param_groups[0]["lr"] = rate * min(warming, 1, cooling)
            stepper.step()
        if step % REPORT_STEPS == 0:
            progress.set_postfix({key: value.item() for key, value in results.items()}, False)
        if checkpoint and ((step + 1) % CHECKPOINT_STEPS == 0 or step + 1 == steps):
            partial = checkpoint.with_suffix(".partial")
            torch.save([step + 1, *(part.state_dict() for part in parts)], partial)
            partial.replace(checkpoint)
    network.eval()


@torch.no_grad()
def validate(network: nn.Module, loss: Loss, draw: Draw, count: int = 4096) -> dict[str, float]:
    """The loss's figures on examples that are the same for every network."""
    torch.manual_seed(0)
    batch = draw(count, 1.0)
    network.to(DEVICE).eval()
    pieces = [network(channels) for channels in batch["channels"].split(128)]
    outputs = tuple(torch.cat(output) for output in zip(*pieces, strict=True))
    return {key: round(value.item(), 4) for key, value in loss(outputs, batch).items()}
