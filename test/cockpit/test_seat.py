import numpy as np
import pytest
from stage import actor, follow, person, shot

from headpose_ros import Head, HeadTracker, Settings
from headpose_ros.evaluation.cockpit.centring import MOUNT, NATIVE_CAMERA
from headpose_ros.geometry.pose import STILL_CAMERA, Pose
from headpose_ros.simulation import props
from headpose_ros.tracking.angles import FACING
from headpose_ros.tracking.tracks.seat import Seat

ONE_SEAT = Settings(seat_radius=0.2)


def occupants(*frames, settings=ONE_SEAT, camera=STILL_CAMERA):
    """Each frame, a tenth of a second long, maps ids to metres beside the default seat."""
    seat, ids = Seat(), []
    for number, frame in enumerate(frames):
        heads = [Head(i, np.array([x, 0, 0.7]), FACING, np.eye(6), 1) for i, x in frame.items()]
        ids.append(sum(head.id for head in seat.occupant(heads, number / 10, camera, settings)))
    return ids


def test_the_occupant_is_followed_out_of_the_seat_but_found_only_in_it():
    leaning = [{1: x} for x in (0, 0.1, 0.2, 0.3)]
    assert occupants(*leaning, {}, {1: 0.3}, {1: 0.19}) == [1, 1, 1, 1, 0, 0, 1]


def test_a_track_that_leaps_to_another_head_loses_the_seat():
    assert occupants({1: 0}, {1: 0.3}, {1: 0.3}) == [1, 0, 0]


def test_nobody_takes_the_seat_from_its_occupant():
    assert set(occupants({1: 0.15}, *[{2: 0.0, 1: 0.15}] * 100)) == {1}


def test_someone_from_elsewhere_must_stay_three_seconds():
    ids = occupants({2: 0.5}, *[{2: 0.1}] * 40)
    assert not any(ids[:29]) and set(ids[31:]) == {2}


def test_the_seat_is_at_the_saved_centre_in_the_fixed_frame():
    settings = ONE_SEAT.changed({"centre": (1.7, -0.5, 1.0, 0, 0, 0, 1)})
    camera = Pose(np.array([1.0, 0, 1.0]), np.array([[0.0, 0, 1], [-1, 0, 0], [0, -1, 0]]))
    assert occupants({1: 0.0, 2: 0.5}, settings=settings, camera=camera) == [2]


def cockpit(*people, seed=0):
    seat = props.seat(np.random.default_rng(seed))
    return shot(*people, props=[seat], camera=NATIVE_CAMERA, viewpoint=MOUNT)


@pytest.mark.parametrize("driver", [[actor()], []], ids=["with a driver", "empty"])
def test_a_passenger_who_leans_in_before_the_seat_never_becomes_the_driver(driver):
    path = np.linspace((0, 0.55, 0), (0.26, 0.13, -0.1), 16)
    shots = [cockpit(*driver, actor(at=at, heading=20, who=person(1))) for at in path]
    shots = [*shots, *[shots[-1]] * 120, *shots[::-1]]
    anyone = follow(shots, HeadTracker(NATIVE_CAMERA))
    assert np.linalg.norm(anyone[60][0].position - shots[60][1][-1].position) < 0.05

    seated = follow(shots, HeadTracker(NATIVE_CAMERA, ONE_SEAT))
    assert bool(seated[0]) == bool(seated[-1]) == bool(driver)
    for heads in seated:
        assert len(heads) <= len(driver)
        assert all(np.linalg.norm(head.position - (0, 0, 0.7)) < 0.05 for head in heads)


def test_a_nearer_passenger_does_not_use_up_max_heads():
    both = cockpit(actor(), actor(at=(0.2, 0.35, -0.05), who=person(1)))
    tracker = HeadTracker(NATIVE_CAMERA, ONE_SEAT.changed({"max_heads": 1}))
    (head,) = follow([both] * 10, tracker)[-1]
    assert head.position == pytest.approx(both[1][0].position, abs=0.02)


@pytest.mark.parametrize("seed", range(6))
def test_the_headrest_never_becomes_the_driver(seed):
    empty, taken = cockpit(seed=seed), cockpit(actor(), seed=seed)
    heads = follow([empty] * 10 + [taken] * 10 + [empty] * 20, HeadTracker(NATIVE_CAMERA, ONE_SEAT))
    assert not any(heads[:10]) and heads[19] and not any(heads[20:])
