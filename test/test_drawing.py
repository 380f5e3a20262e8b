import numpy as np
import pytest

from headpose_ros import Camera, Head
from headpose_ros.drawing import AXIS_COLOURS, draw_heads, shade_depth
from headpose_ros.tracking.angles import head_rotation

CAMERA = Camera(600, 600, 320, 240, 640, 480)
NOTHING = np.zeros((480, 640), np.uint16)


def head(angles=(0, 0, 0), z=1.0):
    return Head(1, np.array([0, 0, z]), head_rotation(*angles), np.eye(6), 1.0)


@pytest.mark.parametrize(
    ("angles", "axis", "direction"),
    [
        ((0.5, 0, 0), 0, (1, 0)),  # the person's left is the image's right
        ((0, 0.5, 0), 0, (0, 1)),  # down
        ((0, 0, 0.5), 2, (-1, -1)),  # the scalp leans to the person's right
        ((0, 0, 0), 1, (1, 0)),
    ],
)
def test_axes_point_as_the_angles_say(angles, axis, direction):
    picture = draw_heads(NOTHING, CAMERA, [head(angles)])
    rows, columns = np.nonzero((picture == AXIS_COLOURS[axis]).all(axis=2))
    offset = np.array([columns.mean() - 320, rows.mean() - 240])
    assert tuple(np.sign(offset) * (abs(offset) > 5)) == direction


def test_a_head_behind_the_camera_has_no_axes():
    assert not draw_heads(NOTHING, CAMERA, [head(z=-1)])[40:].any()


def test_every_way_to_say_no_reading_is_black():
    units, metres = NOTHING + 1000, np.ones((480, 640), np.float32)
    units[:4], units[2:4] = 0, 65535
    metres[:4] = [[0], [np.nan], [np.inf], [-np.inf]]
    picture = shade_depth(units, CAMERA)
    np.testing.assert_allclose(picture, shade_depth(metres, CAMERA), atol=1)
    assert not picture[:4].any()
    assert picture[4:].all()
