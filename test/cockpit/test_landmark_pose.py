import numpy as np
import pytest
from stage import degrees_apart

from headpose_ros.evaluation.cockpit.landmarks import turning_errors_deg
from headpose_ros.tracking import model_folder
from headpose_ros.tracking.angles import head_rotation
from headpose_ros.tracking.colour import landmark_source
from headpose_ros.tracking.colour.personal_landmarks import PersonalLandmarks
from headpose_ros.tracking.filtering.estimate import Estimate
from headpose_ros.tracking.shape.head_model import HeadModel

GENERIC_M = HeadModel.load(model_folder.SHIPPED / model_folder.HEAD_MODEL).landmarks_m


def random_pose(rng):
    centre = rng.uniform((-0.2, -0.15, 1), (0.2, 0.15, 1)) * rng.uniform(0.3, 1.5)
    return Estimate(centre, head_rotation(*rng.uniform(-1, 1, 3) * (0.6, 0.3, 0.5)), np.eye(6))


def slopes(points_m, pose):
    points = points_m @ pose.rotation.T + pose.centre
    return points[:, :2] / points[:, 2:]


def test_a_first_pose_is_near_the_truth_and_never_mirrored():
    rng = np.random.default_rng(0)
    for _ in range(300):
        truth = random_pose(rng)
        seen = slopes(GENERIC_M + rng.normal(0, 0.002, (5, 3)), truth)
        found = landmark_source.first_pose(seen, GENERIC_M)
        assert degrees_apart(found, truth) < 20
        assert np.linalg.norm(found.centre - truth.centre) < 0.12 * truth.centre[2]


@pytest.mark.parametrize("seen", [np.zeros((5, 2)), np.linspace(0, 0.1, 10).reshape(5, 2)])
def test_points_that_make_no_face_give_no_pose(seen):
    assert landmark_source.first_pose(seen, GENERIC_M) is None


def test_a_profile_gives_no_pose():
    profile = Estimate(np.array([0, 0, 0.7]), head_rotation(1.4, 0, 0), np.eye(6))
    assert landmark_source.next_pose(slopes(GENERIC_M, profile), GENERIC_M, profile) is None


@pytest.mark.parametrize("seed", range(5))
def test_a_persons_landmarks_are_triangulated_as_they_turn(seed):
    rng, learned = np.random.default_rng(seed), PersonalLandmarks(GENERIC_M)
    own_m = GENERIC_M + rng.normal(0, 0.005, (5, 3))
    for pose in (random_pose(rng) for _ in range(40)):
        learned.learn(slopes(own_m, pose), pose)
    assert learned.points_m == pytest.approx(own_m, abs=0.0005)


def test_noisy_landmarks_of_a_turning_head_are_followed_within_five_degrees():
    errors = np.array([turning_errors_deg(seed) for seed in range(4)])
    assert np.percentile(errors, 95) < 5 and errors.max() < 10
