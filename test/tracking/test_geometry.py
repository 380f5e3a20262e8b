import cv2
import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from headpose_ros import Camera
from headpose_ros.geometry import rotations, small_matrices
from headpose_ros.geometry.pose import Pose
from headpose_ros.geometry.projection import slopes_of
from headpose_ros.geometry.virtual_camera import IMAGE_UP, DepthImage, look_at, resample
from headpose_ros.tracking.angles import FACING, head_angles, head_rotation
from headpose_ros.tracking.filtering import estimate

SEEDS = range(20)


def random_estimate(rng):
    root = rng.normal(size=(6, 6))
    rotation = Rotation.from_rotvec(rng.normal(size=3)).as_matrix()
    return estimate.Estimate(rng.normal(size=3), rotation, root @ root.T + np.eye(6))


@pytest.mark.parametrize("angle", [0, 1e-9, 1e-3, 1, 3, np.pi - 1e-4, np.pi])
def test_rotation_vectors_agree_with_scipy(angle):
    for axis in np.random.default_rng(0).normal(size=(20, 3)):
        turn = angle * axis / np.linalg.norm(axis)
        matrix = Rotation.from_rotvec(turn).as_matrix()
        assert rotations.rotation_matrix(tuple(turn)) == pytest.approx(matrix, abs=1e-9)
        back = Rotation.from_rotvec(rotations.rotation_vector(matrix))
        assert back.as_matrix() == pytest.approx(matrix, abs=1e-6)


def test_estimates_survive_steps_and_changes_of_frame():
    for rng in map(np.random.default_rng, SEEDS):
        a, b = random_estimate(rng), random_estimate(rng)
        there = estimate.transformed(a, b.centre, b.rotation)
        assert there.centre == pytest.approx(b.rotation @ a.centre + b.centre)
        back = estimate.transformed(there, *Pose(b.centre, b.rotation).inverse())
        for after, before in zip(back, a, strict=True):
            assert after == pytest.approx(before)
        reached = estimate.retract(a, estimate.step_between(a, b), a.covariance)
        assert reached.rotation == pytest.approx(b.rotation)
        inverse, log_determinant = small_matrices.invert(a.covariance)
        assert inverse == pytest.approx(np.linalg.inv(a.covariance))
        assert log_determinant == pytest.approx(np.linalg.slogdet(a.covariance)[1])


def test_angles_have_the_documented_signs():
    assert head_rotation(0, 0, 0) == pytest.approx(FACING)
    assert head_rotation(0.3, 0, 0)[0, 0] > 0  # the person's left is the image's right
    assert head_rotation(0, 0.3, 0)[1, 0] > 0  # the nose dips
    assert head_rotation(0, 0, 0.3)[0, 2] < 0  # the scalp leans to the person's right


def test_angles_give_the_rotation_back_even_straight_down():
    rows = np.random.default_rng(0).uniform(-1, 1, (50, 3)) * (np.pi, np.pi / 2, np.pi)
    for row in rows:
        assert head_angles(head_rotation(*row)) == pytest.approx(tuple(row))
    for pitch in (np.pi / 2, -np.pi / 2):
        rotation = head_rotation(0.4, pitch, -0.9)
        assert head_rotation(*head_angles(rotation)) == pytest.approx(rotation)


TERMS = (-0.2, 0.05, 0.002, -0.003, 0.01, 0.1, 0.02, 0.01, 0.04, -0.02, -0.03, 0.02, 0.05, -0.08)


@pytest.mark.parametrize("mirrored", [False, True])
@pytest.mark.parametrize("distortion", [TERMS[:count] for count in (0, 8, 12, 14)])
def test_a_wall_stays_the_same_wall_through_any_lens_and_view(distortion, mirrored):
    camera = Camera(500, 540, 300, 250, 640, 480, distortion, mirrored)
    pixels = np.indices((480, 640))[::-1].reshape(2, -1).T.astype(float)[:, None]
    flat = cv2.undistortPoints(pixels, camera.matrix, np.array(distortion)).reshape(480, 640, 2)
    flat[..., 0] *= -1 if mirrored else 1
    assert slopes_of(camera, pixels[::999, 0]) == pytest.approx(flat.reshape(-1, 2)[::999])
    normal = np.array([0.5, -0.3, 1.0])
    image = DepthImage.wrap((1 / (flat @ normal[:2] + 1)).astype(np.float32), 1.0, camera.lens)
    rows, columns = (np.indices((32, 32)) - 15.5) / 200
    for rng in map(np.random.default_rng, SEEDS):
        view = look_at(
            np.array([*rng.uniform(-0.25, 0.25, 2), 1]), IMAGE_UP + rng.normal(0, 0.3, 3)
        )
        rays = np.stack([columns, rows, np.ones_like(rows)], -1) @ view.T
        assert resample(*image, view, 200.0, 32, 32) == pytest.approx(1 / (rays @ normal), rel=2e-3)


@pytest.mark.parametrize("target", [(0, 0, -1), (5, 0, 1), (np.nan, 0, 1)])
def test_nothing_is_read_outside_the_image(target):
    camera = Camera(50, 50, 31.5, 23.5, 64, 48, (-0.3, 0, 0, 0))
    image = DepthImage.wrap(np.full((48, 64), 900, np.uint16), 0.001, camera.lens)
    assert not resample(*image, look_at(np.array(target, float), IMAGE_UP), 99.0, 32, 32).any()
