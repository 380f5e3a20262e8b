"""The one type that every reader yields."""

from dataclasses import dataclass

import numpy as np

from headpose_ros.geometry.camera import Camera
from headpose_ros.geometry.color_image import ColorImage
from headpose_ros.geometry.pose import Pose


@dataclass(frozen=True, eq=False)
class Frame:
    """One depth image, with all that is known about it."""

    depth: np.ndarray  # uint16 millimetres or float32 metres
    stamp_ns: int
    camera: Camera
    frame_id: str = "camera_depth_optical_frame"
    camera_pose: Pose | None = None  # the optical frame in a fixed frame whose z is up
    truth: tuple[Pose, ...] | None = None  # every head in the optical frame, where that is known
    image: ColorImage | None = None  # colour or infrared, of about the same moment

    @property
    def stamp(self) -> float:
        """Seconds."""
        return self.stamp_ns / 1e9
