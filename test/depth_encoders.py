"""Depth encoded as ROS's image transports do it, written apart from the decoders under test."""

import gzip
import struct
from itertools import groupby

import cv2
import numpy as np

INVERSE_SCALE, INVERSE_OFFSET = 10100.0, -1009.0  # the transport's defaults: 10 m, quantisation 100


def png(image):
    return cv2.imencode(".png", image)[1].tobytes()


def rvl(image):
    """Width, height and the stream."""
    numbers, previous, after_empty = [], 0, False
    for is_full, run in groupby(image.ravel().tolist(), key=bool):
        run = list(run)
        numbers += [0, len(run)] if is_full and not after_empty else [len(run)]
        for value in run if is_full else ():
            step, previous = value - previous, value
            numbers.append(2 * step if step >= 0 else -2 * step - 1)
        after_empty = not is_full
    digits = []
    for number in numbers + [0] * after_empty:
        *lower, highest = reversed(f"{number:o}")
        digits += [f"{int(digit) + 8:x}" for digit in lower] + [highest]
    words = np.frombuffer(bytes.fromhex("".join(digits) + "0" * (-len(digits) % 8)), ">u4")
    return struct.pack("<II", *image.shape[::-1]) + words.astype("<u4").tobytes()


def compressed_depth(image, codec):
    """The format and the data of a compressedDepth message. `codec` is `png` or `rvl`."""
    encoding = "16UC1"
    if image.dtype == np.float32:
        encoding = "32FC1"
        with np.errstate(all="ignore"):
            inverse = INVERSE_SCALE / image + INVERSE_OFFSET
            image = np.where((image > 0) & (image < 10), inverse, 0).astype(np.uint16)
    header = struct.pack("<iff", 0, INVERSE_SCALE, INVERSE_OFFSET)
    return f"{encoding}; compressedDepth {codec.__name__}", header + codec(image)


def zstd_transport(pixels, encoding="16UC1", compress=gzip.compress):
    """The format and the data of a message of the zstd transport. Jazzy's holds gzip."""
    header = struct.pack("<IIBII", *pixels.shape[:2], 0, pixels[0].nbytes, len(encoding))
    return "zstd", header + encoding.encode() + compress(pixels.tobytes())


def biwi_runs(image):
    data, empty = struct.pack("<ii", *image.shape[::-1]), 0
    for is_full, run in groupby(image.ravel().tolist(), key=bool):
        run = list(run)
        if is_full:
            data += struct.pack(f"<ii{len(run)}H", empty, len(run), *run)
        empty = 0 if is_full else len(run)
    return data + struct.pack("<ii", empty, 0) * bool(empty)


def speckled(seed, shape=(12, 16)):
    """Random depth with holes, which uses the whole range of 16 bits."""
    random = np.random.default_rng(seed)
    return (random.integers(0, 65536, shape) * (random.random(shape) < 0.7)).astype(np.uint16)


def damaged(data, seed, count):
    """Copies of `data`, cut short or with bytes changed, inserted or removed."""
    random = np.random.default_rng(seed)
    for _ in range(count):
        copy = bytearray(data)
        for _ in range(random.integers(1, 4)):
            start = random.integers(min(len(copy), random.choice([32, len(data)])) + 1)
            size = random.integers(5)
            filler = (random.bytes(size), b"\xff" * size, bytes(size))[random.integers(3)]
            copy[start : start + random.choice([size, size, size, 0, 3, len(data)])] = filler
        yield bytes(copy)
