"""Colour and infrared images as ROS carries them, decoded to 8-bit BGR or grey."""

from typing import Any

import cv2
import numpy as np

from headpose_ros.formats.depth import check_size

# Each with its channels, and OpenCV's conversion where it needs one.
ENCODINGS: dict[str, tuple[int, int | None]] = {
    "mono8": (1, None),
    "8UC1": (1, None),
    "bgr8": (3, None),
    "rgb8": (3, cv2.COLOR_RGB2BGR),
    "bgra8": (4, cv2.COLOR_BGRA2BGR),
    "rgba8": (4, cv2.COLOR_RGBA2BGR),
}


def decode_picture(message: Any) -> np.ndarray:
    """A `sensor_msgs/Image`."""
    if message.encoding not in ENCODINGS:
        raise ValueError(f"encoding {message.encoding!r} is not one of {', '.join(ENCODINGS)}")
    channels, conversion = ENCODINGS[message.encoding]
    width, height, step = message.width, message.height, message.step
    check_size(width, height)
    if step < width * channels or len(message.data) < step * height:
        raise ValueError(
            f"{len(message.data)} bytes in steps of {step} make no {width}x{height} image"
        )
    pixels = np.ndarray(
        (height, width, channels), np.uint8, message.data, strides=(step, channels, 1)
    )
    pixels = pixels[..., 0] if channels == 1 else pixels
    return pixels if conversion is None else cv2.cvtColor(pixels, conversion)
