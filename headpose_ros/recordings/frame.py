"""The one type that every reader yields."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from headpose_ros.formats.calibration import Calibration, Doubt
from headpose_ros.geometry.camera import Camera
from headpose_ros.geometry.color_image import ColorImage
from headpose_ros.geometry.pose import Pose
from headpose_ros.recordings.transforms import TransformTree


@dataclass(frozen=True, eq=False)
class Frame:
    """One depth image, with all that is known about it."""

    depth: np.ndarray  # uint16 millimetres or float32 metres, unless the settings say otherwise
    stamp_ns: int
    camera: Camera
    frame_id: str = "camera_depth_optical_frame"
    camera_pose: Pose | None = None  # the optical frame in a fixed frame whose z is up
    truth: tuple[Pose, ...] | None = None  # every head in the optical frame, where that is known
    image: ColorImage | None = None  # colour or infrared, of about the same moment
    transforms: TransformTree | None = (
        None  # TF, which covers this stamp until the next frames come
    )
    image_fault: str = ""  # why an image that is there cannot be used
    calibration_choice: str = ""  # which of camera_info's K and P was taken, where that matters
    calibration_doubt: Doubt | None = None

    @classmethod
    def calibrated(
        cls,
        depth: np.ndarray,
        stamp_ns: int,
        calibration: Calibration,
        rectified: bool = False,
        **others: Any,
    ) -> "Frame":
        """With the camera that `calibration` describes, or a ValueError if it cannot be ours."""
        camera, choice, doubt = calibration.fit(depth.shape[1], depth.shape[0], rectified)
        others = {"calibration_choice": choice, "calibration_doubt": doubt} | others
        return cls(depth, stamp_ns, camera, **others)

    @property
    def stamp(self) -> float:
        """Seconds."""
        return self.stamp_ns / 1e9

    def restamped(self, stamp_ns: int, backwards: bool = False) -> "Frame":
        """At another time, with its image as far from it as before, or as far the other way."""
        image = self.image
        if image and image.stamp is not None:
            late_s = (image.stamp - self.stamp) * (-1 if backwards else 1)
            image = replace(image, stamp=stamp_ns / 1e9 + late_s)
        return replace(self, stamp_ns=stamp_ns, image=image)
