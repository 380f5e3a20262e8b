"""Muon (Jordan et al. 2024) for the hidden weight matrices, and AdamW for all else."""

from collections.abc import Iterable

import torch
from torch import Tensor, nn


class Muon(torch.optim.Optimizer):
    """PyTorch's own takes no convolutions, and works in bfloat16, which most CPUs emulate."""

    def __init__(self, weights: Iterable[Tensor], lr: float) -> None:
        super().__init__(weights, {"lr": lr})

    @torch.no_grad()
    def step(self) -> None:  # type: ignore[override]
        for group in self.param_groups:
            for weight in group["params"]:
                if weight.grad is None:
                    continue
                gradient = weight.grad.flatten(1)
                momentum = self.state[weight].setdefault("momentum", torch.zeros_like(gradient))
                momentum.lerp_(gradient, 0.07)
                update = _orthogonalised(gradient.lerp(momentum, 0.93))
                # Sized like AdamW's steps, so that both share one learning rate.
                step = group["lr"] * 0.2 * max(update.shape) ** 0.5
                weight.mul_(1 - 0.05 * group["lr"]).sub_(update.view(weight.shape), alpha=step)


def _orthogonalised(matrix: Tensor) -> Tensor:
    """By Newton-Schulz steps."""
    x = matrix / (matrix.norm() + 1e-9)
    for _ in range(4):
        gram = x @ x.T
        x = torch.addmm(x, -4.775 * gram + 2.0315 * gram @ gram, x, beta=3.4445)
    return x


def optimisers(network: nn.Module, rate: float) -> list[torch.optim.Optimizer]:
    weights = list(network.parameters())
    hidden = {id(w) for w in weights if w.ndim > 1 and w.numel() >= 1000 and w[0].numel() >= 64}
    hidden -= {id(w) for w in weights if len(w) == 1}
    return [
        Muon([w for w in weights if id(w) in hidden], rate),
        torch.optim.AdamW([w for w in weights if id(w) not in hidden], rate, weight_decay=0),
    ]
