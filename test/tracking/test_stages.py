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
from headpose_ros.tracking.filtering.estimate import Estimate, retract, step_between
from headpose_ros.tracking.filtering.fusion import fuse
from headpose_ros.tracking.filtering.measurement import Measurement
from headpose_ros.tracking.shape.head_model import HeadModel
from headpose_ros.tracking.shape.surface import ShapeBasis

MODEL = HeadModel.load(model_folder.SHIPPED / model_folder.HEAD_MODEL)
VAGUE = np.diag([0.02] * 3 + [0.2] * 3) ** 2


def true_and_rough(seed):
    rng = np.random.default_rng(seed)
    truth = Estimate(np.array([0, 0, 0.8]), head_rotation(*rng.uniform(-0.5, 0.5, 3)), VAGUE)
    return truth, retract(truth, rng.normal(0, [0.002] * 3 + [0.035] * 3), VAGUE)


def assert_near(found, truth, metres, degrees):
    step = step_between(found, truth)
    assert np.linalg.norm(step[:3]) < metres
    assert np.degrees(np.linalg.norm(step[3:])) < degrees


def surface_and_crop(truth):
    mesh = Mesh.plain(MODEL.directions * MODEL.radii_m[:, None], MODEL.triangles, 1.0)
    depth, _ = render(mesh.placed(*truth[:2]), Camera(280, 280, 63.5, 63.5, 128, 128))
    learned = ShapeBasis(MODEL).surface(MODEL.radii_m, np.zeros_like(MODEL.radii_m))
    return learned, Crop(depth, np.eye(3), 280.0, 0.8, (0.0, 0.0, 0.8))


@pytest.mark.parametrize("seed", range(5))
def test_icp_finds_the_surface_behind_an_occluder(seed):
    truth, rough = true_and_rough(seed)
    surface, crop = surface_and_crop(truth)
    crop.depth[70:, :60] -= 0.025
    pose, noise_m = rough, 0.002
    for _ in range(3):  # as over three frames, each of which also measures the noise
        alignment = icp.align(surface, crop, pose, rough, noise_m)
        pose, noise_m = alignment.posterior, alignment.noise_m
    assert_near(pose, truth, 0.001, 0.2)


@pytest.mark.parametrize("seed", range(5))
def test_icp_does_not_count_its_prior_twice(seed):
    truth, rough = true_and_rough(seed)
    prior = rough._replace(covariance=VAGUE / 400)
    alignment = icp.align(*surface_and_crop(truth), prior, prior, 0.002)
    fused = fuse([Measurement("prior", prior), Measurement("icp", alignment.likelihood)]).estimate
    assert_near(fused, alignment.posterior, 2e-5, 0.02)
    assert fused.turn_variance == pytest.approx(alignment.posterior.turn_variance, rel=0.01)


@pytest.mark.parametrize("seed", range(5))
def test_pnp_finds_the_pose_despite_a_stray_keypoint(seed):
    truth, rough = true_and_rough(seed)
    points = MODEL.keypoints_m @ truth.rotation.T + truth.centre
    voted = np.column_stack([points[:, :2] / points[:, 2:], np.full(len(points), 0.002)])
    voted[seed, :2] += 0.1
    assert_near(pnp.fit_keypoints(rough, voted, MODEL.keypoints_m, 1.0), truth, 0.003, 0.2)


def test_soft_nms_drops_a_double_and_keeps_a_head_half_behind_another():
    boxes = np.array([[50, 50, 20, 24, 0.9], [51, 50, 20, 24, 0.8], [62, 50, 20, 24, 0.7]])
    first, second = soft_nms(boxes, 0.2)
    assert (first[0], first[4], second[0]) == (50, 0.9, 62)
    assert 0.2 < second[4] < 0.7
