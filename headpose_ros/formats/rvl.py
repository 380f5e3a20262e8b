"""RVL, the run-length and variable-length depth codec of Wilson (2017)."""

import numpy as np

from headpose_ros.compiled import compiled

_MAX_NUMBER_BITS = 30  # far more than a run over the largest image needs


def decode_rvl(data: bytes, width: int, height: int) -> np.ndarray:
    """The uint16 image in an RVL stream."""
    image = np.zeros((height, width), np.uint16)
    if not _fill(np.frombuffer(data, "<u4", len(data) // 4), image.reshape(-1)):
        raise ValueError(f"the RVL data is truncated or damaged: it is no {width}x{height} image")
    return image


@compiled
def _fill(words: np.ndarray, pixels: np.ndarray) -> bool:
    """Pairs of runs, empty then full; a full pixel is its zigzag-coded step from the last."""
    nibble = pixel = value = 0
    while pixel < len(pixels):
        empty, nibble = _read_number(words, nibble)
        full, nibble = _read_number(words, nibble)
        if empty < 0 or full < 0 or pixel + empty + full > len(pixels):
            return False
        pixel += empty
        for _ in range(full):
            step, nibble = _read_number(words, nibble)
            if step < 0:
                return False
            value += (step >> 1) ^ -(step & 1)
            pixels[pixel] = value & 0xFFFF
            pixel += 1
    return not words[(nibble + 7) >> 3 :].any()  # what is left shows damage, or a wrong size


@compiled
def _read_number(words: np.ndarray, nibble: int) -> tuple[int, int]:
    """Three bits a nibble, lowest first, while its top bit is set. -1 where there is none."""
    number = shift = 0
    while shift < _MAX_NUMBER_BITS and nibble < 8 * len(words):
        bits = np.int64(words[nibble >> 3]) >> (28 - 4 * (nibble & 7))
        nibble += 1
        number |= int(bits & 7) << shift
        if not bits & 8:
            return number, nibble
        shift += 3
    return -1, nibble
