"""Films the test scenes, or reads them from a cache, and tracks them."""

from dataclasses import dataclass, replace
from itertools import pairwise, repeat
from pathlib import Path

import numpy as np

from headpose_ros.evaluation.accuracy.scenes import PROLONGED_S, SCENES, Take
from headpose_ros.geometry.color_image import ColorImage
from headpose_ros.geometry.pose import Pose
from headpose_ros.recordings.frame import Frame
from headpose_ros.simulation.filming import COLOUR_CAMERA, RATE_HZ
from headpose_ros.tracking.head import Head
from headpose_ros.tracking.shape import head_model
from headpose_ros.tracking.tracker import HeadTracker

SAME_HEAD_M = 0.15


@dataclass(frozen=True)
class Run:
    """What the tracker reported in each frame of one clip, beside the truth."""

    seconds: np.ndarray  # from the clip's start
    heads: list[list[Head]]
    truths: list[tuple[Pose, ...]]

    @property
    def primary(self) -> list[Head | None]:
        return [heads[0] if heads else None for heads in self.heads]

    @property
    def truth(self) -> list[Pose]:
        return [truths[0] for truths in self.truths]


def centre_of(pose: Head | Pose) -> np.ndarray:
    return head_model.centre_of(pose.position, pose.rotation)


def head_at(truth: Pose, heads: list[Head]) -> Head | None:
    near = (h for h in heads if np.linalg.norm(centre_of(h) - centre_of(truth)) < SAME_HEAD_M)
    return next(near, None)


def track(tracker: HeadTracker, frames: list[Frame]) -> Run:
    tracker.reset()
    tracker.reconfigure(frames[0].camera, tracker.settings)
    heads = [tracker.update(frame.depth, frame.stamp, image=frame.image) for frame in frames]
    seconds = np.array([frame.stamp_ns - frames[0].stamp_ns for frame in frames]) / 1e9
    return Run(seconds, heads, [frame.truth or () for frame in frames])


def prolonged(frames: list[Frame], seconds: float) -> list[Frame]:
    picks = np.random.default_rng(0).integers(len(frames), size=round(seconds * RATE_HZ))
    return [replace(frames[i], stamp_ns=n * 10**9 // RATE_HZ) for n, i in enumerate(picks)]


def film(scene: str, identity: int, data: Path, cache: Path | None) -> list[Frame]:
    frames = _rendered(scene, identity, data, cache)
    return prolonged(frames, PROLONGED_S[scene]) if scene in PROLONGED_S else frames


def _rendered(scene: str, identity: int, data: Path, cache: Path | None) -> list[Frame]:
    """Rendering takes thirty times as long as tracking, hence the cache."""
    path = cache and cache / f"{scene}-{identity}.npz"
    if path and path.exists():
        with np.load(path) as stored:
            depths = stored["changes"]
            for before, change in pairwise(depths):
                change += before
            images = (
                map(ColorImage, stored["images"]) if len(stored.get("images", ())) else repeat(None)
            )
            truths = zip(stored["positions"], stored["rotations"], strict=True)
            return [
                Frame(depth, int(stamp), COLOUR_CAMERA, truth=tuple(map(Pose, *truth)), image=image)
                for depth, stamp, truth, image in zip(
                    depths, stored["stamps"], truths, images, strict=False
                )
            ]
    frames = list(SCENES[scene](Take(data, identity)))
    if path:
        path.parent.mkdir(parents=True, exist_ok=True)
        np.savez_compressed(
            path.with_suffix(".partial.npz"),
            changes=np.diff([frame.depth for frame in frames], axis=0, prepend=np.uint16(0)),
            images=[frame.image.pixels for frame in frames if frame.image],
            stamps=[frame.stamp_ns for frame in frames],
            positions=[[pose.position for pose in frame.truth or ()] for frame in frames],
            rotations=[[pose.rotation for pose in frame.truth or ()] for frame in frames],
        )
        path.with_suffix(".partial.npz").rename(path)
    return frames
