"""A frame as a picture with its heads drawn on: the colour image, or else the depth."""

from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from headpose_ros.drawing import annotate, draw_heads
from headpose_ros.formats.picture import bgr_copy
from headpose_ros.recordings.frame import Frame
from headpose_ros.settings import Settings
from headpose_ros.tracking.head import Head


def overlay(
    frame: Frame, heads: Sequence[Head], settings: Settings, captions: Sequence[str] = ()
) -> np.ndarray:
    """In BGR, for a frame that has come through a `Feed`."""
    image, pixels = frame.image, None
    with suppress(ValueError):  # it is damaged, which the feed reports
        pixels = image.pixels if image else None
    if image is None or pixels is None:
        unit_m = settings.depth_unit_m(frame.depth)
        return draw_heads(frame.depth, frame.camera, heads, unit_m, captions)
    picture = bgr_copy(pixels)
    camera = image.camera or frame.camera.resized(pixels.shape[1], pixels.shape[0])
    annotate(picture, camera, heads, image.pose, captions)
    return picture
