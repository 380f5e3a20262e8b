"""One moment as the fallback gets it: the depth, and an image aligned to it."""

import math
from dataclasses import dataclass, field

import numpy as np

from headpose_ros.geometry.camera import Camera
from headpose_ros.geometry.pose import Pose
from headpose_ros.geometry.virtual_camera import DepthImage, look_at, resample
from headpose_ros.tracking.filtering.estimate import Estimate
from headpose_ros.tracking.tracks.track import Track

FACE_M, SAMPLES_A_SIDE = 0.09, 12
ONE_SURFACE_M = 0.1


@dataclass(frozen=True)
class View:
    depth: DepthImage
    image: np.ndarray  # grey or BGR
    camera: Camera
    camera_pose: Pose
    up: np.ndarray
    stamp: float
    posed: set[Track] = field(default_factory=set)  # by the image

    def give(self, track: Track, pose: Estimate, score: float, fresh: bool) -> None:
        track.follow_pose(pose, self.stamp, self.camera_pose, score, fresh)
        self.posed.add(track)

    def depth_share(self, landmarks_m: np.ndarray, head: Estimate) -> float:
        """How much of this face reads as one surface. Too near, a camera gives holes or noise."""
        middle = head.centre + head.rotation @ landmarks_m.mean(0)
        focal_px = SAMPLES_A_SIDE * math.hypot(*middle) / FACE_M
        view = look_at(middle, self.up)
        depth = resample(*self.depth, view, focal_px, SAMPLES_A_SIDE, SAMPLES_A_SIDE)
        readings = np.sort(depth[depth > 0])
        if not len(readings):
            return 0.0
        median_m = readings[len(readings) // 2]
        return (
            np.count_nonzero(np.abs(readings - median_m) < ONE_SURFACE_M * max(median_m, 1))
            / depth.size
        )
