"""The run-length coding of Biwi's depth files."""

import struct

import numpy as np

from headpose_ros.compiled import compiled
from headpose_ros.formats.raw_image import check_size

_HEADER = struct.Struct("<ii")  # width, height


def decode_runs(data: bytes) -> np.ndarray:
    """The uint16 image in a `*_depth.bin` file."""
    if len(data) < _HEADER.size:
        raise ValueError(f"the depth is truncated after {len(data)} bytes")
    width, height = _HEADER.unpack_from(data)
    check_size(width, height)
    image = np.zeros((height, width), np.uint16)
    words = np.frombuffer(data, "<u2", len(data) // 2)[_HEADER.size // 2 :]
    if not _fill(words, image.reshape(-1)):
        raise ValueError(f"the depth is truncated or damaged: it is no {width}x{height} image")
    return image


@compiled
def _fill(words: np.ndarray, pixels: np.ndarray) -> bool:
    """Runs: a 32-bit count of empty pixels, one of full pixels, and those."""
    word = pixel = 0
    while pixel < len(pixels) and word + 4 <= len(words):
        pixel += int(words[word]) + 65536 * int(words[word + 1])
        full = int(words[word + 2]) + 65536 * int(words[word + 3])
        word += 4
        if pixel + full > len(pixels) or word + full > len(words):
            return False
        for step in range(full):
            pixels[pixel + step] = words[word + step]
        pixel, word = pixel + full, word + full
    return pixel == len(pixels) and not words[word:].any()  # what is left shows a wrong size
