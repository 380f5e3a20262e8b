"""One frame, as the measurement sources get it."""

from dataclasses import dataclass, field

import numpy as np

from headpose_ros.geometry.camera import Camera
from headpose_ros.geometry.pose import Pose
from headpose_ros.geometry.virtual_camera import DepthImage
from headpose_ros.tracking.colour.placed_image import PlacedImage
from headpose_ros.tracking.depth.crop import WINDOW_M, Crop, crop_head, lattice_point
from headpose_ros.tracking.filtering.estimate import Estimate, transformed


@dataclass
class Observation:
    time_s: float
    depth: DepthImage
    camera: Camera
    up: np.ndarray  # a unit vector in the optical frame
    camera_pose: Pose | None = None  # in the fixed frame; without one, that is the optical frame
    image: PlacedImage | None = None
    _crops: dict[tuple[float, ...], Crop] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self._fixed_pose = self.camera_pose and self.camera_pose.inverse()

    def crop_at(self, aim: np.ndarray) -> Crop:
        """The depth round this point."""
        point = lattice_point(aim)
        if point not in self._crops:
            self._crops[point] = crop_head(self.depth, np.array(point), self.up)
        return self._crops[point]

    def crop_holding(self, centre: np.ndarray) -> Crop:
        """A crop that shows the head with this centre. One that is already cut is used again."""
        held = (c for c in reversed(self._crops.values()) if c.distance_m(centre) < WINDOW_M / 8)
        return next(held, None) or self.crop_at(centre)

    def to_fixed(self, estimate: Estimate) -> Estimate:
        return transformed(estimate, *self.camera_pose) if self.camera_pose else estimate

    def to_optical(self, estimate: Estimate) -> Estimate:
        return transformed(estimate, *self._fixed_pose) if self._fixed_pose else estimate
