"""Decides what each head faces. This is where the face points: we see no eyes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from headpose_ros.attention.targets import NO_IDEA, Aim, Odds, Thing, Zone, targets_in
from headpose_ros.cockpit.centre import Centre
from headpose_ros.geometry.pose import STILL_CAMERA, Pose
from headpose_ros.settings import Settings
from headpose_ros.settings.attention import AWAY, CAMERA, UNKNOWN
from headpose_ros.tracking.angles import FACING, Angles, head_angles
from headpose_ros.tracking.head import Head

# Hysteresis: a verdict takes more to reach than to keep.
FACING_PROBABILITY, STILL_FACING_PROBABILITY = 0.7, 0.4
CLEAR_SIGMAS, STILL_CLEAR_SIGMAS = 1.3, 0.5  # 1.3 leaves a tenth of the error beyond it
VAGUEST_RAD = 0.7  # a Gaussian does not describe a head that may be facing either way

Verdict = bool | None  # None is unknown
Locate = Callable[[str], Pose | None]  # a TF frame's pose in that of the heads; None or ValueError


class Surroundings(NamedTuple):
    """Where things are at one moment, in the frame of the heads."""

    cameras: Sequence[np.ndarray]  # their positions
    ahead: np.ndarray  # the rotation of a head that looks straight ahead, where no centre says
    centre: Centre | None = None
    locate: Locate | None = None

    @classmethod
    def of_camera(
        cls, camera_pose: Pose | None, centre: Centre | None, locate: Locate | None
    ) -> "Surroundings":
        """Without a centre, straight ahead is facing the camera squarely."""
        position, rotation = camera_pose or STILL_CAMERA
        return cls([position], rotation @ FACING, centre, locate)

    @classmethod
    def of_rig(
        cls, cameras: Sequence[np.ndarray], centre: Centre | None, locate: Locate | None
    ) -> "Surroundings":
        """Without a centre, straight ahead is along the fixed frame's x."""
        return cls(cameras, np.eye(3), centre, locate)


@dataclass(frozen=True)
class Facing:
    """What one head faces."""

    target: str  # the first that is faced, with `camera` last; else "away" or "unknown"
    probability: float  # that `target` is true; 0 for "unknown"
    verdicts: dict[str, Verdict]  # for each target: faced, not faced, or None for unknown
    probabilities: dict[str, float]  # that each target is faced
    is_away: Verdict  # from all that `targets` lists or, if that is empty, from the camera


class FacingJudge:
    """Remembers the last frame's verdicts, for the hysteresis."""

    def __init__(self, settings: Settings) -> None:
        self._targets, self._camera_angle = targets_in(settings), settings.camera_angle
        self._names = list(dict.fromkeys([*settings.targets, CAMERA]))
        self._attended = settings.targets or (CAMERA,)
        self._own_frames = {"", settings.fixed_frame}
        self._before: dict[int, dict[str, Verdict]] = {}
        self.fault = ""  # why a target could not be placed, when there last was a head

    def judge(self, heads: Sequence[Head], around: Surroundings) -> list[Facing]:
        self.fault = "" if heads else self.fault
        places = {
            name: self._place_of(name, thing, around.locate)
            for name, thing in self._targets.items()
            if heads and isinstance(thing, Thing)
        }
        facings = [self._facing(head, self._odds(head, around, places)) for head in heads]
        self._before = {head.id: each.verdicts for head, each in zip(heads, facings, strict=True)}
        return facings

    def _place_of(self, name: str, thing: Thing, locate: Locate | None) -> np.ndarray | None:
        if thing.frame in self._own_frames:
            return np.array(thing.position)
        try:
            if frame := locate and locate(thing.frame):
                return frame.rotation @ thing.position + frame.position
            cause = f"there is no TF for its frame {thing.frame!r}"
        except ValueError as error:
            cause = str(error)
        self.fault = f"it is unknown who faces {name}: {cause}"
        return None

    def _odds(
        self, head: Head, around: Surroundings, places: dict[str, np.ndarray | None]
    ) -> dict[str, Odds]:
        aim, odds = Aim(head), dict.fromkeys(self._names, NO_IDEA)
        if not aim.sigma_rad < VAGUEST_RAD:
            return odds
        if cameras := [aim.odds_of_disc(at, self._camera_angle) for at in around.cameras]:
            probabilities, clearances = zip(*cameras, strict=True)
            odds[CAMERA] = Odds(max(probabilities), min(clearances))
        angles = None
        for name, target in self._targets.items():
            if isinstance(target, Zone):
                angles = angles or angles_from_ahead(head, around)
                odds[name] = target.odds(aim, angles)
            elif (place := places[name]) is not None:
                odds[name] = aim.odds_of_disc(place, radius_m=target.radius)
        return odds

    def _facing(self, head: Head, odds: dict[str, Odds]) -> Facing:
        before = self._before.get(head.id, {})
        verdicts = {name: _verdict(each, before.get(name)) for name, each in odds.items()}
        probabilities = {name: each.probability for name, each in odds.items()}
        attended = [verdicts[name] for name in self._attended]
        is_away = False if True in attended else None if None in attended else True
        target = next((name for name, is_faced in verdicts.items() if is_faced), None)
        if target:
            probability = probabilities[target]
        elif is_away:
            target, probability = AWAY, max(1 - sum(probabilities[n] for n in self._attended), 0)
        else:
            target, probability = UNKNOWN, 0.0
        return Facing(target, probability, verdicts, probabilities, is_away)


def angles_from_ahead(head: Head, around: Surroundings) -> Angles:
    if around.centre:
        return around.centre.angles(head.pose)
    return head_angles(head.rotation, around.ahead)


def _verdict(odds: Odds, before: Verdict) -> Verdict:
    if odds.probability >= (STILL_FACING_PROBABILITY if before else FACING_PROBABILITY):
        return True
    if odds.clearance >= (STILL_CLEAR_SIGMAS if before is False else CLEAR_SIGMAS):
        return False
    return None
