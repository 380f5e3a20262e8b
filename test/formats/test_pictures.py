from types import SimpleNamespace

import numpy as np
import pytest

from headpose_ros.formats.picture import picture_of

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


@pytest.mark.parametrize("fault", [{"data": b"cut"}, {"step": 6}, {"width": 0}, {"height": 10**6}])
def test_a_malformed_image_is_refused(fault):
    with pytest.raises(ValueError, match="image"):
        picture_of(message("rgb8", **fault)).decode()
