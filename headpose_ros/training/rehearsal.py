"""Teaches a trained pose network new kinds of depth, without its forgetting the old ones.

Part of each batch is of the old kinds, and there the network is held to its own earlier answers.
Their truth would not do: the few patches that a CPU can render would be learned by heart.
"""

import copy

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, smooth_l1_loss

from headpose_ros.tracking.depth import regression as layout
from headpose_ros.tracking.shape.head_model import KEYPOINT_COUNT
from headpose_ros.training.device import DEVICE, Batch, run
from headpose_ros.training.draws import Draw
from headpose_ros.training.pose_network import (
    CALIBRATION_WEIGHT,
    DISTANCE_WEIGHT,
    PRESENCE_WEIGHT,
    ROTATION_WEIGHT,
    PoseNetwork,
    pose_loss,
    precision_weights,
    rotation_of,
    vote_shares,
)

REHEARSED_SHARE = 0.2  # of each batch
SLACK = 0.5  # of the teacher's expected error, within which straying from it costs little


def rehearsing(network: PoseNetwork, new: Draw, old: Draw) -> Draw:
    """New examples with their truth, then old ones with what the network now makes of them."""
    teacher = copy.deepcopy(network).to(DEVICE, memory_format=torch.channels_last).eval()  # type: ignore[call-overload]

    def draw(size: int, done: float) -> Batch:
        rehearsed = max(round(REHEARSED_SHARE * size), 1)
        batch, channels = new(size - rehearsed, done), old(rehearsed, done)["channels"]
        with torch.no_grad():
            batch["taught_summary"], batch["taught_votes"] = run(teacher, channels)
        batch["channels"] = torch.cat([batch["channels"], channels])
        return batch

    return draw


def rehearsal_loss(outputs: tuple[Tensor, ...], truth: Batch) -> dict[str, Tensor]:
    (summary, votes), new = outputs, len(truth["present"])
    figures = pose_loss((summary[:new], votes[:new]), truth)
    strayed = _straying(summary[new:], votes[new:], truth["taught_summary"], truth["taught_votes"])
    return figures | {"loss": figures["loss"] + strayed, "strayed": strayed}


def _straying(summary: Tensor, votes: Tensor, taught: Tensor, taught_votes: Tensor) -> Tensor:
    """About what `pose_loss` would rise by, if the truth lay round the teacher's answers."""
    logit, taught_logit = summary[:, layout.PRESENCE], taught[:, layout.PRESENCE]
    presence = PRESENCE_WEIGHT * _divergence(logit, taught_logit)
    presence += 0.02 * smooth_l1_loss(logit, taught_logit)  # the tracker reads large logits too
    is_head = taught_logit > 0
    if not is_head.any():
        return presence
    summary, votes, taught, taught_votes = (
        output[is_head] for output in (summary, votes, taught, taught_votes)
    )

    log_spread = taught[:, layout.SPREAD :]
    slack = SLACK * log_spread.exp() * summary.new_tensor(layout.SPREAD_UNITS)
    slack_m, slack_rad = slack[:, :3].norm(dim=1), slack[:, 3:].norm(dim=1)
    change = summary - taught
    chord = (rotation_of(summary) - rotation_of(taught)).square().sum((1, 2)) / 2
    axes = change[:, layout.FORWARD : layout.UPWARD + 3].square().sum(1)
    offset = (change[:, layout.OFFSET : layout.OFFSET + 3] * layout.OFFSET_UNIT_M).square().sum(1)

    (x, y, sure), (taught_x, taught_y, taught_sure) = (
        grid.reshape(len(grid), 3, KEYPOINT_COUNT, -1).unbind(1) for grid in (votes, taught_votes)
    )
    moved = ((x - taught_x).square() + (y - taught_y).square()) * layout.VOTE_UNIT_M**2
    vote_m = (vote_shares(taught_sure) * _beyond(moved, slack_m[:, None, None])).sum(2).mean(1)

    pose = ROTATION_WEIGHT * _beyond(chord, slack_rad) + _beyond(axes, slack_rad)
    pose += DISTANCE_WEIGHT * (_beyond(offset, slack_m) + vote_m)
    calibration = CALIBRATION_WEIGHT * change[:, layout.SPREAD :].square().mean()
    confidence = _divergence(sure, taught_sure)
    return (precision_weights(log_spread) * pose).mean() + presence + calibration + confidence


def _beyond(squared: Tensor, slack: Tensor) -> Tensor:
    """Like the square of a distance that is within the slack, and like the distance beyond it."""
    return (squared + slack.square()).sqrt() - slack


def _divergence(logit: Tensor, taught: Tensor) -> Tensor:
    odds = taught.sigmoid()
    return binary_cross_entropy_with_logits(logit, odds) - binary_cross_entropy_with_logits(
        taught, odds
    )
