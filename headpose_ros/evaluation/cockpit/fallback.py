"""The fallback on a real recording and on rendered faces."""

import math
import time
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import count, cycle
from pathlib import Path

import cv2
import numpy as np
from scipy.stats import chi2

from headpose_ros.evaluation.accuracy.scenes import Take
from headpose_ros.evaluation.accuracy.scores import Figures
from headpose_ros.evaluation.metrics import geodesic_rad
from headpose_ros.geometry.camera import Camera
from headpose_ros.geometry.pose import Pose
from headpose_ros.recordings.frame import Frame
from headpose_ros.recordings.reader import read_recording
from headpose_ros.settings import Settings
from headpose_ros.simulation.acting import Actor, backdrop, facing_camera, staged, swaying
from headpose_ros.simulation.filming import COLOUR_CAMERA, RATE_HZ, Clip
from headpose_ros.simulation.renderer import render
from headpose_ros.simulation.scenes import Scene
from headpose_ros.simulation.sensors import SENSORS
from headpose_ros.tracking.colour.model_files import YUNET
from headpose_ros.tracking.head import Head
from headpose_ros.tracking.tracker import HeadTracker

SHIFT_PX, ROLL_DEG, MOVING_FRAMES = (40, 20), 20, 20

Shot = tuple[np.ndarray, np.ndarray, Pose]  # depth, image and truth


def fallback_settings(data: Path) -> Settings:
    return Settings(fallback=True, fallback_model=str(data / "models" / YUNET.name))


def apart(one: Head | Pose, other: Head | Pose) -> tuple[float, float]:
    """Degrees and millimetres."""
    turn_deg = float(np.degrees(geodesic_rad(one.rotation, other.rotation)))
    return turn_deg, 1000 * math.dist(one.position, other.position)


def standing_still(data: Path) -> tuple[list[Frame], list[np.ndarray]]:
    folder = data / "people" / "standing-still"
    images = [np.asarray(cv2.imread(str(path))) for path in sorted(folder.glob("color/*.jpg"))]
    return list(read_recording(folder)), images


def hand_over(data: Path, settings: Settings) -> Figures:
    """The depth is blanked half-way. After the last frame, the image is shifted and rolled."""
    frames, images = standing_still(data)
    camera, blank, half = frames[0].camera, np.zeros_like(frames[0].depth), len(frames) // 2
    tracker, stamps = HeadTracker(camera, settings), count(0, 1 / RATE_HZ)
    depths = [frame.depth for frame in frames[:half]] + [blank] * half
    heads = [
        tracker.update(d, next(stamps), image=i)[0] for d, i in zip(depths, images, strict=True)
    ]
    last = heads[half - 1]
    moved = np.array([apart(head, last) for head in heads[half:]])

    # A turn of the camera shifts and rolls its image exactly, whatever the depth.
    turn = np.array([-SHIFT_PX[1] / camera.fy, SHIFT_PX[0] / camera.fx, np.radians(ROLL_DEG)])
    errors = []
    for step, image in zip(range(1, MOVING_FRAMES + 11), cycle(images)):
        rotation = cv2.Rodrigues(turn * min(step / MOVING_FRAMES, 1))[0]
        homography = camera.matrix @ rotation @ np.linalg.inv(camera.matrix)
        warped = cv2.warpPerspective(image, homography, (camera.width, camera.height))
        heads += tracker.update(blank, next(stamps), image=warped)[:1]
        errors.append(apart(heads[-1], last.pose.placed_by(Pose(np.zeros(3), rotation))))
    return {
        "ids": len({head.id for head in heads}),
        "poses from the image": sum(head.source == "image" for head in heads),
        "moved °": moved[:, 0].max(),
        "moved mm": moved[:, 1].max(),
        "shifted and rolled, worst °": max(errors)[0],
        "shifted and rolled, worst mm": max(mm for _, mm in errors),
    }


def without_depth(data: Path, settings: Settings) -> Figures:
    """No depth from the start, against the pose that the depth gives."""
    frames, images = standing_still(data)
    camera, blank = frames[0].camera, np.zeros_like(frames[0].depth)
    reference = HeadTracker(camera).update(frames[0].depth, 0)[0]
    tracker, rounds = HeadTracker(camera, settings), 15 * len(images)
    start = time.process_time()
    found = [
        tracker.update(blank, n / RATE_HZ, image=images[n % len(images)]) for n in range(rounds)
    ]
    seconds = time.process_time() - start
    errors = np.array([apart(heads[0], reference) for heads in found if heads])
    return {
        "found %": 100 * len(errors) / rounds,
        "mean °": errors[:, 0].mean(),
        "mean mm": errors[:, 1].mean(),
        "frames a CPU second": rounds / seconds,
    }


def lit_from_the_camera(scene: Scene, camera: Camera) -> np.ndarray:
    """Bare grey shading, as an infrared flood light would give."""
    brightness = cv2.GaussianBlur(render(scene.mesh, camera)[1], (0, 0), 1.0)
    return (255 * (1.5 * brightness).clip(0, 1) ** 0.8).astype(np.uint8)


def rendered_turn(take: Take) -> Iterator[Shot]:
    """A head at 0.6 m has depth for a still second. Then it looks round, and leans in."""
    sway = swaying(np.radians([40, 15, 10]), [4, 2.9, 3.4])
    lean = lambda t: [np.interp(t, [3, 4.5], [0, 0.15]), 0, 0]  # noqa: E731
    actor = Actor(take.person(), lambda t: sway(max(t - 1, 0)), lean)
    scene_at = partial(staged, [actor], backdrop(), facing_camera(0.6))
    depths = [frame.depth for frame in Clip(scene_at, 1, SENSORS["d435"])]
    for number in range(5 * RATE_HZ):
        scene = scene_at(number / RATE_HZ)
        depth = depths[number] if number < len(depths) else np.zeros_like(depths[0])
        yield depth, lit_from_the_camera(scene, COLOUR_CAMERA), scene.heads[0]


def rendered(clips: Iterable[Iterable[Shot]], settings: Settings) -> Figures:
    tracker, rows, frames = HeadTracker(COLOUR_CAMERA, settings), [], 0
    for clip in clips:
        tracker.reset()
        for number, (depth, image, truth) in enumerate(clip):
            heads = tracker.update(depth, number / RATE_HZ, image=image)
            frames += not depth.any()
            for head in heads[: not depth.any()]:
                turn = cv2.Rodrigues(truth.rotation @ head.rotation.T)[0].ravel()
                error = np.r_[truth.position - head.position, turn]
                rows.append((*apart(head, truth), error @ np.linalg.solve(head.covariance, error)))
    degrees, millimetres, squared_sigmas = np.array(rows).T
    return {
        "found %": 100 * len(rows) / frames,
        "mean °": degrees.mean(),
        "mean mm": millimetres.mean(),
        "inside the covariance's 95% region %": 100 * (squared_sigmas < chi2.ppf(0.95, 6)).mean(),
    }
