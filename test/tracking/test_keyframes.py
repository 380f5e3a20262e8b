"""Between keyframes, one source follows a head with no network."""

from functools import cache

import numpy as np
import pytest
from scipy.spatial.transform import Rotation
from stage import CAMERA, actor, degrees_apart, mm_apart, person, shot

from headpose_ros import ColorImage, HeadTracker
from headpose_ros.simulation.acting import backdrop, facing_camera, staged
from headpose_ros.simulation.clips import demo_clip
from headpose_ros.simulation.portrait import portrait
from headpose_ros.tracking import tuning
from headpose_ros.tracking.colour.face_mesh import GENERIC_FACE
from headpose_ros.tracking.colour.face_template import FaceTemplate
from headpose_ros.tracking.colour.placed_image import FreezeWatch, PlacedImage
from headpose_ros.tracking.depth.regression import PoseRegressor
from headpose_ros.tracking.filtering.estimate import UNINFORMATIVE, Estimate, step_between
from headpose_ros.tracking.filtering.fusion import fuse
from headpose_ros.tracking.filtering.gating import gate
from headpose_ros.tracking.filtering.measurement import Measurement
from headpose_ros.tracking.keyframe import keyframe_of
from headpose_ros.tracking.shape.head_model import centre_of


@pytest.fixture
def readings(monkeypatch):
    """Grows by one whenever the pose network reads a crop."""
    crops, read = [], PoseRegressor.read
    monkeypatch.setattr(PoseRegressor, "read", lambda *call: crops.append(call) or read(*call))
    return crops


@cache
def still_head():
    return [shot(actor(15, 5), seconds=n / 30)[0] for n in range(10)]


@cache
def distant_turn():
    return list(demo_clip(distance_m=2.0, seconds=1.0, color=True))


def tracked(depths, readings, rate_hz=30):
    """The heads in each frame, and whether the network read it."""
    tracker, results = HeadTracker(CAMERA), []
    for number, depth in enumerate(depths):
        readings.clear()
        results.append((tracker.update(depth, number / rate_hz), bool(readings)))
    return zip(*results, strict=True)


def test_icp_follows_a_near_head_to_the_poses_that_all_sources_give(readings, monkeypatch):
    heads, were_read = tracked(still_head() * 3, readings)
    monkeypatch.setattr(tuning, "KEYFRAME_EVERY_S", 0)
    expected, were_all_read = tracked(still_head() * 3, readings)
    assert all(were_all_read) and 4 <= sum(were_read[10:]) <= 8
    for (head,), (other,) in zip(heads, expected, strict=True):
        assert degrees_apart(head, other) < 0.6 and mm_apart(head, other) < 1.5


def test_the_rounding_of_stamps_changes_no_pose():
    def rotations(stamp_of):
        tracker, depths = HeadTracker(CAMERA), enumerate(still_head() * 6)
        return np.array([tracker.update(depth, stamp_of(n))[0].rotation for n, depth in depths])

    exact, rounded = rotations(lambda n: n / 30), rotations(lambda n: round(100.1 + n / 30, 6))
    assert rounded == pytest.approx(exact, abs=1e-5)


def test_a_slow_cameras_frames_are_all_keyframes(readings):
    assert all(list(tracked(still_head() * 2, readings, rate_hz=10))[1])


@pytest.mark.parametrize("frames", range(20, 25))
def test_a_head_that_vanishes_between_keyframes_has_no_pose(readings, frames):
    heads, _ = tracked([*(still_head() * 3)[:frames], shot()[0]], readings)
    assert heads[-2] and not heads[-1]


@pytest.mark.parametrize("late_frames", [0, 2])
def test_the_image_follows_a_distant_head_that_turns(data, readings, late_frames):
    tracker, frames, errors_deg = HeadTracker(CAMERA), distant_turn(), []
    readings.clear()
    for frame, taken in zip(frames[late_frames:], frames, strict=False):
        image = ColorImage(taken.image.pixels, stamp=taken.stamp)
        (head,) = tracker.update(frame.depth, frame.stamp, image=image)
        errors_deg.append(degrees_apart(head, frame.truth[0]))
    assert head.source == "depth+image" and len(readings) < len(frames) / 2
    assert np.mean(errors_deg) < 8


@pytest.mark.parametrize("frames", range(10, 15))
@pytest.mark.parametrize("behind_mm", [0, 3500])
def test_a_face_that_only_the_image_still_shows_has_no_pose(data, frames, behind_mm):
    tracker, (*before, last) = HeadTracker(CAMERA), distant_turn()[:frames]
    assert all(tracker.update(frame.depth, frame.stamp, image=frame.image) for frame in before)
    assert not tracker.update(np.full_like(last.depth, behind_mm), last.stamp, image=last.image)


def pictured(angles_deg, at=(0, 0, 0)):
    scene = staged([actor(*angles_deg, at=at)], backdrop(), facing_camera(2.0), 0)
    head = scene.heads[0]
    pixels = portrait(scene.mesh, [(person().face, head)], CAMERA)
    return pixels, Estimate(centre_of(*head), np.ascontiguousarray(head.rotation), UNINFORMATIVE)


def step_by_template(before, head, after):
    first, second = (
        PlacedImage(ColorImage(pixels), np.zeros((1, 1)), CAMERA, None, FreezeWatch())
        for pixels in (before, after)
    )
    template = FaceTemplate(first, head, np.load(GENERIC_FACE).astype(float))
    return template.step_in(second, np.zeros(6), np.zeros(6))


@pytest.mark.parametrize("seed", range(5))
def test_a_template_finds_an_unforeseen_step_at_any_exposure(seed):
    rng = np.random.default_rng(seed)
    angles_deg, turn_deg = (
        rng.uniform(-1, 1, 3) * (30, 15, 10),
        Rotation.random(None, rng).apply([5, 0, 0]),
    )
    before, head = pictured(angles_deg)
    after, moved = pictured(angles_deg + turn_deg, at=rng.uniform(-0.005, 0.005, 3))
    step = step_by_template(before, head, (after * rng.uniform(0.5, 1)).astype(np.uint8))
    error = step - step_between(head, moved)
    assert np.degrees(np.linalg.norm(error[3:])) < 2.5 and np.linalg.norm(error[:2]) < 0.005


def test_a_template_gives_up_on_a_face_that_is_covered_or_gone():
    before, head = pictured((10, 0, 0))
    u, v, z = CAMERA.matrix @ head.centre
    covered = before.copy()
    covered[round(v / z) + 5 :, : round(u / z) + 10] = 200
    assert step_by_template(before, head, before) == pytest.approx(np.zeros(6), abs=1e-6)
    for after in (covered, np.zeros_like(before), np.roll(before, 40, axis=1)):
        assert step_by_template(before, head, after) is None


@pytest.mark.parametrize(
    ("network_sigma_rad", "apart_rad", "evidence", "is_keyframe"),
    [(0.1, 0.1, 10, True), (0.02, 0, 10, False), (0.1, 1.0, 10, False), (0.1, 0.1, 2, False)],
    ids=["led", "shared", "contradicted", "faint"],
)
def test_only_a_clear_head_with_one_undisputed_leader_is_followed(
    network_sigma_rad, apart_rad, evidence, is_keyframe
):
    def measurement(name, yaw_rad, sigma_rad, evidence=0):
        rotation = Rotation.from_euler("y", yaw_rad).as_matrix()
        return Measurement(name, Estimate(np.ones(3), rotation, sigma_rad**2 * np.eye(6)), evidence)

    both = [
        measurement("network", apart_rad, network_sigma_rad, evidence),
        measurement("icp", 0, 0.02),
    ]
    assert bool(keyframe_of(both, fuse(gate(both)), 0.0)) == is_keyframe
