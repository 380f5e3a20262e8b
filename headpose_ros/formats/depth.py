"""Depth images as ROS carries them, decoded to uint16 or float32."""

import struct
from typing import Any

import cv2
import numpy as np

from headpose_ros.formats.raw_image import (
    JPEG_START,
    PNG_START,
    check_size,
    is_zstd,
    pixels_of,
    unpack_zstd,
)
from headpose_ros.formats.rvl import decode_rvl

ENCODINGS: dict[str, np.dtype] = {
    "16UC1": np.dtype("u2"),
    "mono16": np.dtype("u2"),
    "32FC1": np.dtype("f4"),
}

_PNG_HEADER = struct.Struct(">16xIIBB")  # width, height, bits, colour type
_DEPTH_HEADER = struct.Struct("<4xff")  # compressedDepth's terms of inverse depth
_RVL_HEADER = struct.Struct("<II")  # width, height


def decode_depth(message: Any) -> np.ndarray:
    """An image message of either type."""
    return decode_image(message) if hasattr(message, "step") else decode_compressed(message)


def in_metres(depth: np.ndarray, unit_m: float) -> np.ndarray:
    """For a recording that states its own unit: as floats, so that `depth_scale` does not apply."""
    if depth.dtype != np.uint16:
        return depth
    return np.where(depth == 65535, 0, depth).astype(np.float32) * np.float32(unit_m)


def decode_image(message: Any) -> np.ndarray:
    """A `sensor_msgs/Image`."""
    return pixels_of(message, _pixel_type(message.encoding))


def decode_compressed(message: Any) -> np.ndarray:
    """A `sensor_msgs/CompressedImage`: `compressedDepth` as PNG or RVL, `zstd`, or a 16-bit PNG."""
    if is_zstd(message.format):
        return decode_image(unpack_zstd(message.data))
    data = bytes(message.data)
    if data.startswith(JPEG_START):
        raise ValueError("the image went through JPEG, so its scale is gone; use compressedDepth")
    if data.startswith(PNG_START):
        return decode_png(data)

    # The format string names the codec only in some versions, so the bytes are asked first.
    encoding, _, codec = message.format.partition(";")
    payload = data[_DEPTH_HEADER.size :]
    if len(payload) < _RVL_HEADER.size:
        raise ValueError(f"the compressed image is truncated: {len(data)} bytes")
    if payload.startswith(PNG_START):
        image = decode_png(payload)
    elif "rvl" in codec.lower():
        width, height = _RVL_HEADER.unpack_from(payload)
        check_size(width, height)
        image = decode_rvl(payload[_RVL_HEADER.size :], width, height)
    else:
        raise ValueError(f"the image of format {message.format!r} is neither PNG nor RVL")
    if _pixel_type(encoding.strip()) == np.uint16:
        return image
    return _from_inverse_depth(image, *_DEPTH_HEADER.unpack_from(data))


def decode_png(data: bytes) -> np.ndarray:
    """A 16-bit grey PNG."""
    if not data.startswith(PNG_START):
        raise ValueError("the image is not a PNG")
    if len(data) < _PNG_HEADER.size or data.rfind(b"IEND") < 0:
        raise ValueError(f"the PNG is truncated after {len(data)} bytes")
    width, height, bits, colour_type = _PNG_HEADER.unpack_from(data)
    check_size(width, height)
    if colour_type != 0:
        raise ValueError("the PNG is a colour image, not depth; depth has one 16-bit channel")
    if bits != 16:
        raise ValueError(f"the PNG has {bits} bits a pixel, so its scale is gone; depth needs 16")
    image = cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_UNCHANGED)
    if image is None or image.shape != (height, width):
        raise ValueError("the PNG is damaged")
    return image


def _pixel_type(encoding: str) -> np.dtype:
    if encoding in ENCODINGS:
        return ENCODINGS[encoding]
    if encoding in ("mono8", "8UC1", "8SC1"):
        cause = "has 8 bits a pixel, so its scale is gone"
    elif encoding.startswith(("rgb", "bgr", "yuv", "yuyv", "uyvy", "nv", "bayer", "8UC")):
        cause = "is a colour image, not depth"
    else:
        cause = "is not a depth encoding"
    raise ValueError(f"encoding {encoding!r} {cause}; expected one of {', '.join(ENCODINGS)}")


def _from_inverse_depth(image: np.ndarray, scale: float, offset: float) -> np.ndarray:
    if not (0 < scale < np.inf and np.isfinite(offset)):
        raise ValueError(f"the compressedDepth header has no usable scale: {scale}, {offset}")
    with np.errstate(divide="ignore", over="ignore"):
        depth = np.float32(scale) / (image.astype(np.float32) - np.float32(offset))
    depth[image == 0] = np.nan
    return depth
