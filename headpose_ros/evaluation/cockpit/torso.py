"""The torso's heading, and whether it could rule out a wrong first pose of the head."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from headpose_ros.cockpit.torso import find_torso
from headpose_ros.evaluation.accuracy.scenes import Take
from headpose_ros.evaluation.accuracy.scores import Figures
from headpose_ros.evaluation.cockpit.centring import NATIVE_CAMERA
from headpose_ros.evaluation.metrics import geodesic_rad
from headpose_ros.recordings.frame import Frame
from headpose_ros.recordings.reader import read_recording
from headpose_ros.recordings.replay import track_frames
from headpose_ros.settings import Settings
from headpose_ros.simulation import props
from headpose_ros.simulation.acting import Actor, backdrop, facing_camera, staged, swaying
from headpose_ros.simulation.anatomy import load_anatomy
from headpose_ros.simulation.filming import Clip
from headpose_ros.simulation.person import random_person
from headpose_ros.simulation.sensors import SENSORS
from headpose_ros.tracking.angles import head_angles

# Each is the camera's least and greatest bearing from the chest in degrees, a seat, and arms down.
SETS = {
    "standing": (0, 45, False, True),
    "seated": (0, 45, True, True),
    "seated, arms anywhere": (0, 45, True, False),
    "from the side": (45, 135, False, True),
    "from behind": (135, 180, False, True),
}
VIEWS_A_PERSON = 5
NECK_LIMITS_DEG = (100, 65, 50)  # yaw, pitch and roll on the shoulders
WRONG_DEG = 30


def views(take: Take, kind: str) -> Iterator[Frame]:
    """Single frames from 0.7 to 1.5 m, the head turned anywhere. The body faces along x."""
    least_deg, most_deg, seated, arms_down = SETS[kind]
    rng = take.rng
    for _ in range(VIEWS_A_PERSON):
        person = random_person(load_anatomy(), rng, take.person().face, arms_down=arms_down)
        angles = np.radians(rng.uniform(-1, 1, 3) * (60, 20, 10))
        bearing_deg = rng.choice([-1, 1]) * rng.uniform(least_deg, most_deg)
        mount = facing_camera(
            rng.uniform(0.7, 1.5), *np.radians([bearing_deg, rng.uniform(-20, 15)])
        )
        actor = Actor(person, swaying(angles, np.inf, np.pi / 2))  # which holds them
        furniture = [*backdrop(2.5), *([props.seat(rng)] if seated else [])]
        yield from Clip(
            partial(staged, [actor], furniture, mount), 0, SENSORS["d435"], NATIVE_CAMERA
        )


class FirstSight(NamedTuple):
    heading_error_deg: float
    head_is_wrong: bool
    neck_objects: bool  # with the chest taken to be on the face's side, as `find_torso` does
    neck_objects_if_facing: bool  # with the chest taken to be on the camera's side


def first_sights(frames: Iterable[Frame]) -> Iterator[FirstSight]:
    """For each frame that shows a head and its torso."""
    for frame, heads in track_frames(frames, Settings(), each_alone=True):
        assert frame.truth and frame.camera_pose
        torso = heads and find_torso(
            frame.depth, frame.camera, heads[0], Settings(), frame.camera_pose
        )
        if torso:
            head, (centre, axes) = heads[0].rotation, torso.pose
            facing = axes * (-1, -1, 1) if centre @ axes[:, 0] > 0 else axes
            heading = head_angles(frame.camera_pose.rotation @ axes, ahead=np.eye(3)).yaw
            yield FirstSight(
                abs(np.degrees(heading)),
                bool(np.degrees(geodesic_rad(head, frame.truth[0].rotation)) > WRONG_DEG),
                *(
                    bool((np.degrees(np.abs(head_angles(head, body))) > NECK_LIMITS_DEG).any())
                    for body in (axes, facing)
                ),
            )


def headings(takes: Sequence[Take]) -> Iterator[tuple[str, Figures]]:
    every: list[FirstSight] = []
    for kind in SETS:
        sights = list(first_sights(frame for take in takes for frame in views(take, kind)))
        errors = np.array([sight.heading_error_deg for sight in sights])
        every += sights
        yield (
            kind,
            {
                "given %": 100 * len(sights) / (VIEWS_A_PERSON * len(takes)),
                "median °": float(np.median(errors)),
                "within 10° %": 100 * (errors < 10).mean(),
                "worst °": errors.max(),
            },
        )
    for name, wrong in (("wrong first poses", True), ("right first poses", False)):
        sights = [sight for sight in every if sight.head_is_wrong == wrong]
        yield (
            name,
            {
                "count": len(sights),
                "ruled out": sum(sight.neck_objects for sight in sights),
                "ruled out if the chest faces the camera": sum(
                    s.neck_objects_if_facing for s in sights
                ),
            },
        )


def turning_round(data: Path) -> Figures:
    """The recording has no truth, but the person turns head and body as one."""
    apart_deg, missed, frames = [], 0, read_recording(data / "people" / "turning-round")
    for frame, (head, *_) in track_frames(frames, Settings()):
        if torso := find_torso(frame.depth, frame.camera, head, Settings()):
            apart_deg.append(abs(np.degrees(head_angles(head.rotation, torso.pose.rotation).yaw)))
        else:
            missed += abs(np.sin(head.angles.yaw)) < np.sin(np.radians(45))
    return {
        "frames with a torso": len(apart_deg),
        "missed within 45° of front or back": missed,
        "median from the head's yaw °": float(np.median(apart_deg)),
        "worst °": max(apart_deg),
    }
