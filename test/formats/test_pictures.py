from contextlib import suppress
from types import SimpleNamespace

import cv2
import numpy as np
import pytest
from depth_encoders import damaged, zstd_transport

from headpose_ros.formats.picture import bgr_copy, picture_of
from headpose_ros.formats.raw_image import zstd

BGRA = np.random.default_rng(0).integers(0, 256, (4, 6, 4), np.uint8)
ORDERS = {"bgr8": [0, 1, 2], "rgb8": [2, 1, 0], "bgra8": [0, 1, 2, 3], "rgba8": [2, 1, 0, 3]}


def message(encoding, padding=0, **changes):
    rows = np.pad(BGRA[..., ORDERS.get(encoding, [0])].reshape(4, -1), ((0, 0), (0, padding)))
    fields = {"width": 6, "height": 4, "step": rows.shape[1], "data": rows.tobytes()}
    return SimpleNamespace(encoding=encoding, is_bigendian=0, **fields | changes)


@pytest.mark.parametrize("padding", [0, 3])
@pytest.mark.parametrize("encoding", [*ORDERS, "mono8", "8UC1"])
def test_every_encoding_gives_bgr_or_grey(encoding, padding):
    expected = BGRA[..., :3] if encoding in ORDERS else BGRA[..., 0]
    assert np.array_equal(picture_of(message(encoding, padding)).decode(), expected)


@pytest.mark.parametrize("padding", [0, 3])
@pytest.mark.parametrize("encoding", [*ORDERS, "mono8"])
def test_every_encoding_can_be_copied_to_draw_on(encoding, padding):
    pixels = picture_of(message(encoding, padding)).decode()
    copy = bgr_copy(pixels)
    assert np.array_equal(copy, BGRA[..., :3] if encoding in ORDERS else BGRA[..., [0, 0, 0]])
    assert copy.flags.c_contiguous and copy.flags.writeable and not np.shares_memory(copy, pixels)


@pytest.mark.parametrize("fault", [{"data": b"cut"}, {"step": 6}, {"width": 0}, {"height": 10**6}])
def test_a_malformed_image_is_refused(fault):
    with pytest.raises(ValueError, match="image"):
        picture_of(message("rgb8", **fault)).decode()


@pytest.mark.parametrize("encoding", ORDERS)
def test_raw_colour_is_not_copied(encoding):
    image = message(encoding)
    assert np.shares_memory(picture_of(image).decode(), np.frombuffer(image.data, np.uint8))


def test_16_bit_infrared_is_stretched_past_its_glints():
    pixels = np.tile(np.linspace(0, 1000, 256).astype("u2"), (256, 1))
    pixels[0, 0] = 65535
    image = message("mono16", width=256, height=256, step=512, data=pixels.tobytes())
    assert picture_of(image).decode()[9, [0, 124, 255]] == pytest.approx([0, 128, 255], abs=2)


def compressed():
    smooth = cv2.resize(BGRA[..., :3], (96, 64), interpolation=cv2.INTER_CUBIC)
    for suffix in (".png", ".jpg"):
        yield (
            smooth,
            f"rgb8; {suffix[1:]} compressed bgr8",
            cv2.imencode(suffix, smooth)[1].tobytes(),
        )
    yield smooth, *zstd_transport(smooth[..., ::-1], "rgb8")
    yield smooth, *zstd_transport(smooth, "bgr8", zstd.compress)


@pytest.mark.parametrize("case", compressed(), ids=["png", "jpeg", "gzip", "zstd"])
def test_compressed_images_tell_their_size_undecoded_and_survive_damage(case):
    pixels, format_, data = case
    width, height, decode = picture_of(SimpleNamespace(format=format_, data=data))
    assert (width, height) == (96, 64) and np.abs(decode().astype(int) - pixels).mean() < 4
    for copy in damaged(data, seed=0, count=200):
        with suppress(ValueError):
            assert picture_of(SimpleNamespace(format=format_, data=copy)).decode().dtype == np.uint8


def test_a_jpeg_that_is_too_large_is_refused_undecoded():
    data = cv2.imencode(".jpg", np.zeros((8, 5000), np.uint8))[1].tobytes()
    with pytest.raises(ValueError, match="5000x8"):
        picture_of(SimpleNamespace(format="jpeg", data=data))
