import numpy as np
import pytest
from stage import CAMERA

from headpose_ros.geometry.virtual_camera import IMAGE_UP
from headpose_ros.tracking import model_folder
from headpose_ros.tracking.angles import head_rotation
from headpose_ros.tracking.filtering.estimate import Estimate, retract, step_between
from headpose_ros.tracking.filtering.fusion import fuse
from headpose_ros.tracking.filtering.gating import gate, mahalanobis_squared
from headpose_ros.tracking.filtering.imm import ImmFilter
from headpose_ros.tracking.filtering.measurement import NO_BIAS, Measurement
from headpose_ros.tracking.observation import Observation
from headpose_ros.tracking.shape.head_model import HeadModel
from headpose_ros.tracking.shape.person import Person
from headpose_ros.tracking.shape.surface import ShapeBasis
from headpose_ros.tracking.tracks.score import Score
from headpose_ros.tracking.tracks.track import Track

CENTRE = np.array([0, 0, 0.8])


def turned(yaw, sigma_rad):
    covariance = np.diag([0.1 * sigma_rad] * 3 + [sigma_rad] * 3) ** 2
    return Estimate(CENTRE, head_rotation(yaw, 0, 0), covariance)


def yaw_of(estimate):
    return -step_between(turned(0, 1), estimate)[4]


@pytest.mark.parametrize("seed", range(10))
def test_fusion_adds_information_in_any_order(seed):
    rng = np.random.default_rng(seed)
    steps, roots = rng.normal(0, 0.003, (3, 6)), rng.normal(0, 0.02, (3, 6, 12))
    origin, covariances = turned(0.3, 1), roots @ roots.transpose(0, 2, 1)
    given = [
        Measurement("", retract(origin, *each)) for each in zip(steps, covariances, strict=True)
    ]
    information = np.linalg.inv(covariances)
    expected = np.linalg.solve(information.sum(0), np.einsum("nij,nj->i", information, steps))
    for order in (given, given[::-1]):
        fused = fuse(order).estimate
        assert fused.covariance == pytest.approx(np.linalg.inv(information.sum(0)))
        assert step_between(origin, fused) == pytest.approx(expected, abs=3e-5)


def test_a_precise_measurement_of_motion_does_not_shrink_its_own_bias():
    bias = turned(0, 0.2).covariance
    fused = fuse([Measurement("", turned(0, 0.2)), Measurement("", turned(0, 0.002), bias=bias)])
    assert fused.bias == pytest.approx(bias, rel=0.01)


def test_a_contradicting_measurement_hardly_moves_a_surer_one():
    sure, near, far = (Measurement("", turned(*a)) for a in ((0, 0.02), (0.03, 0.03), (0.6, 0.03)))
    assert yaw_of(fuse(gate([near, sure])).estimate) == pytest.approx(0.03 * 4 / 13)
    assert abs(yaw_of(fuse(gate([far, sure])).estimate)) < 0.002


def filtered_errors(yaw_at, noise_rad=0.003):
    rng, sigmas = np.random.default_rng(0), np.array([0.0003] * 3 + [noise_rad] * 3)
    motion, errors = None, []
    for stamp in np.arange(90) / 30:
        truth = turned(yaw_at(stamp), 1)
        measured = retract(truth, rng.normal(0, sigmas), np.diag(2 * sigmas) ** 2)
        if motion is None:
            motion = ImmFilter(measured, NO_BIAS, stamp)
        else:
            motion.update(measured, NO_BIAS, stamp)
            errors.append(step_between(truth, motion.estimate)[3:])
    return np.array(errors)


def test_the_filter_steadies_a_still_head():
    assert filtered_errors(lambda _: 0.2)[30:].std() < 0.003 / 2


def test_the_filter_keeps_up_with_a_sudden_turn_through_the_back():
    errors = filtered_errors(lambda stamp: 3.5 * max(stamp - 1, 0))
    assert np.degrees(np.abs(errors).max()) < 1


def test_the_filter_neither_averages_its_error_away_nor_takes_on_one_weak_frames():
    good, motion = turned(0, 0.02), ImmFilter(turned(0, 0.02), NO_BIAS, 0)
    for number in range(1, 60):
        motion.update(good, NO_BIAS, number / 30)
    assert motion.estimate.covariance == pytest.approx(good.covariance)
    motion.update(turned(0.3, 0.4), NO_BIAS, 2)
    assert abs(yaw_of(motion.estimate)) < 0.001 and motion.estimate.turn_variance < 0.025**2


@pytest.mark.parametrize(("sigma_rad", "frames_doubted"), [(0.2, range(13, 17)), (0.02, [0])])
def test_an_unsure_half_turn_is_doubted_and_the_covariance_holds_both(sigma_rad, frames_doubted):
    left, right = turned(1.5, sigma_rad), turned(-1.5, sigma_rad)
    basis = ShapeBasis(HeadModel.load(model_folder.SHIPPED / model_folder.HEAD_MODEL))
    track, doubted = Track(left, 0, Person(basis)), 0
    for number, pose in enumerate([left] * 5 + [right] * 30):
        seen = Observation(number / 30, None, CAMERA, IMAGE_UP)
        track.correct(seen, track.predict(seen), fuse([Measurement("", pose)]))
        track.add_evidence(5, seen)
        head = track.head()
        if pose is right and yaw_of(track.estimate) > 1.4:
            doubted += 1
            assert mahalanobis_squared(Estimate(CENTRE, head.rotation, head.covariance), right) < 5
    assert doubted in frames_doubted
    assert yaw_of(track.estimate) == pytest.approx(-1.5, abs=0.02)


def scored(evidence, rate_hz=30):
    score, states = Score(0), []
    for number, each in enumerate(evidence):
        score.add(each, number / rate_hz)
        states.append(score.is_confirmed and not score.is_clutter)
    return states


def test_a_clear_head_is_confirmed_at_once_and_a_faint_one_in_time():
    assert scored([15])[0]
    faint = scored([8] * 30)
    assert not faint[0] and faint[-1]


def test_one_lucky_frame_does_not_make_a_head_for_good():
    lucky = scored([9] + [0.2] * 60)
    assert lucky[0] and not any(lucky[50:])
