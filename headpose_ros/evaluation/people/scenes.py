"""Simulated people who glance, nod and shake their heads, filmed by the default D435."""

import pickle
import zlib
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from headpose_ros.evaluation.accuracy.scenes import Take
from headpose_ros.recordings.frame import Frame
from headpose_ros.simulation.acting import Motion, backdrop, facing_camera, staged, swaying
from headpose_ros.simulation.filming import COLOUR_CAMERA, Clip

# A driver's zones, as their yaw and pitch limits in radians.
ZONES = {
    "road": ((-0.35, 0.35), (-0.3, 0.4)),
    "left_mirror": ((0.55, 1.1), (-0.25, 0.3)),
    "right_mirror": ((-1.1, -0.55), (-0.25, 0.3)),
    "console": ((-0.7, -0.1), (0.42, 0.75)),
}
_ELSEWHERE = ((0.3, 0.8), (0.45, 0.7))
_AIM_INSIDE_RAD = np.radians(5)  # no glance is aimed nearer than this to its zone's edge
STRAIGHT_AHEAD_S = 1.0  # at the start, to be centred on
_GLANCING_S = 30.0
_PAUSE_S = 1.0


class Gesture(NamedTuple):
    kind: str
    start_s: float
    end_s: float
    size_rad: float  # from one extreme to the other
    rate_hz: float


def _fidgeting(take: Take) -> Motion:
    return swaying(np.radians([1, 1, 3]), [2.3, 1.7, 3.4], take.rng.uniform(0, 2 * np.pi, 3))


def glances(take: Take) -> Clip:
    """From zone to zone, staying in each for 0.3 to 1.2 s or, one time in four, for 2 to 3 s."""
    rng, boxes = take.rng, [*ZONES.values(), _ELSEWHERE]
    times, aims, box = [0.0, STRAIGHT_AHEAD_S], [np.zeros(3), np.zeros(3)], 0
    while times[-1] < _GLANCING_S:
        box = int(rng.integers(1, len(boxes))) if box == 0 or rng.random() < 0.25 else 0
        low, high = np.transpose(boxes[box])
        aim = np.append(rng.uniform(low + _AIM_INSIDE_RAD, high - _AIM_INSIDE_RAD), 0)
        arrival_s = times[-1] + 0.2 + 0.25 * float(np.linalg.norm(aim - aims[-1]))
        stay_s = rng.uniform(2, 3) if rng.random() < 0.25 else rng.uniform(0.3, 1.2)
        times += [arrival_s, arrival_s + stay_s]
        aims += [aim, aim]
    fidgeting = _fidgeting(take)

    def angles(seconds: float) -> np.ndarray:
        step, share = divmod(float(np.interp(seconds, times, range(len(times)))), 1)
        eased = share**3 * (10 - 15 * share + 6 * share**2)  # minimum jerk, as people move
        before, after = aims[int(step) : int(step) + 2]
        return before + eased * (after - before) + np.asarray(fidgeting(seconds))

    return take.seated(take.actor(angles), 0.7, _GLANCING_S)


def gestures_of(identity: int) -> list[Gesture]:
    """Three nods and three shakes, each of two or three cycles of 10-30° at 1-3 Hz."""
    rng, made = np.random.default_rng([identity, 14]), list[Gesture]()
    for kind in rng.permutation(3 * ["nod", "shake"]).tolist():
        start_s = (made[-1].end_s if made else 0) + _PAUSE_S
        size_rad, rate_hz = np.radians(rng.uniform(10, 30)), rng.uniform(1, 3)
        end_s = start_s + float(rng.integers(2, 4)) / rate_hz
        made.append(Gesture(kind, start_s, end_s, size_rad, rate_hz))
    return made


def gestures(take: Take) -> Clip:
    """A nod goes down from rest and back. A shake goes to both sides of it."""
    script, fidgeting = gestures_of(take.identity), _fidgeting(take)
    rest = np.radians([take.rng.uniform(-20, 20), take.rng.uniform(-10, 10), 0])

    def angles(seconds: float) -> np.ndarray:
        turn = rest + np.asarray(fidgeting(seconds))
        for kind, start_s, end_s, size_rad, rate_hz in script:
            if start_s < seconds < end_s:
                phase = 2 * np.pi * rate_hz * (seconds - start_s)
                wave = [0, 1 - np.cos(phase), 0] if kind == "nod" else [np.sin(phase), 0, 0]
                turn += size_rad / 2 * np.array(wave)
        return turn

    return take.seated(take.actor(angles), 0.7, script[-1].end_s + _PAUSE_S)


def far_off(take: Take) -> Clip:
    """Standing 2.5 to 3 m from a camera 0.5 to 1.2 m high, and looking round."""
    neck_m, camera_m = take.rng.uniform(1.4, 1.7), take.rng.uniform(0.5, 1.2)
    distance_m = take.rng.uniform(2.5, 3.0)
    camera = facing_camera(distance_m, 0, -np.arcsin((neck_m + 0.07 - camera_m) / distance_m))
    return take.clip(partial(staged, [take.actor()], backdrop(1.5, neck_m), camera), 4.0)


SCENES = {"glances": glances, "gestures": gestures, "far off": far_off}


def film(scene: str, take: Take, cache: Path | None) -> Iterator[Frame]:
    """The frames, one at a time. Rendering takes far longer than tracking, hence the cache."""
    frames = (replace(frame, camera_pose=None) for frame in SCENES[scene](take))
    if cache is None:
        yield from frames
        return
    path = cache / f"{scene}-{take.identity}.frames"
    blank = np.zeros((COLOUR_CAMERA.height, COLOUR_CAMERA.width), np.uint16)
    if not path.exists():
        cache.mkdir(parents=True, exist_ok=True)
        stored, before = [], blank
        for frame in frames:
            stored.append((zlib.compress(frame.depth - before, 1), frame.stamp_ns, frame.truth))
            before = frame.depth
        path.with_suffix(".partial").write_bytes(pickle.dumps(stored))
        path.with_suffix(".partial").rename(path)
    depth = blank
    for change, stamp_ns, truth in pickle.loads(path.read_bytes()):
        depth = depth + np.frombuffer(zlib.decompress(change), np.uint16).reshape(depth.shape)
        yield Frame(depth, stamp_ns, COLOUR_CAMERA, truth=truth)
