import struct
from array import array
from types import SimpleNamespace

import cv2
import numpy as np
import pytest
from depth_encoders import compressed_depth, png, rvl, speckled

from headpose_ros.formats.depth import decode_compressed, decode_image

UNITS = np.array([[0, 1000, 258], [65535, 1, 40000]], np.uint16)
METRES = np.array([[np.nan, 1, 0.25], [np.inf, 0, 2.5]], np.float32)


def image(encoding="16UC1", is_bigendian=0, step=6, data=bytes(12), width=3, height=2):
    return SimpleNamespace(**{**locals(), "data": array("B", data)})


def compressed(format_text, data):
    return SimpleNamespace(format=format_text, data=array("B", data))


# What cv_bridge 1.16.2's cv2_to_imgmsg made of UNITS and METRES, in both byte orders.
@pytest.mark.parametrize(
    ("encoding", "is_bigendian", "step", "data", "expected"),
    [
        ("16UC1", 0, 6, "0000e8030201ffff0100409c", UNITS),
        ("mono16", 0, 6, "0000e8030201ffff0100409c", UNITS),
        ("16UC1", True, 6, "000003e80102ffff00019c40", UNITS),
        ("32FC1", 0, 12, "0000c07f0000803f0000803e0000807f0000000000002040", METRES),
        ("32FC1", True, 12, "7fc000003f8000003e8000007f8000000000000040200000", METRES),
    ],
)
def test_images_as_cv_bridge_builds_them(encoding, is_bigendian, step, data, expected):
    depth = decode_image(image(encoding, is_bigendian, step, bytes.fromhex(data)))
    np.testing.assert_array_equal(depth, expected)
    assert depth.dtype == expected.dtype


def test_png_as_cv_bridge_builds_it():
    data = bytes.fromhex(
        "89504e470d0a1a0a0000000d4948445200000003000000021000000000e88fe5850000001649444154081d"
        "636460607ef14f8af1ff7f46a639f6001f8804e245bdb3b00000000049454e44ae426082"
    )
    np.testing.assert_array_equal(decode_compressed(compressed("png", data)), UNITS)


@pytest.mark.parametrize("padding", [1, 2, 10])
def test_padded_rows(padding):
    data = b"".join(row.tobytes() + b"\xaa" * padding for row in UNITS)
    depth = decode_image(image(step=6 + padding, data=data))
    np.testing.assert_array_equal(depth, UNITS)
    assert depth.flags.aligned


def test_a_plain_image_is_not_copied():
    message = image()
    assert np.shares_memory(decode_image(message), np.frombuffer(message.data, np.uint8))


@pytest.mark.parametrize(
    ("message", "cause"),
    [
        (image("mono8"), "8 bits"),
        (image("8UC1"), "8 bits"),
        (image("rgb8"), "colour"),
        (image("8UC3"), "colour"),
        (image("64FC1"), "not a depth encoding"),
        (image(data=bytes(11)), "truncated: 11 of 12"),
        (image(step=5), "step of 5"),
        (image(width=4097, step=8194), "4097x2.*4096"),
        (image(height=0), "3x0"),
    ],
)
def test_bad_images_name_the_cause(message, cause):
    with pytest.raises(ValueError, match=cause):
        decode_image(message)


@pytest.mark.parametrize("codec", [png, rvl])
@pytest.mark.parametrize("depth", [*map(speckled, range(10)), UNITS * 0, UNITS | 1])
def test_compressed_depth_is_lossless(codec, depth):
    decoded = decode_compressed(compressed(*compressed_depth(depth, codec)))
    np.testing.assert_array_equal(decoded, depth)


def test_rvl_worked_by_hand():
    # Two empty, two full: +5 is 10, in nibbles A 1; -1 is 1. Then one empty, and none full.
    data = bytes(12) + struct.pack("<III", 5, 1, 0x22A11100)
    depth = decode_compressed(compressed("16UC1; compressedDepth rvl", data))
    assert depth.tolist() == [[0, 0, 5, 4, 0]]


@pytest.mark.parametrize("codec", [png, rvl])
def test_inverse_depth_gives_metres(codec):
    depth = decode_compressed(compressed(*compressed_depth(METRES, codec)))
    np.testing.assert_allclose(depth, [[np.nan, 1, 0.25], [np.nan, np.nan, 2.5]], atol=1e-3)
    assert depth.dtype == np.float32


@pytest.mark.parametrize("text", ["16UC1", "16UC1; compressedDepth", "mono16;compressedDepth png"])
def test_format_strings_of_every_version(text):
    _, data = compressed_depth(UNITS, png)
    np.testing.assert_array_equal(decode_compressed(compressed(text, data)), UNITS)


@pytest.mark.parametrize(
    ("text", "data", "cause"),
    [
        ("16UC1; jpeg compressed", cv2.imencode(".jpg", UNITS.astype("u1"))[1].tobytes(), "JPEG"),
        ("16UC1; png compressed", png(UNITS.astype("u1")), "8 bits"),
        ("png", png(np.dstack([UNITS] * 3)), "colour"),
        ("png", png(UNITS)[:-20], "truncated"),
        ("png", png(np.zeros((1, 4097), "u2")), "4097x1"),
        ("16UC1; compressedDepth rvl", bytes(12) + rvl(UNITS)[:-4], "truncated"),
        ("16UC1; compressedDepth rvl", bytes(12) + b"\xff" * 12, "4096"),
        ("16UC1; compressedDepth rvl", bytes(12) + rvl(UNITS) + b"more", "damaged"),
        ("16UC1; compressedDepth zstd", bytes(40), "neither PNG nor RVL"),
        ("32FC1; compressedDepth png", bytes(12) + png(UNITS), "no usable scale"),
        ("16UC1; compressedDepth", b"", "truncated"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_compressed_images_name_the_cause(text, data, cause):
    with pytest.raises(ValueError, match=cause):
        decode_compressed(compressed(text, data))
