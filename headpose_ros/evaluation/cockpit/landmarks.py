"""The fallback's solver alone, on the simulated landmarks of a turning head."""

import numpy as np

from headpose_ros.evaluation.metrics import geodesic_rad
from headpose_ros.simulation.acting import swaying
from headpose_ros.simulation.filming import COLOUR_CAMERA, RATE_HZ
from headpose_ros.tracking import model_folder
from headpose_ros.tracking.angles import head_rotation
from headpose_ros.tracking.colour.landmark_source import next_pose
from headpose_ros.tracking.colour.personal_landmarks import PersonalLandmarks
from headpose_ros.tracking.filtering.estimate import Estimate
from headpose_ros.tracking.filtering.imm import ImmFilter
from headpose_ros.tracking.filtering.measurement import NO_BIAS
from headpose_ros.tracking.shape.head_model import CENTRE_M, NECK_PIVOT_M, HeadModel

NOISE_PX = 1.5
PERSONAL_M = 0.003  # how far each landmark lies from the generic head's, along each axis
NECK = np.array([0.0, 0.075, 0.695])  # which puts the sellion 0.6 m ahead
WITH_DEPTH_S, SECONDS = 4, 8


def turning_errors_deg(seed: int) -> np.ndarray:
    """±45° of yaw, ±20° of pitch and ±10° of roll. The depth goes half-way; a miss is 180°."""
    rng, model = (
        np.random.default_rng(seed),
        HeadModel.load(model_folder.SHIPPED / model_folder.HEAD_MODEL),
    )
    own_m = model.landmarks_m + rng.normal(0, PERSONAL_M, (5, 3))
    angles = swaying(np.radians([45, 20, 10]), [4, 2.9, 3.4], rng.uniform(0, 2 * np.pi, 3))
    learned, errors = PersonalLandmarks(model.landmarks_m), []
    for number in range(SECONDS * RATE_HZ):
        stamp = number / RATE_HZ
        rotation = head_rotation(*np.asarray(angles(stamp)))
        truth = Estimate(NECK + rotation @ (CENTRE_M - NECK_PIVOT_M), rotation, 1e-6 * np.eye(6))
        points = own_m @ rotation.T + truth.centre
        slopes = points[:, :2] / points[:, 2:] + rng.normal(0, NOISE_PX / COLOUR_CAMERA.fx, (5, 2))
        if stamp < WITH_DEPTH_S:
            motion = ImmFilter(truth, NO_BIAS, stamp)
            if number % 6 == 0:
                learned.learn(slopes, truth)
            continue
        if pose := next_pose(slopes, learned.points_m, motion.predict(stamp)):
            motion.update(pose, NO_BIAS, stamp)
        errors.append(geodesic_rad(motion.estimate.rotation, rotation) if pose else np.pi)
    return np.degrees(np.array(errors))
