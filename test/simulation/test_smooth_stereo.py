from itertools import islice

import numpy as np
import pytest

from headpose_ros import Camera
from headpose_ros.simulation import disparity_filters as filters
from headpose_ros.simulation.lookalikes import LOOKALIKES
from headpose_ros.simulation.mesh import merge
from headpose_ros.simulation.random_smoothing import smooth_captures
from headpose_ros.simulation.renderer import render
from headpose_ros.simulation.scenes import viewpoint
from headpose_ros.simulation.shapes import blob, panel
from headpose_ros.simulation.smooth_stereo import SmoothStereo

CAMERA = Camera(600, 600, 59.5, 59.5, 120, 120)


def before_a_wall(mesh, distance_m):
    wall = panel(9, 9, 0.5).placed(np.array([0, 0, 0.6]))
    return merge([wall, mesh]).placed(np.array([0, 0, distance_m]))


def capture(mesh, **settings):
    sensor = SmoothStereo(noise_px=0, waves_px=0, raggedness_px=0, **settings)
    return sensor.capture(mesh, CAMERA, np.random.default_rng(0))


def test_the_outline_of_a_distant_board_rolls_off_into_the_wall():
    row = capture(before_a_wall(blob((0.1, 0.1, 0.01), 0.5, 0.1), 2.2))[60]
    assert (row[60], row[0]) == pytest.approx((2.19, 2.8), abs=0.01)
    assert np.count_nonzero((row > 2.25) & (row < 2.75)) > 12


def test_flattening_takes_the_relief_and_leaves_the_outline():
    mesh = before_a_wall(
        merge([blob((0.1, 0.1, 0.01), 0.5, 0.1), blob([0.02, 0.02, 0.05], 0.5)]), 2
    )
    plain, flat = (capture(mesh, blur_px=1, flattening_px=px) for px in (0, 8))
    assert 1.99 - flat[60, 60] < (1.99 - plain[60, 60]) / 3
    assert (flat < 2.3).sum() == pytest.approx((plain < 2.3).sum(), rel=0.05)


@pytest.mark.parametrize(("reflectance", "kept"), [(0.03, 0.72), (0.9, 1.0)])
def test_only_dark_things_are_eaten_into(reflectance, kept):
    mesh = before_a_wall(blob((0.1, 0.1, 0.01), reflectance, 0.1), 2)
    whole, eaten = (
        (np.abs(capture(mesh, blur_px=0.5, dark_loss_px=px) - 2) < 0.3).sum() for px in (0, 5)
    )
    assert eaten / whole == pytest.approx(kept, abs=0.1)


@pytest.mark.parametrize("faceless", [False, True])
def test_random_cameras_differ_but_see_a_ball_where_it_is(faceless):
    mesh, middles_m = before_a_wall(blob([0.1] * 3, 0.5), 1.5), []
    for rng in map(np.random.default_rng, range(12)):
        one, other = islice(smooth_captures(mesh, CAMERA, rng, faceless), 2)
        assert np.isfinite(one).all() and not np.array_equal(one, other)
        middles_m.append(np.median(one[50:70, 50:70]))
    assert np.median(middles_m) == pytest.approx(1.405, abs=0.012)


def test_a_blur_neither_fills_holes_nor_is_pulled_by_them():
    disparity = np.where(np.random.default_rng(0).random((20, 30)) < 0.3, 0, np.float32(9))
    np.testing.assert_allclose(
        filters.blurred(disparity, np.ones_like(disparity), 3, 50), disparity
    )


def test_holes_are_filled_only_within_reach():
    row = np.array([[0, 5, 0, 0, 0, 0, 0, 9, 0, 2]], np.float32)
    assert filters.filled_from_the_left(row, 2).tolist() == [[0, 5, 5, 5, 0, 0, 0, 9, 9, 2]]
    assert filters.filled_from_around(row, 1, True).tolist() == [[5, 5, 5, 0, 0, 0, 9, 9, 9, 2]]
    assert filters.filled_from_around(row, 1, False).tolist() == [[5, 5, 5, 0, 0, 0, 9, 9, 2, 2]]


def test_decimation_leaves_one_reading_in_each_square():
    ramp = np.tile(np.arange(1, 10, dtype=np.float32), (3, 1))
    assert filters.decimated(ramp, 3).tolist() == [[2, 2, 2, 5, 5, 5, 8, 8, 8]] * 3


@pytest.mark.parametrize("lookalike", LOOKALIKES)
def test_a_lookalike_stands_where_a_head_would(lookalike):
    for rng in map(np.random.default_rng, range(4)):
        depth, _ = render(lookalike(rng).seen_from(viewpoint(np.zeros(3), 2, 0, 0)), CAMERA)
        assert np.median(depth[55:65, 55:65]) == pytest.approx(1.9, abs=0.3)
