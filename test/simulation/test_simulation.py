import numpy as np
import pytest

from headpose_ros import Camera
from headpose_ros.simulation.anatomy import load_anatomy
from headpose_ros.simulation.clips import demo_clip
from headpose_ros.simulation.headwear import HEADWEAR
from headpose_ros.simulation.mesh import merge
from headpose_ros.simulation.person import random_person
from headpose_ros.simulation.props import tilted
from headpose_ros.simulation.renderer import outer_radii, render
from headpose_ros.simulation.sensors import SENSORS
from headpose_ros.simulation.shapes import blob, panel

CAMERA = Camera(615, 600, 110, 70, 200, 150)


def wall(distance_m, rotation=None, reflectance=0.5):
    return panel(9, 9, reflectance).placed(np.array([0, 0, distance_m]), rotation)


def test_a_wall_that_reaches_behind_the_camera_is_rendered_exactly():
    rows, columns = np.indices((150, 200))
    rays = np.stack([(columns - 110) / 615, (rows - 70) / 600, np.ones_like(rows)], -1)
    for rng in map(np.random.default_rng, range(10)):
        rotation = tilted(rng, 0.3)
        depth, _ = render(merge([wall(5), wall(1, rotation)]), CAMERA)
        assert depth == pytest.approx(rotation[2, 2] / (rays @ rotation[:, 2]), rel=1e-5)


def test_the_outline_is_the_outermost_surface():
    mesh = merge([blob([0.1] * 3, 1), blob([0.05] * 3, 1)])
    directions = np.random.default_rng(0).normal(size=(200, 3))
    directions /= np.linalg.norm(directions, axis=1, keepdims=True)
    assert outer_radii(mesh.vertices, mesh.triangles, directions) == pytest.approx(0.1, rel=0.03)


def test_the_d435_has_a_tenth_of_a_pixel_of_noise():
    rng, errors = np.random.default_rng(0), []
    for _ in range(6):
        mesh = wall(1, tilted(rng, 0.3))
        errors.append(SENSORS["d435"].capture(mesh, CAMERA, rng) - render(mesh, CAMERA)[0])
    assert 0.0045 < np.std(errors) < 0.0065


@pytest.mark.parametrize("name", SENSORS)
def test_each_sensor_sees_a_ball_where_it_is(name):
    mesh = merge([wall(1.5), blob([0.05] * 3, 0.5).placed(np.array([0.01, 0, 0.8]))])
    depth = SENSORS[name].capture(mesh, CAMERA, np.random.default_rng(0))
    rows, columns = np.nonzero(np.abs(depth - 0.78) < 0.06)
    assert (columns.mean(), rows.mean()) == pytest.approx((110 + 615 / 80, 70), abs=3)
    assert np.median(depth[65:75, 113:123]) == pytest.approx(0.75, abs=0.006)


def test_time_of_flight_loses_dark_hair():
    dark = SENSORS["tof"].capture(wall(1, None, 0.01), CAMERA, np.random.default_rng(0))
    assert (dark > 0).mean() < 0.01


@pytest.mark.parametrize("name", HEADWEAR)
def test_headwear_lies_on_the_head(name):
    for rng in map(np.random.default_rng, range(3)):
        (piece,) = random_person(load_anatomy(), rng, wearing=[name]).headwear
        assert len(piece.triangles) and np.abs(piece.vertices).max() < 0.35


def test_a_clip_repeats_with_its_seed_and_its_truth_lies_on_the_face():
    first, again, other = (list(demo_clip("kinect", seconds=0.1, seed=seed)) for seed in (1, 1, 2))
    assert np.array_equal(first[2].depth, again[2].depth)
    assert not np.array_equal(first[2].depth, other[2].depth)
    u, v, z = first[2].camera.matrix @ first[2].truth[0].position
    assert first[2].depth[round(v / z), round(u / z)] == pytest.approx(1000 * z, abs=5)
