"""The pixels of a `sensor_msgs/Image`, whatever they mean, and its `zstd` transport.

Messages are duck-typed, so that those of rclpy and of rosbags both fit.
"""

import struct
import sys
import zlib
from typing import Any, NamedTuple

import numpy as np

from headpose_ros.geometry.camera import MAX_IMAGE_SIDE_PX

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

ZSTD_START = b"\x28\xb5\x2f\xfd"
PNG_START = b"\x89PNG\r\n\x1a\n"
JPEG_START = b"\xff\xd8\xff"

_ZSTD_HEADER = struct.Struct("<IIBII")  # height, width, big-endian, step, length of the encoding
_MAX_STEP = 8 * MAX_IMAGE_SIDE_PX
_GZIP_OR_ZLIB = 32 + zlib.MAX_WBITS


class RawImage(NamedTuple):
    """The fields of a `sensor_msgs/Image`, but for its header."""

    height: int
    width: int
    is_bigendian: int
    step: int
    encoding: str
    data: Any


def check_size(width: int, height: int) -> None:
    """Refuse an image's stated size before any memory is spent on it."""
    if not (0 < width <= MAX_IMAGE_SIDE_PX and 0 < height <= MAX_IMAGE_SIDE_PX):
        raise ValueError(
            f"the image is {width}x{height}, but each side must be 1 to {MAX_IMAGE_SIDE_PX} pixels"
        )


def pixels_of(image: Any, sample: np.dtype, channels: int = 1) -> np.ndarray:
    """Rows, columns and, if several, channels: a view, unless the byte order is foreign."""
    width, height, step, size = image.width, image.height, image.step, sample.itemsize
    check_size(width, height)
    if step < width * channels * size:
        raise ValueError(
            f"the image's step of {step} bytes cannot hold {width} {image.encoding} pixels"
        )
    if len(image.data) < step * height:
        raise ValueError(f"the image is truncated: {len(image.data)} of {step * height} bytes")
    stored = sample.newbyteorder(">" if size > 1 and image.is_bigendian else "<")
    strides = (step, channels * size, size)
    pixels = np.ndarray((height, width, channels), stored, image.data, strides=strides)
    return np.require(pixels if channels > 1 else pixels[..., 0], sample, ["ALIGNED"])


def is_zstd(format_: str) -> bool:
    """Whether a `CompressedImage` of this format comes from the `zstd` transport."""
    return format_.strip().lower() == "zstd"


def unpack_zstd(data: Any) -> RawImage:
    """Despite the transport's name, Jazzy's pixels are in gzip. Later ones are in Zstandard."""
    try:
        height, width, is_bigendian, step, length = _ZSTD_HEADER.unpack_from(data)
        check_size(width, height)
        if not 0 < step <= _MAX_STEP:
            raise ValueError(f"the image's step of {step} bytes is not 1 to {_MAX_STEP}")
        rest = memoryview(data)[_ZSTD_HEADER.size :]
        encoding, packed = bytes(rest[:length][:32]).decode(errors="replace"), rest[length:]
        is_zstandard = packed[:4] == ZSTD_START
        unpacker = zstd.ZstdDecompressor() if is_zstandard else zlib.decompressobj(_GZIP_OR_ZLIB)
        pixels = unpacker.decompress(packed, step * height + 1)  # one more reaches the checksum
    except (struct.error, zlib.error, zstd.ZstdError) as error:
        raise ValueError(f"the zstd image is damaged: {error}") from None
    return RawImage(height, width, is_bigendian, step, encoding, pixels)
