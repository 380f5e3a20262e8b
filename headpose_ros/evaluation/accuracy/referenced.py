"""Real recordings with colour, against their model-labelled `reference.csv`."""

import csv
from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

import cv2
import numpy as np
from scipy.spatial.transform import Rotation
from scipy.stats import chi2

from headpose_ros.evaluation.accuracy.runs import head_at, track
from headpose_ros.evaluation.accuracy.scores import Figures
from headpose_ros.evaluation.metrics import geodesic_rad
from headpose_ros.geometry.color_image import ColorImage
from headpose_ros.geometry.pose import Pose
from headpose_ros.geometry.virtual_camera import IMAGE_UP, look_at
from headpose_ros.recordings.frame import Frame
from headpose_ros.recordings.reader import read_recording
from headpose_ros.simulation.sensors import grain
from headpose_ros.tracking.angles import aside_rad
from headpose_ros.tracking.head import Head
from headpose_ros.tracking.tracker import HeadTracker

FARTHEST_M, MOST_ASIDE_RAD = 3.0, np.radians(60)
REFERENCE_SIGMA_RAD = np.radians(2)  # about each axis
# Each recording's rate, and how many of its frames belong together.
RECORDINGS = {
    "realsense/close": (30, 20),
    "realsense/headphones": (30, 1),
    "realsense/two-people": (10, 40),
    "people/turning-round": (30, 100),
    "people/passers-by": (30, 2),
}

Images = Callable[[list[np.ndarray]], list[np.ndarray | None]]
# What can happen to a stream of images. None of them has a stamp, so the tracker is not told.
IMAGE_STREAMS: dict[str, Images] = {
    "colour": list,
    "depth alone": lambda images: [None] * len(images),
    "black": lambda images: [np.zeros_like(image) for image in images],
    "blurred": lambda images: [cv2.GaussianBlur(image, (0, 0), 5) for image in images],
    "frozen": lambda images: [images[min(n, 3)] for n in range(len(images))],
    "three frames late": lambda images: [images[max(n - 3, 0)] for n in range(len(images))],
    "stopping": lambda images: [None if n // 8 % 2 else image for n, image in enumerate(images)],
}


def read_reference(folder: Path) -> dict[int, list[Pose]]:
    """By frame, the faces that are scored."""
    faces = defaultdict(list)
    with (folder / "reference.csv").open() as file:
        for row in csv.DictReader(file):
            rotation = Rotation.from_quat([float(row[f"q{axis}"]) for axis in "xyzw"]).as_matrix()
            pose = Pose(np.array([float(row[axis]) for axis in "xyz"]), rotation)
            if np.linalg.norm(pose.position) <= FARTHEST_M and aside_rad(*pose) <= MOST_ASIDE_RAD:
                faces[int(row["frame"])].append(pose)
    return faces


def with_images(frames: list[Frame], stream: Images) -> list[Frame]:
    images = stream([frame.image.pixels for frame in frames if frame.image])
    return [
        replace(frame, image=None if image is None else ColorImage(image))
        for frame, image in zip(frames, images, strict=True)
    ]


def against_reference(name: str, stream: Images, tracker: HeadTracker, data: Path) -> Figures:
    rate_hz, take = RECORDINGS[name]
    frames = with_images(list(read_recording(data / name, rate_hz=rate_hz)), stream)
    takes = (frames[start : start + take] for start in range(0, len(frames), take))
    heads = [each for part in takes for each in track(tracker, part).heads]
    pairs = [
        (head_at(face, heads[number]), face)
        for number, faces in read_reference(data / name).items()
        for face in faces
    ]
    found = [(head, face) for head, face in pairs if head]
    turns = [Rotation.from_matrix(h.rotation @ f.rotation.T).as_rotvec() for h, f in found]
    nees = [
        turn @ np.linalg.solve(head.covariance[3:, 3:] + REFERENCE_SIGMA_RAD**2 * np.eye(3), turn)
        for turn, (head, _) in zip(turns, found, strict=True)
    ]
    return {
        "faces": len(pairs),
        "found %": 100 * len(found) / len(pairs),
        "median °": float(np.degrees(np.median([np.linalg.norm(turn) for turn in turns]))),
        "inside 95% region %": 100 * float(np.mean(np.array(nees) < chi2.ppf(0.95, 3))),
        "ids": len({head.id for each in heads for head in each}),
    }


def as_if_further(frame: Frame, factor: float, rng: np.random.Generator) -> Frame:
    """The scene so many times further from the camera, with the waves and blur of distant stereo.

    Its perspective stays that of the near view.
    """
    depth = frame.depth.astype(np.float32)
    near_mm = float(np.median(depth[(depth > 0) & (depth < 1500)]))
    camera = frame.camera
    shrink = np.column_stack(
        [np.eye(2) / factor, np.array([camera.cx, camera.cy]) * (1 - 1 / factor)]
    )

    def shrunk(image: np.ndarray, blur_px: float) -> np.ndarray:
        return cv2.warpAffine(cv2.GaussianBlur(image, (0, 0), blur_px), shrink, depth.shape[::-1])

    person = ((depth > 0) & (depth < near_mm + 500)).astype(np.float32)
    share, blurred = shrunk(person, 4 * factor), shrunk(depth * person, 4 * factor)
    far = blurred / share.clip(0.01) + (factor - 1) * near_mm + 15 * grain(depth, 10, rng)
    image = frame.image and ColorImage(shrunk(frame.image.pixels, 0.4 * factor))
    return replace(frame, depth=(far * (share > 0.35)).astype(np.uint16), image=image)


def turning_far_away(stream: Images, tracker: HeadTracker, data: Path) -> Figures:
    """`turning-round` as if at 2.5 m, against its own near track, up to 45° from frontal."""
    frames, rng = list(read_recording(data / "people/turning-round")), np.random.default_rng(0)
    near = track(tracker, frames).primary
    factor = 2.5 / float(np.median([head.position[2] for head in near if head]))
    far = track(tracker, with_images([as_if_further(f, factor, rng) for f in frames], stream))
    scored = [
        (head, truth)
        for head, truth in zip(far.primary, near, strict=True)
        if truth and aside_rad(*truth.pose) <= np.radians(45)
    ]
    # Both lines of sight see the same face, so each rotation is taken from its own.
    errors = [geodesic_rad(_from_sight(head), _from_sight(truth)) for head, truth in scored if head]
    return {
        "found %": 100 * len(errors) / len(scored),
        "median °": float(np.degrees(np.median(errors))),
        "ids": len({head.id for heads in far.heads for head in heads}),
    }


def _from_sight(head: Head) -> np.ndarray:
    return look_at(head.position, IMAGE_UP).T @ head.rotation


def image_faults(tracker: HeadTracker, data: Path) -> Figures:
    """The median error with each faulty stream, and the most ids that any gives."""
    figures: Figures = {}
    for name in ("realsense/two-people", "people/turning-round"):
        runs = {f: against_reference(name, s, tracker, data) for f, s in IMAGE_STREAMS.items()}
        figures |= {f"{Path(name).name}, {fault} °": run["median °"] for fault, run in runs.items()}
        figures[f"{Path(name).name}, most ids"] = max(run["ids"] for run in runs.values())
    return figures


SETS: dict[str, Callable[[HeadTracker, Path], Figures]] = {"image faults": image_faults}
for _label in ("colour", "depth alone"):
    _stream = IMAGE_STREAMS[_label]
    SETS[f"turning far away, {_label}"] = partial(turning_far_away, _stream)
    for _name in RECORDINGS:
        SETS[f"{Path(_name).name}, {_label}"] = partial(against_reference, _name, _stream)
