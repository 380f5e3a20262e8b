"""Merges the eight simultaneous views of each real person."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from headpose_ros.evaluation.accuracy.real import views_of
from headpose_ros.evaluation.accuracy.scores import Figures
from headpose_ros.evaluation.metrics import geodesic_rad
from headpose_ros.geometry.pose import Pose
from headpose_ros.merging.merger import HeadMerger
from headpose_ros.tracking.head import Head
from headpose_ros.tracking.tracker import HeadTracker

Sighting = tuple[list[Head], Pose]  # one camera's heads, and its pose in the world


def _sightings(folder: Path) -> Iterator[Sighting]:
    """From all round, so half of them show the back of the head."""
    for frame, camera_pose, _ in views_of(folder):
        yield HeadTracker(frame.camera).update(frame.depth, 0.0), camera_pose


def _merged(sightings: Sequence[Sighting]) -> list[Head]:
    merger = HeadMerger()
    for number, (heads, camera_pose) in enumerate(sightings):
        merger.update(f"camera {number}", heads, 0.0, camera_pose)
    return merger.heads()


def eight_views(folder: Path) -> Figures:
    sightings = list(_sightings(folder))
    even, odd = _merged(sightings[::2]), _merged(sightings[1::2])
    return {
        "views with a head": sum(bool(heads) for heads, _ in sightings),
        "merged heads": len(_merged(sightings)),
        "even from odd °": np.degrees(geodesic_rad(even[0].rotation, odd[0].rotation)),
        "even from odd mm": 1000 * float(np.linalg.norm(even[0].position - odd[0].position)),
    }
