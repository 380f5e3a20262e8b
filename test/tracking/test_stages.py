import numpy as np
import pytest

from headpose_ros.geometry.camera import Camera
from headpose_ros.simulation.mesh import Mesh
from headpose_ros.simulation.renderer import render
from headpose_ros.tracking import model_folder
from headpose_ros.tracking.angles import head_rotation
from headpose_ros.tracking.depth import icp, pnp
from headpose_ros.tracking.depth.crop import Crop
from headpose_ros.tracking.depth.detector import soft_nms
from headpose_ros.tracking.filtering.estimate import Estimate, step_between, stepped
from headpose_ros.tracking.filtering.imm import MotionFilter
from headpose_ros.tracking.fitting import Fitter
from headpose_ros.tracking.shape.head_model import HeadModel
from headpose_ros.tracking.shape.surface import ShapeBasis
from headpose_ros.tracking.sighting import Sighting

MODEL = HeadModel.load(model_folder.SHIPPED / model_folder.HEAD_MODEL)
VAGUE = np.diag([0.02] * 3 + [0.2] * 3) ** 2


def true_and_rough(seed):
    rng = np.random.default_rng(seed)
    truth = Estimate(np.array([0, 0, 0.8]), head_rotation(*rng.uniform(-0.5, 0.5, 3)), VAGUE)
    return truth, stepped(truth, rng.normal(0, [0.002] * 3 + [0.035] * 3), VAGUE)


def assert_near(found, truth, metres, degrees):
    step = step_between(found, truth)
    assert np.linalg.norm(step[:3]) < metres
    assert np.degrees(np.linalg.norm(step[3:])) < degrees


@pytest.mark.parametrize("seed", range(5))
def test_icp_finds_the_surface_behind_an_occluder(seed):
    truth, rough = true_and_rough(seed)
    mesh = Mesh.plain(MODEL.directions * MODEL.radii_m[:, None], MODEL.triangles, 1.0)
    depth, _ = render(mesh.placed(*truth[:2]), Camera(280, 280, 63.5, 63.5, 128, 128))
    depth[70:, :60] -= 0.025
    learned = ShapeBasis(MODEL).surface(MODEL.radii_m, np.zeros_like(MODEL.radii_m))
    pose, noise_m = rough, 0.002
    for _ in range(3):  # as over three frames, each of which also measures the noise
        pose, _, noise_m, _ = icp.align(learned, depth, 280.0, pose, rough, noise_m)
    assert_near(pose, truth, 0.001, 0.2)


@pytest.mark.parametrize("spread_rad, frames_doubted", [(0.2, range(13, 17)), (0.02, [0])])
def test_an_unsure_half_turn_between_two_frames_is_doubted_for_a_while(spread_rad, frames_doubted):
    blank = Crop(np.zeros((128, 128), np.float32), np.eye(3), 0.8)
    covariance = np.diag([0.005] * 3 + [spread_rad] * 3) ** 2
    left, right = (
        Estimate(np.array([0, 0, 0.8]), head_rotation(yaw, 0, 0), covariance) for yaw in (1.5, -1.5)
    )
    fitter = Fitter(ShapeBasis(MODEL))
    fitter.measure(Sighting(blank, 5, left), 0, None, "fusion")
    poses = [
        fitter.measure(Sighting(blank, 5, right), n / 30, left, "fusion") for n in range(1, 30)
    ]
    assert sum(np.allclose(pose.rotation, left.rotation) for pose in poses) in frames_doubted
    assert_near(poses[-1], right, 1e-6, 1e-3)


@pytest.mark.parametrize("seed", range(5))
def test_pnp_finds_the_pose_despite_stray_votes(seed):
    truth, rough = true_and_rough(seed)
    points = MODEL.keypoints_m @ truth.rotation.T + truth.centre
    votes = np.full((len(points), 9, 3), 0.8)
    votes[..., :2] = (0.8 * points[:, :2] / points[:, 2:])[:, None]
    votes[:, 0] = (0.1, -0.1, 0.05)
    refined, _ = pnp.refine(rough, pnp.consensus(votes), MODEL.keypoints_m, 0.8, 1.0)
    assert_near(refined, truth, 0.003, 0.2)
    assert_near(pnp.ransac_epnp(votes, MODEL.keypoints_m, 0.8, VAGUE), truth, 0.005, 1.0)


def test_soft_nms_drops_a_double_and_keeps_a_head_half_behind_another():
    boxes = np.array([[50, 50, 20, 24, 0.9], [51, 50, 20, 24, 0.8], [62, 50, 20, 24, 0.7]])
    first, second = soft_nms(boxes)
    assert (first[0], first[4], second[0]) == (50, 0.9, 62)
    assert 0.2 < second[4] < 0.7


def filtered_errors(yaw_at, noise_rad=0.003):
    rng, sigmas = np.random.default_rng(0), np.array([0.0003] * 3 + [noise_rad] * 3)
    motion, errors = None, []
    for stamp in np.arange(90) / 30:
        truth = Estimate(np.array([0, 0, 0.8]), head_rotation(yaw_at(stamp), 0, 0), VAGUE)
        measured = stepped(truth, rng.normal(0, sigmas), np.diag(2 * sigmas) ** 2)
        if motion is None:
            motion = MotionFilter(measured, stamp)
        else:
            errors.append(step_between(truth, motion.update(measured, stamp))[3:])
    return np.array(errors)


def test_the_filter_steadies_a_still_head():
    assert filtered_errors(lambda _: 0.2)[30:].std() < 0.003 / 2


def test_the_filter_keeps_up_with_a_sudden_turn_through_the_back():
    errors = filtered_errors(lambda stamp: 3.5 * max(stamp - 1, 0))
    assert np.degrees(np.abs(errors).max()) < 1
