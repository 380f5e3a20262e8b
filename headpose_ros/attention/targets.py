"""What a person may face, and how likely a head with its uncertainty is to face it."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from headpose_ros.settings import Settings
from headpose_ros.tracking.angles import Angles
from headpose_ros.tracking.head import Head

_STRIPS = 9  # a target is integrated in so many
_NEGLIGIBLE_SIGMAS = 4.0
_LEAST_VARIANCE = 1e-10  # a caller's covariance may be all zeros


class Odds(NamedTuple):
    """A vague head is unlikely to face any one target, yet not clear of it. Hence two numbers."""

    probability: float  # that the face points at the target
    clearance: float  # standard deviations by which it points past the target's edge


NO_IDEA = Odds(0.0, 0.0)


class _Spread(NamedTuple):
    """The variances of a two-dimensional Gaussian error, and their covariance."""

    along: float
    across: float
    both: float


class Aim:
    """Where a face points. Its error is along the head's own y and z axes, in radians."""

    def __init__(self, head: Head) -> None:
        self.head = head
        turns = (head.rotation.T @ head.covariance[3:, 3:] @ head.rotation).tolist()
        # A turn about z moves the aim along y, and one about y moves it along -z.
        self.variance_y = max(turns[2][2], _LEAST_VARIANCE)
        self.variance_z = max(turns[1][1], _LEAST_VARIANCE)
        self.covariance_yz = -turns[1][2]
        self._position_variance = sum(head.covariance.diagonal().tolist()[:3]) / 3

    @property
    def sigma_rad(self) -> float:
        return math.sqrt(max(self.variance_y, self.variance_z))

    def odds_of_disc(self, centre: np.ndarray, radius_rad: float = 0, radius_m: float = 0) -> Odds:
        """That the face points at this disc, whose size is an angle or else that of a ball."""
        x, y, z = ((centre - self.head.position) @ self.head.rotation).tolist()
        distance_m, aside_m = max(math.hypot(x, y, z), 1e-6), math.hypot(y, z)
        radius = radius_rad or math.asin(min(radius_m / distance_m, 1))
        offset = math.atan2(aside_m, x)
        cosine, sine = (y / aside_m, z / aside_m) if aside_m else (1.0, 0.0)

        # The error, along the way to the centre and across it. The position's blurs the bearing.
        yy, zz, yz = self.variance_y, self.variance_z, self.covariance_yz
        blur = self._position_variance / distance_m**2
        along = cosine**2 * yy + 2 * cosine * sine * yz + sine**2 * zz + blur
        across = yy + zz + 2 * blur - along
        both = cosine * sine * (zz - yy) + (cosine**2 - sine**2) * yz
        clearance = _sigmas_outside((offset - radius, offset + radius), along)
        if clearance > _NEGLIGIBLE_SIGMAS:
            return Odds(0.0, clearance)

        def chord_at(aside: float) -> tuple[float, float]:
            half = math.sqrt(radius**2 - aside**2)
            return offset - half, offset + half

        error = _Spread(along, across, both)
        return Odds(_probability(error, (-radius, radius), chord_at), clearance)


@dataclass(frozen=True)
class Zone:
    """Directions within these angles from straight ahead."""

    yaw: Sequence[float] = (-math.inf, math.inf)
    pitch: Sequence[float] = (-math.inf, math.inf)

    def odds(self, aim: Aim, angles: Angles) -> Odds:
        yaw, middle = angles.yaw, sum(self.yaw) / 2
        if math.isfinite(middle):  # the nearer way round
            yaw = middle + math.remainder(yaw - middle, math.tau)
        sideways = [limit - yaw for limit in self.yaw]
        downwards = [limit - angles.pitch for limit in self.pitch]
        level = max(math.cos(angles.pitch), 0.05)  # lines of yaw draw together towards the poles
        error = _Spread(aim.variance_z, aim.variance_y / level**2, -aim.covariance_yz / level)
        clearance = math.hypot(
            _sigmas_outside(sideways, error.across), _sigmas_outside(downwards, error.along)
        )
        if clearance > _NEGLIGIBLE_SIGMAS:
            return Odds(0.0, clearance)
        return Odds(_probability(error, sideways, lambda _: downwards), clearance)


@dataclass(frozen=True)
class Thing:
    """A ball in a TF frame. An empty `frame` is that of the poses."""

    radius: float
    frame: str = ""
    position: Sequence[float] = (0.0, 0.0, 0.0)


def targets_in(settings: Settings) -> dict[str, Zone | Thing]:
    """All but `camera`."""
    return {
        name: Thing(**parts) if "radius" in parts else Zone(**parts)
        for name, parts in settings.described_targets().items()
    }


def _probability(
    error: _Spread, across: Sequence[float], along_at: Callable[[float], Sequence[float]]
) -> float:
    """That the error lies between the limits `across`, and there between the limits `along_at`."""
    across_sigma = math.sqrt(error.across)
    slope = error.both / error.across  # the mean error along, for each radian across
    along_sigma = math.sqrt(max(error.along - slope * error.both, _LEAST_VARIANCE))
    reach = _NEGLIGIBLE_SIGMAS * across_sigma
    start, end = max(across[0], -reach), min(across[1], reach)
    width, total, before = (end - start) / _STRIPS, 0.0, _normal_cdf(start / across_sigma)
    for strip in range(_STRIPS if width > 0 else 0):
        middle = start + (strip + 0.5) * width
        (low, high), mean = along_at(middle), slope * middle
        inside = _normal_cdf((high - mean) / along_sigma) - _normal_cdf((low - mean) / along_sigma)
        up_to = _normal_cdf((middle + width / 2) / across_sigma)
        total, before = total + (up_to - before) * inside, up_to
    return total


def _normal_cdf(sigmas: float) -> float:
    return math.erfc(-sigmas / math.sqrt(2)) / 2


def _sigmas_outside(limits: Sequence[float], variance: float) -> float:
    """How far zero is from lying between these limits."""
    return max(limits[0], -limits[1], 0.0) / math.sqrt(variance)
