from dataclasses import replace

import numpy as np
import pytest
from stage import actor, person, shot

from headpose_ros import HeadTracker, Settings
from headpose_ros.cockpit.torso import find_torso
from headpose_ros.evaluation.cockpit.centring import NATIVE_CAMERA
from headpose_ros.evaluation.cockpit.torso import turning_round
from headpose_ros.simulation import props
from headpose_ros.simulation.acting import facing_camera
from headpose_ros.simulation.shapes import blob
from headpose_ros.tracking.angles import head_angles

AHEAD = facing_camera(0.9)


def torso_of(sitter, mount=AHEAD, furniture=(), camera=NATIVE_CAMERA):
    """Its heading on the stage in degrees, its centre there and its size; or None."""
    depth, _ = shot(sitter, props=furniture, camera=camera, viewpoint=mount)
    head = HeadTracker(camera).update(depth, 0, mount)[0]
    if torso := find_torso(depth, camera, head, Settings(), mount):
        centre, rotation = torso.pose.placed_by(mount)
        assert rotation[:, 2] == pytest.approx((0, 0, 1), abs=1e-6) and np.linalg.det(rotation) > 0
        return np.degrees(head_angles(rotation, np.eye(3)).yaw), centre, torso.size_m
    return None


@pytest.mark.parametrize(("heading", "yaw"), [(0, 50), (25, -40), (-40, 20), (40, 0)])
@pytest.mark.parametrize("seed", range(2))
def test_the_heading_is_the_bodys_and_not_the_heads(heading, yaw, seed):
    sitter = actor(yaw, heading=heading, who=person(seed))
    found, centre, size_m = torso_of(sitter, facing_camera(0.9, 0, np.radians(-20)))
    assert found == pytest.approx(heading, abs=10)
    assert centre == pytest.approx((0, 0, -0.18), abs=0.07)
    assert 0.28 < size_m[1] < 0.6


@pytest.mark.parametrize("seed", range(3))
def test_a_seat_seen_from_aside_does_not_turn_it(seed):
    mount = facing_camera(0.8, *np.radians([30, -20]))
    seat = props.seat(np.random.default_rng(seed))
    assert torso_of(actor(who=person(seed)), mount, [seat])[0] == pytest.approx(0, abs=10)


@pytest.mark.parametrize(
    ("half_size", "place"),
    [((0.2, 0.045, 0.045), (0.15, 0.2, -0.18)), ((0.045, 0.2, 0.045), (0, 0.33, -0.17))],
    ids=["forwards", "sideways"],
)
def test_an_outstretched_arm_neither_turns_nor_widens_it(half_size, place):
    arm = blob(half_size, 0.5).placed(np.array(place))
    plain, with_arm = torso_of(actor()), torso_of(actor(), furniture=[arm])
    assert with_arm[0] == pytest.approx(plain[0], abs=5)
    assert with_arm[2] == pytest.approx(plain[2], abs=0.06)


@pytest.mark.parametrize("cut", [{"cx": 70}, {"cx": 778}, {"cy": 400}])
def test_none_when_the_images_edge_cuts_the_shoulders(cut):
    assert torso_of(actor(), camera=replace(NATIVE_CAMERA, **cut)) is None


def test_none_when_one_shoulder_hides_the_other():
    assert torso_of(actor(-50, heading=85)) is None


def test_a_camera_on_its_side_gives_the_same_torso():
    depth, _ = shot(actor(heading=25), camera=NATIVE_CAMERA, viewpoint=AHEAD)
    camera = replace(NATIVE_CAMERA, cx=239.5, cy=423.5, width=480, height=848)
    depth, settings = np.rot90(depth), Settings(up="left")
    (head,) = HeadTracker(camera, settings).update(depth, 0)
    _, rotation = find_torso(depth, camera, head, settings).pose
    assert np.degrees(head_angles(head.rotation, rotation)) == pytest.approx((0, 0, 0), abs=10)


def test_it_follows_a_real_person_who_turns_round(data):
    figures = turning_round(data)
    assert figures["frames with a torso"] > 45 and figures["missed within 45° of front or back"] < 3
    assert figures["median from the head's yaw °"] < 10 and figures["worst °"] < 20
