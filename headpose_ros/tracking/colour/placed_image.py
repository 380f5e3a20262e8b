"""A colour or infrared image beside its depth: its camera, its place and its age."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from headpose_ros.geometry.camera import Camera
from headpose_ros.geometry.color_image import ColorImage
from headpose_ros.geometry.pose import STILL_CAMERA, Pose
from headpose_ros.tracking import tuning
from headpose_ros.tracking.filtering.estimate import Estimate, transformed

_SPARSELY = np.s_[5::11, 5::11]


class FreezeWatch:
    """A stream that has frozen repeats its image while the depth goes on changing."""

    def __init__(self) -> None:
        self._image = self._depth = b""

    def is_frozen(self, image: np.ndarray, depth: np.ndarray) -> bool:
        sample, depth_sample = image[..., 1][_SPARSELY].tobytes(), depth[_SPARSELY].tobytes()
        if sample != self._image:
            self._image, self._depth = sample, depth_sample
        return depth_sample != self._depth


@dataclass
class PlacedImage:
    """Nothing is decoded until it is asked for."""

    given: ColorImage
    depth: np.ndarray
    depth_camera: Camera
    age_s: float | None  # by which it is older than the depth; None if it has no stamp
    watch: FreezeWatch

    @cached_property
    def pixels(self) -> np.ndarray:
        """BGR and read-only, so that few kernels suffice."""
        pixels = self.given.pixels
        return np.broadcast_to(np.atleast_3d(pixels), (*pixels.shape[:2], 3))

    @cached_property
    def camera(self) -> Camera:
        return camera_of(self.given, self.depth_camera)

    @cached_property
    def is_usable(self) -> bool:
        """A bad image costs the depth nothing. Whoever decodes it reports why it is bad."""
        try:
            return abs(self.age_s or 0.0) <= tuning.MOTION_HOLDS_S and bool(self.camera)
        except ValueError:
            return False

    @cached_property
    def is_frozen(self) -> bool:
        return self.watch.is_frozen(self.pixels, self.depth)

    @property
    def pose(self) -> Pose:
        """Of its optical frame in the depth's."""
        return self.given.pose or STILL_CAMERA

    def to_depth_frame(self, estimate: Estimate) -> Estimate:
        return transformed(estimate, *self.given.pose) if self.given.pose else estimate

    def from_depth_frame(self, estimate: Estimate) -> Estimate:
        return transformed(estimate, *self.given.pose.inverse()) if self.given.pose else estimate


def camera_of(image: ColorImage, depth_camera: Camera) -> Camera:
    """Its own camera, or the depth's at its size. Raises ValueError if the pixels fit neither."""
    pixels = image.pixels
    is_array = isinstance(pixels, np.ndarray)
    if not (
        is_array and pixels.dtype == np.uint8 and pixels.ndim > 1 and min(pixels.shape[:2]) > 1
    ) or (pixels.shape[2:] not in ((), (3,))):
        found = f"{pixels.dtype} of the shape {pixels.shape}" if is_array else type(pixels).__name__
        raise ValueError(f"image must be a uint8 array, grey or BGR, not {found}")
    camera = (image.camera or depth_camera).mirrored_if(depth_camera.mirrored)
    height, width = pixels.shape[:2]
    if (width, height) == (camera.width, camera.height):
        return camera
    if abs(width / camera.width * camera.height / height - 1) > 0.01:
        whose = "its camera" if image.camera else "the depth"
        raise ValueError(
            f"the image is {width}x{height}, but {whose} is {camera.width}x{camera.height}: "
            "they must be aligned, or the image must come with its own camera"
        )
    return camera.resized(width, height)
