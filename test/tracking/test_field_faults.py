"""Faults of tracking and geometry that users of other head trackers report."""

from dataclasses import replace

import cv2
import numpy as np
import pytest
from stage import CAMERA, actor, degrees_apart, follow, mm_apart, person, shot

from headpose_ros import Camera, HeadTracker
from headpose_ros.simulation import props
from headpose_ros.simulation.acting import facing_camera
from headpose_ros.simulation.anatomy import load_anatomy
from headpose_ros.tracking.angles import head_angles


def test_angles_stay_put_as_the_head_slides_across_the_image():
    places = [(0, y, 0.4 * y) for y in np.linspace(-0.28, 0.28, 25)]
    angles = [head.angles for (head,) in follow(shot(actor(at=at)) for at in places)]
    assert np.degrees(np.abs(angles - np.mean(angles, 0)).max()) < 2  # the bearing moves 38°


@pytest.mark.parametrize(("azimuth", "elevation"), [(0, 25), (0, -25), (30, -20)])
def test_a_pure_turn_is_pure_yaw_from_any_side(azimuth, elevation):
    viewpoint = facing_camera(0.8, *np.radians([azimuth, elevation]))
    yaws = [*range(0, 40, 5), *range(40, -40, -5), *range(-40, 0, 5)] * 2 + [0]
    heads = [head for (head,) in follow(shot(actor(yaw), viewpoint=viewpoint) for yaw in yaws)]
    turns = [viewpoint.rotation @ head.rotation @ heads[-1].rotation.T for head in heads]
    angles = np.degrees([head_angles(turn @ viewpoint.rotation.T, np.eye(3)) for turn in turns])
    learned = len(yaws) // 2
    assert angles[learned:, 0] == pytest.approx(yaws[learned:], abs=1.5)
    assert np.abs(angles[learned:, 1:]).max() < 2


@pytest.mark.parametrize(
    "camera",
    [
        Camera(615, 615, 239.5, 319.5, 480, 640),
        Camera(615, 615, 200, 330, 640, 480),
        Camera(500, 700, 319.5, 239.5, 640, 480),
        Camera(900, 900, 639.5, 359.5, 1280, 720),
        replace(CAMERA, distortion=(-0.3, 0.1, 0.004, -0.004, 0)),
    ],
    ids=["portrait", "off centre", "fx is not fy", "720p", "distorted"],
)
def test_every_lens_gives_the_same_pose(camera):
    """Off the axis, but with the whole crop in every image."""
    sitter, pinhole = actor(15, -10, at=(0, 0.12, 0.1)), replace(camera, distortion=())
    (expected,) = HeadTracker(CAMERA).update(shot(sitter, sensor="ideal")[0], 0)
    depth, _ = shot(sitter, camera=pinhole, sensor="ideal")
    if camera.distortion:
        pixels = np.indices(depth.shape, np.float32)[::-1].reshape(2, -1).T[:, None].copy()
        source = cv2.undistortPoints(pixels, camera.matrix, camera.lens[4:], P=camera.matrix)
        depth = cv2.remap(depth, source.reshape(*depth.shape, 2), None, cv2.INTER_NEAREST)
    (head,) = HeadTracker(camera).update(depth, 0)
    assert degrees_apart(head, expected) < 1.5 and mm_apart(head, expected) < 2


@pytest.mark.parametrize("sensor", ["kinect", "d435"])
@pytest.mark.parametrize("heading", [90, -90, 135, -135, 180])
def test_a_profile_or_the_back_is_never_frontal_or_mirrored(heading, sensor):
    sitters = [actor(heading=heading, who=person(seed)) for seed in range(3)]
    shots = [shot(sitter, sensor=sensor) for sitter in sitters]
    errors = [degrees_apart(h, truth) for s in shots for h in follow([s])[0] for truth in s[1]]
    assert errors and max(errors) < 30


@pytest.mark.parametrize("after", [actor(45), actor(-20, 15, at=(-0.2, 0.3, 0.1))])
def test_after_a_jump_the_track_is_as_good_as_a_fresh_one_within_three_frames(after):
    landed = shot(after)
    (fresh,), (truth,) = follow([landed])[0], landed[1]
    (head,) = follow([shot(actor(-35))] * 10 + [landed] * 3)[-1]
    assert degrees_apart(head, truth) < degrees_apart(fresh, truth) + 1
    assert mm_apart(head, truth) < mm_apart(fresh, truth) + 2


def a_hand_at_the_face():
    hand = props.hand(load_anatomy(), np.random.default_rng(0))
    return [
        shot(actor(), props=[hand.placed(np.array([0.13, 0.03, z]))])
        for z in np.linspace(-0.2, 0, 12)
    ]


def talking():
    return [shot(replace(actor(), talking=True), seconds=1.1 + step / 30) for step in range(12)]


def putting_on(item):
    return lambda: [shot(actor(who=person(0, ("hair", item))))] * 45


@pytest.mark.parametrize(
    "disturbance",
    [a_hand_at_the_face, talking, *map(putting_on, ("glasses", "cap", "headset"))],
    ids=["hand", "talking", "glasses", "cap", "headset"],
)
def test_no_jump(disturbance):
    settling = [shot(actor(yaw)) for yaw in range(-24, 0, 4)] + [shot(actor())] * 20
    heads = [head for (head,) in follow(settling + disturbance())][len(settling) - 1 :]
    assert {head.id for head in heads} == {1}
    assert max(map(degrees_apart, heads, heads[1:])) < 1
    assert max(map(mm_apart, heads, heads[1:])) < 2


def test_poses_stop_when_the_person_leaves_their_headrest_behind():
    for seed in range(4):
        seat = [props.seat(np.random.default_rng(seed))]
        results = follow([shot(actor(), props=seat)] * 5 + [shot(props=seat)] * 10)
        assert all(results[:5]) and not any(results[5:])


@pytest.mark.parametrize("stamp", [0.0, 99.0], ids=["reset", "paused"])
def test_a_clock_that_misbehaves_leaves_no_velocity_behind(stamp):
    tracker = HeadTracker(CAMERA)
    for step in range(6):
        tracker.update(shot(actor(6 * step))[0], 10 + step / 30)
    depth, _ = shot(actor(-10))
    (fresh,) = HeadTracker(CAMERA).update(depth, 0)
    answers = [tracker.update(depth, stamp + step / 30) for step in range(3)]
    (first,), (second,) = answers[:2] if stamp else answers[1:]  # one stamp alone may be a stray
    assert degrees_apart(first, fresh) < 3 and degrees_apart(first, second) < 1
