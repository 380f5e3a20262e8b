"""The pose network and its loss. `tracking.regression` says what the outputs mean."""

import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, normalize

from headpose_ros.tracking.depth import regression as layout
from headpose_ros.tracking.depth.crop import CHANNELS, INPUT_PX, WINDOW_M
from headpose_ros.tracking.shape.head_model import KEYPOINT_COUNT
from headpose_ros.training.layers import ATTENTION, Conv

# In the loss: of a radian, of a metre, of the presence and of the expected errors.
ROTATION_WEIGHT, DISTANCE_WEIGHT, PRESENCE_WEIGHT, CALIBRATION_WEIGHT = 8, 25, 3, 0.25


class PoseNetwork(nn.Module):
    input_shape = (CHANNELS, INPUT_PX, INPUT_PX)
    output_names = ("summary", "votes")

    def __init__(self, attention: str = "none") -> None:
        super().__init__()
        self.attention = attention
        attend = ATTENTION[attention]
        self.fine = nn.Sequential(
            Conv(CHANNELS, 16, 2, size=4),
            Conv(16, 32, 2),
            Conv(32, 64, 2),
            Conv(64, 64),
            Conv(64, 64),
            attend(64),
        )
        self.coarse = nn.Sequential(Conv(64, 96, 2), Conv(96, 96), attend(96))
        self.whole = nn.Sequential(nn.Flatten(), nn.Linear(96 * 4 * 4, 160), nn.ReLU())
        self.think = nn.Linear(160, 160)
        self.summary = nn.Linear(160, layout.SUMMARY_SIZE)
        self.context = nn.Linear(160, 64)
        self.local = nn.Conv2d(64, 64, 1)
        self.place = nn.Parameter(torch.zeros(1, 64, layout.GRID_CELLS, layout.GRID_CELLS))
        self.votes = nn.Conv2d(64, 3 * KEYPOINT_COUNT, 1)

    def forward(self, channels: Tensor) -> tuple[Tensor, Tensor]:
        fine = self.fine(channels)
        whole = self.whole(self.coarse(fine))
        whole = whole + torch.relu(self.think(whole))
        cells = self.local(fine) + self.place + self.context(whole).reshape(-1, 64, 1, 1)
        return self.summary(whole), self.votes(torch.relu(cells))


def rotation_of(summary: Tensor) -> Tensor:
    """The rotation nearest to both predicted axes, favouring neither."""
    forward = normalize(summary[:, layout.FORWARD : layout.FORWARD + 3])
    upward = normalize(summary[:, layout.UPWARD : layout.UPWARD + 3])
    between, apart = normalize(forward + upward), normalize(forward - upward)
    x, z = (between + apart) * 0.5**0.5, (between - apart) * 0.5**0.5
    return torch.stack([x, torch.linalg.cross(z, x), z], dim=2)


def pose_loss(outputs: tuple[Tensor, ...], truth: dict[str, Tensor]) -> dict[str, Tensor]:
    """The "loss", and other figures to watch."""
    present = truth["present"] > 0
    presence = binary_cross_entropy_with_logits(outputs[0][:, layout.PRESENCE], truth["present"])
    if not present.any():
        return {"loss": presence}
    summary, votes = (output[present] for output in outputs)
    true_rotation = truth["rotation"][present]

    rotation = rotation_of(summary)
    chord = (rotation - true_rotation).flatten(1).norm(dim=1) / 2**0.5
    axes = summary[:, layout.FORWARD : layout.UPWARD + 3]
    stray = (axes - true_rotation[:, :, ::2].transpose(1, 2).flatten(1)).norm(dim=1)
    offset = summary[:, layout.OFFSET : layout.OFFSET + 3] * layout.OFFSET_UNIT_M
    miss_m = offset - truth["offset"][present]
    turn = _rotation_vector(rotation.detach() @ true_rotation.transpose(1, 2))

    log_spread = summary[:, layout.SPREAD :]
    errors = torch.cat([miss_m.detach(), turn], 1).abs() / summary.new_tensor(layout.SPREAD_UNITS)
    calibration = (errors * (-log_spread).exp() + log_spread).mean()

    vote_m, confidence = _vote_losses(votes, truth["keypoints"][present])
    pose = ROTATION_WEIGHT * chord + stray + DISTANCE_WEIGHT * (miss_m.norm(dim=1) + vote_m)
    pose = (precision_weights(log_spread) * pose).mean()
    return {
        "loss": pose + PRESENCE_WEIGHT * presence + CALIBRATION_WEIGHT * calibration + confidence,
        "median_deg": turn.norm(dim=1).median().rad2deg(),
        "mean_deg": turn.norm(dim=1).mean().rad2deg(),
        "centre_mm": 1000 * miss_m.norm(dim=1).median(),
        "vote_mm": 1000 * vote_m.median(),
        "presence": presence,
    }


def precision_weights(log_spread: Tensor) -> Tensor:
    """Hopeless crops must not drown the precision to be had from good ones."""
    weight = (-0.5 * log_spread[:, 3:].detach().mean(1)).exp()
    return weight / weight.mean()


def vote_shares(logit: Tensor) -> Tensor:
    """How much each cell's vote counts. The cells lie along the last axis."""
    return 0.75 * (3 * logit.detach()).softmax(2) + 0.25 / logit.shape[2]


def _vote_losses(votes: Tensor, keypoints: Tensor) -> tuple[Tensor, Tensor]:
    """Each crop's error of the votes that count, and the loss of the confidences."""
    side = layout.GRID_CELLS
    steps = ((torch.arange(side, device=votes.device) + 0.5) / side - 0.5) * WINDOW_M
    x, y, logit = votes.contiguous().view(len(votes), 3, KEYPOINT_COUNT, side, side).unbind(1)
    dx = x * layout.VOTE_UNIT_M + steps - keypoints[..., 0, None, None]
    dy = y * layout.VOTE_UNIT_M + steps[:, None] - keypoints[..., 1, None, None]
    error_m, logit = (dx * dx + dy * dy + 1e-8).sqrt().flatten(2), logit.flatten(2)
    target = (-error_m.detach() / layout.VOTE_FALLOFF_M).exp()
    counted_m = (vote_shares(logit) * error_m).sum(2).mean(1)
    return counted_m, binary_cross_entropy_with_logits(logit, target)


def _rotation_vector(rotation: Tensor) -> Tensor:
    skew = (rotation - rotation.transpose(1, 2))[:, (2, 0, 1), (1, 2, 0)]
    cosine = rotation.diagonal(dim1=1, dim2=2).sum(1) - 1
    return normalize(skew) * torch.atan2(skew.norm(dim=1), cosine)[:, None]
