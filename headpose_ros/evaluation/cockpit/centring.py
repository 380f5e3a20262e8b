"""A pure turn before a camera that is off to the side: how much of it shows as pitch and roll."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import count, product

import numpy as np

from headpose_ros.cockpit.centre import Centre
from headpose_ros.evaluation.accuracy.scenes import Take
from headpose_ros.evaluation.accuracy.scores import Figures
from headpose_ros.geometry.camera import Camera
from headpose_ros.recordings.frame import Frame
from headpose_ros.simulation import props
from headpose_ros.simulation.acting import Actor, backdrop, facing_camera, staged
from headpose_ros.simulation.filming import RATE_HZ, Clip
from headpose_ros.simulation.person import Person
from headpose_ros.simulation.sensors import SENSORS
from headpose_ros.tracking.tracker import HeadTracker

NATIVE_CAMERA = Camera(fx=425, fy=425, cx=423.5, cy=239.5, width=848, height=480)  # a D435's
MOUNT = facing_camera(0.7, np.radians(30), np.radians(-20))
TIMES_S, YAWS_DEG = (1.2, 2.2, 4.2, 5.2), (0, 60, -60, 0)
OCCASIONS = ("in the first second", "after a look round")
STILL_FRAMES = round(TIMES_S[0] * RATE_HZ)


def true_yaw_deg(seconds: float | np.ndarray) -> np.ndarray:
    return np.asarray(np.interp(seconds, TIMES_S, YAWS_DEG))


def pure_turn(person: Person, sensor: str, rng: np.random.Generator) -> Clip:
    """Still, and then 60° to the left, 60° to the right and back."""
    actor = Actor(person, lambda seconds: np.radians([1, 0, 0]) * true_yaw_deg(seconds))
    scene_at = partial(staged, [actor], [props.seat(rng), *backdrop()], MOUNT)
    return Clip(scene_at, TIMES_S[-1], SENSORS[sensor], NATIVE_CAMERA)


def centred_errors_deg(frames: Sequence[Frame], up_is_known: bool) -> list[np.ndarray]:
    """The clip is played twice, and centred each time while the head is still.

    For each time: yaw, pitch and roll less their true values, in the frames after the still ones.
    """
    tracker, stamps, times = HeadTracker(NATIVE_CAMERA), count(0, 1 / RATE_HZ), []
    mount = MOUNT if up_is_known else None
    for _ in OCCASIONS:
        heads = [tracker.update(frame.depth, next(stamps), mount)[0] for frame in frames]
        poses = [head.pose.placed_by(mount) for head in heads]
        centre = Centre.mean_of(poses[:RATE_HZ], up_is_known)
        errors = np.degrees([centre.angles(pose) for pose in poses])
        errors[:, 0] -= true_yaw_deg(np.arange(len(poses)) / RATE_HZ)
        times.append(errors[STILL_FRAMES:])
    return times


def centring(takes: Iterable[Take]) -> Iterator[tuple[str, Figures]]:
    errors = defaultdict(list)
    for take, sensor in product(takes, ("kinect", "d435")):
        frames = list(pure_turn(take.person(), sensor, take.rng))
        for up in ("known", "unknown"):
            for when, each in zip(
                OCCASIONS, centred_errors_deg(frames, up == "known"), strict=True
            ):
                errors[f"{sensor}, up {up}, {when}"].append(np.abs(each))
    for name, runs in errors.items():
        yaw, leaks = np.array(runs)[..., 0], np.array(runs)[..., 1:]
        yield (
            name,
            {
                "yaw, mean °": yaw.mean(),
                "pitch and roll, mean °": leaks.mean(),
                "frames under 1.5° %": 100 * (leaks.max(2) < 1.5).mean(),
                "worst frame of the median person °": np.median(leaks.max((1, 2))),
                "worst frame °": leaks.max(),
            },
        )
