import numpy as np
import pytest

from headpose_ros import Camera
from headpose_ros.evaluation.unseen_stereo import CensusStereo
from headpose_ros.simulation.mesh import merge
from headpose_ros.simulation.sensors import SENSORS
from headpose_ros.simulation.shapes import blob, panel

CAMERA = Camera(615, 600, 110, 70, 200, 150)


def wall(distance_m):
    return panel(9, 9, 0.5).placed(np.array([0, 0, distance_m]))


def test_it_sees_a_ball_where_it_is():
    mesh = merge([wall(1.5), blob([0.05] * 3, 0.5).placed(np.array([0.01, 0, 0.8]))])
    depth = CensusStereo().capture(mesh, CAMERA, np.random.default_rng(0))
    rows, columns = np.nonzero(np.abs(depth - 0.78) < 0.06)
    assert (columns.mean(), rows.mean()) == pytest.approx((110 + 615 / 80, 70), abs=3)
    assert np.median(depth[65:75, 113:123]) == pytest.approx(0.75, abs=0.006)


def test_it_flattens_a_nose_more_than_the_simulated_d435_does():
    mesh = merge([wall(1), blob([0.012, 0.02, 0.025], 0.5).placed(np.array([0, 0, 1]))])
    census_m, d435_m = (
        1 - sensor.capture(mesh, CAMERA, np.random.default_rng(0))[67:74, 107:114].mean()
        for sensor in (CensusStereo(), SENSORS["d435"])
    )
    assert 0.002 < census_m < d435_m
