"""A colour or infrared image, with what places it beside the depth."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from headpose_ros.geometry.camera import Camera
from headpose_ros.geometry.pose import Pose


@dataclass(frozen=True, eq=False)
class ColorImage:
    """What is left out is taken to be as for the depth image."""

    # uint8 grey or BGR, of any strides: give RGB as `rgb[..., ::-1]`, which copies nothing. Or a
    # function that decodes it, which is called only if the image is looked at.
    data: np.ndarray | Callable[[], np.ndarray]
    camera: Camera | None = None  # without one, it shows the depth's view, at any size
    pose: Pose | None = None  # its optical frame in the depth's optical frame
    stamp: float | None = None  # seconds, on the depth's clock

    @cached_property
    def pixels(self) -> np.ndarray:
        return self.data() if callable(self.data) else self.data
