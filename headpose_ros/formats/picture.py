"""Colour and infrared images, from ROS or from files, decoded to 8-bit BGR or grey."""

import struct
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import cv2
import numpy as np

from headpose_ros.formats.raw_image import (
    JPEG_START,
    PNG_START,
    RawImage,
    check_size,
    is_zstd,
    pixels_of,
    unpack_zstd,
)

_BRIGHTEST_PERCENT = 99.5  # of 16-bit infrared become white; glints would darken all the rest
_JPEG_FRAME_MARKERS = set(range(0xC0, 0xD0)) - {0xC4, 0xC8, 0xCC}


def _to_8_bits(pixels: np.ndarray) -> np.ndarray:
    brightest = max(float(np.percentile(pixels[::8, ::8], _BRIGHTEST_PERCENT)), 1.0)
    return cv2.convertScaleAbs(pixels, alpha=255 / brightest)


def _converted(code: int) -> Callable[[np.ndarray], np.ndarray]:
    return lambda pixels: cv2.cvtColor(pixels, code)


# Each with its sample, its channels, and the way to BGR or grey. Slices copy nothing.
ENCODINGS: dict[str, tuple[str, int, Callable[[np.ndarray], np.ndarray]]] = {
    **dict.fromkeys(("mono8", "8UC1"), ("u1", 1, np.asarray)),
    **dict.fromkeys(("mono16", "16UC1"), ("u2", 1, _to_8_bits)),
    **dict.fromkeys(("bgr8", "8UC3"), ("u1", 3, np.asarray)),
    "rgb8": ("u1", 3, lambda pixels: pixels[..., ::-1]),
    "bgra8": ("u1", 4, lambda pixels: pixels[..., :3]),
    "rgba8": ("u1", 4, lambda pixels: pixels[..., 2::-1]),
    **dict.fromkeys(("yuv422", "uyvy"), ("u1", 2, _converted(cv2.COLOR_YUV2BGR_UYVY))),
    **dict.fromkeys(("yuv422_yuy2", "yuyv"), ("u1", 2, _converted(cv2.COLOR_YUV2BGR_YUY2))),
}


class Picture(NamedTuple):
    """An image whose size has been read, and whose pixels are decoded only on demand."""

    width: int
    height: int
    decode: Callable[[], np.ndarray]  # may raise ValueError; can be pickled


def picture_of(message: Any) -> Picture:
    """A `sensor_msgs/Image` or `CompressedImage`."""
    data = np.frombuffer(message.data, np.uint8)
    if hasattr(message, "step"):
        layout = message.height, message.width, message.is_bigendian, message.step
        raw = RawImage(*layout, message.encoding, data)
        _layout(raw.encoding)
        check_size(raw.width, raw.height)
        return Picture(raw.width, raw.height, partial(_decode_raw, raw))
    if is_zstd(message.format) and len(data) >= 8:
        height, width = struct.unpack_from("<II", data.data)
        check_size(width, height)
        return Picture(width, height, partial(_decode_zstd, data))
    return _compressed(data)


def read_picture(path: Path) -> Picture:
    """A PNG or JPEG file."""
    try:
        return _compressed(np.fromfile(path, np.uint8))
    except (OSError, ValueError) as error:
        raise ValueError(f"{path.name}: {error}") from None


def bgr_copy(pixels: np.ndarray) -> np.ndarray:
    """A decoded picture as BGR in memory of its own. numpy would copy a slice byte by byte."""
    if pixels.ndim == 2:
        return cv2.cvtColor(pixels, cv2.COLOR_GRAY2BGR)
    if pixels.strides[1:] == (3, -1):  # rgb8, which most cameras send
        return cv2.cvtColor(pixels[..., ::-1], cv2.COLOR_RGB2BGR)
    return pixels.copy()


def _layout(encoding: str) -> tuple[str, int, Callable[[np.ndarray], np.ndarray]]:
    if encoding not in ENCODINGS:
        raise ValueError(f"encoding {encoding!r} is not one of {', '.join(ENCODINGS)}")
    return ENCODINGS[encoding]


def _decode_raw(raw: RawImage) -> np.ndarray:
    sample, channels, convert = _layout(raw.encoding)
    try:
        return convert(pixels_of(raw, np.dtype(sample), channels))
    except cv2.error:
        raise ValueError(f"a {raw.encoding} image cannot be {raw.width} pixels wide") from None


def _decode_zstd(data: np.ndarray) -> np.ndarray:
    return _decode_raw(unpack_zstd(data))


def _compressed(data: np.ndarray) -> Picture:
    try:
        width, height = _stated_size(data.data)
    except struct.error:
        raise ValueError(f"the image is truncated after {len(data)} bytes") from None
    check_size(width, height)
    return Picture(width, height, partial(_decode_compressed, data))


def _stated_size(data: memoryview) -> tuple[int, int]:
    """From the header, as OpenCV tells it only after it has spent the memory."""
    if data[: len(PNG_START)] == PNG_START:
        return struct.unpack_from(">16xII", data)
    if data[: len(JPEG_START)] != JPEG_START:
        raise ValueError("the image is neither JPEG nor PNG")
    place = 2
    for _ in range(1000):  # segments, each with a marker and its length
        marker, length, height, width = struct.unpack_from(">xBHxHH", data, place)
        if marker in _JPEG_FRAME_MARKERS:
            return width, height
        place += 1 if marker == 0xFF else 2 + length  # 0xFF may pad between segments
    raise ValueError("the JPEG is damaged")


def _decode_compressed(data: np.ndarray) -> np.ndarray:
    as_stored = cv2.IMREAD_ANYDEPTH | cv2.IMREAD_ANYCOLOR | cv2.IMREAD_IGNORE_ORIENTATION
    pixels = cv2.imdecode(data, as_stored)
    if pixels is None:
        raise ValueError("the image is damaged")
    return pixels if pixels.dtype == np.uint8 else _to_8_bits(pixels)
