"""Errors of estimated poses against true ones."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.spatial.transform import Rotation

from headpose_ros.geometry.pose import Pose
from headpose_ros.tracking.angles import FACING, head_angles
from headpose_ros.tracking.head import Head

# Gives yaw, pitch and roll, in radians, of a head's rotation in the optical frame.
AngleConvention = Callable[[np.ndarray], Sequence[float]]


def biwi_angles(rotation: np.ndarray) -> tuple[float, float, float]:
    """The angles that papers on Biwi score: Rz(roll) Ry(yaw) Rx(pitch), in the optical frame."""
    pitch, yaw, roll = Rotation.from_matrix(rotation @ FACING.T).as_euler("xyz")
    return yaw, pitch, roll


def geodesic_rad(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The angle between rotations, or between two stacks of them."""
    chord = np.linalg.norm(first - second, axis=(-2, -1))
    return 2 * np.arcsin(np.minimum(chord / np.sqrt(8), 1))


@dataclass(frozen=True, eq=False)
class Errors:
    """One row a frame, with NaN where the frame was missed. Means are over the frames found."""

    angles_deg: np.ndarray  # (N, 3): yaw, pitch and roll, estimate less truth, wrapped to ±180°
    geodesic_deg: np.ndarray  # (N,)
    position_mm: np.ndarray  # (N,)

    @property
    def found(self) -> np.ndarray:
        return ~np.isnan(self.geodesic_deg)

    @property
    def misses(self) -> int:
        return int((~self.found).sum())

    @property
    def mae_by_axis_deg(self) -> list[float]:
        return [self._mean(axis) for axis in np.abs(self.angles_deg).T]

    @property
    def mae_deg(self) -> float:
        return self._mean(np.abs(self.angles_deg))

    @property
    def mean_geodesic_deg(self) -> float:
        return self._mean(self.geodesic_deg)

    @property
    def mean_position_mm(self) -> float:
        return self._mean(self.position_mm)

    def share_within(self, limit_deg: float) -> float:
        """The share of all frames, misses included, whose geodesic error is within the limit."""
        return float(np.mean(self.geodesic_deg <= limit_deg))

    def _mean(self, values: np.ndarray) -> float:
        return float(values[self.found].mean()) if self.found.any() else np.nan


def pose_errors(
    estimates: Sequence[Pose | Head | None],
    truths: Sequence[Pose],
    angles: AngleConvention = head_angles,
) -> Errors:
    """Raw errors. For aligned ones, pass the estimates through `align` first."""
    rows = np.full((len(truths), 5), np.nan)
    for row, estimate, truth in zip(rows, estimates, truths, strict=True):
        if estimate is not None:
            turn = np.degrees(np.subtract(angles(estimate.rotation), angles(truth.rotation)))
            row[:3] = (turn + 180) % 360 - 180
            row[3] = np.degrees(geodesic_rad(estimate.rotation, truth.rotation))
            row[4] = 1000 * np.linalg.norm(estimate.position - truth.position)
    return Errors(rows[:, :3], rows[:, 3], rows[:, 4])


def align(estimates: Sequence[Pose | Head | None], truths: Sequence[Pose]) -> list[Pose | None]:
    """The estimates of one sequence, less the one turn and offset of the head frame that fit best.

    Each data set puts the head's origin and its level gaze in a place of its own.
    """
    pairs = [(one, true) for one, true in zip(estimates, truths, strict=True) if one is not None]
    if not pairs:
        return [None] * len(estimates)
    turns = Rotation.from_matrix([one.rotation.T @ true.rotation for one, true in pairs])
    turn = turns.mean().as_matrix()
    offset = np.mean([one.rotation.T @ (true.position - one.position) for one, true in pairs], 0)
    return [
        None if one is None else Pose(one.position + one.rotation @ offset, one.rotation @ turn)
        for one in estimates
    ]


def pooled(parts: Sequence[Errors]) -> Errors:
    """Several sequences as one, in which every frame counts alike."""
    return Errors(
        np.concatenate([part.angles_deg for part in parts]),
        np.concatenate([part.geodesic_deg for part in parts]),
        np.concatenate([part.position_mm for part in parts]),
    )
