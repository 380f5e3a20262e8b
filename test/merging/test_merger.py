from dataclasses import replace

import numpy as np
import pytest
from people import camera_at, head, in_room

from headpose_ros import Attention, HeadMerger, Settings
from headpose_ros.tracking.angles import head_angles
from headpose_ros.tracking.shape.head_model import CENTRE_M

FRAMES = np.arange(0, 4, 1 / 30)


def yaw_of(merged):
    return np.degrees(head_angles(merged.rotation, np.eye(3)).yaw)


def sigma_of(merged):
    return np.degrees(np.sqrt(merged.covariance[5, 5]))


def at_once(*heads):
    merger = HeadMerger()
    return [merger.update(f"camera {n}", [one], 0.0) for n, one in enumerate(heads)][-1]


def turned_round(one):
    """A back taken for a face, which leaves the head's centre where it is."""
    rotation = one.rotation @ np.diag([-1, -1, 1])
    position = one.position + (one.rotation - rotation) @ CENTRE_M
    return replace(one, position=position, rotation=rotation)


def test_two_cameras_give_one_head_in_the_fixed_frame():
    merger = HeadMerger()
    merger.update("left", [head(at=(0.5, 0, 2), id=7)], 0.0, camera_at(0.5))
    (merged,) = merger.update("right", [head(at=(-0.5, 0, 2), id=3)], 0.0, camera_at(-0.5))
    np.testing.assert_allclose(merged.position, [2, 0, 1.6], atol=1e-9)
    np.testing.assert_allclose(merged.rotation[:, 0], [-1, 0, 0], atol=1e-9)
    assert merger.cameras_of(merged.id) == ["left", "right"]


def test_the_same_error_eight_times_is_counted_once():
    (merged,) = at_once(*8 * [in_room()])
    np.testing.assert_allclose(merged.covariance, in_room().covariance, atol=1e-9)


@pytest.mark.parametrize("shared", [0.0, 0.5, 1.0])
def test_the_covariance_covers_the_error_however_much_of_it_the_cameras_share(shared):
    rng, sigmas, squares = np.random.default_rng(0), np.array([2.0, 3.0, 5.0]), []
    for _ in range(200):
        errors = np.sqrt(shared) * rng.normal() + np.sqrt(1 - shared) * rng.normal(size=3)
        views = (in_room(yaw=e * s, sigma=s) for e, s in zip(errors, sigmas, strict=True))
        (merged,) = at_once(*views)
        squares.append((yaw_of(merged) / sigma_of(merged)) ** 2)
    assert np.mean(squares) < 1.2


def test_the_surer_camera_counts_for_more():
    assert yaw_of(*at_once(in_room(yaw=0), in_room(yaw=4))) == pytest.approx(2, abs=0.01)
    assert 0 < yaw_of(*at_once(in_room(yaw=0), in_room(yaw=20, sigma=10))) < 1


def test_a_view_that_faces_the_wrong_way_is_outvoted_or_else_makes_the_head_unsure():
    (outvoted,) = at_once(turned_round(in_room()), *3 * [in_room()])
    assert abs(yaw_of(outvoted)) < 0.1 and sigma_of(outvoted) < 3
    (unsure,) = at_once(turned_round(in_room()), in_room())
    assert sigma_of(unsure) > 90


def test_neighbours_stay_two_people_whichever_order_they_come_in():
    merger = HeadMerger()
    merger.update("a", [in_room(y=0, id=1), in_room(y=0.22, id=2)], 0.0)
    merged = merger.update("b", [in_room(y=0.26, id=1), in_room(y=0.04, id=2)], 0.0)
    assert [one.position[1] for one in merged] == pytest.approx([0.02, 0.24])


@pytest.mark.parametrize(("overlap_m", "late_s"), [(0.5, 0), (0.5, 0.3), (-0.6, 0)])
def test_a_walker_keeps_one_id_from_camera_to_camera(overlap_m, late_s):
    merger, ids = HeadMerger(), set()
    for now in FRAMES:
        for name, side, stamp in (("a", -1, now), ("b", 1, now - late_s - 0.01)):
            y = 1.2 * (stamp - 2)
            seen = [in_room(y=y, id=5 + side)] if side * y > -overlap_m / 2 else []
            merged = merger.update(name, seen, stamp)
            ids |= {one.id for one in merged}
            assert all(abs(one.position[1] - 1.2 * (now - 2)) < 0.1 for one in merged)
    assert ids == {1}


def test_a_camera_that_stops_takes_only_its_own_people_with_it_and_may_return():
    merger, counts = HeadMerger(), []
    for now in FRAMES:
        if not 1 <= now < 3:
            merger.update("a", [in_room(id=1), in_room(y=2, id=2)][:: 1 if now < 1 else -1], now)
        merged = merger.update("b", [in_room()], now)
        counts.append(len(merged))
    assert [counts[n] for n in (29, 50, 89, 90)] == [2, 1, 1, 2]
    assert [one.id for one in merged] == [1, 2]


@pytest.mark.parametrize(("memory", "number"), [(5, 1), (1, 2)])
def test_a_person_is_remembered_for_as_long_as_the_setting_says(memory, number):
    merger = HeadMerger(Settings(memory=memory))
    for now in FRAMES:
        merged = merger.update("a", [] if 1 < now < 3 else [in_room()], now)
    assert [one.id for one in merged] == [number]


def test_someone_else_in_the_same_place_gets_another_id():
    merger = HeadMerger()
    for now in FRAMES:
        merged = merger.update("a", [] if 1 < now < 3 else [in_room(id=1 + (now > 2))], now)
    assert [one.id for one in merged] == [2]


def test_a_tracker_that_swaps_two_ids_does_not_swap_the_people():
    merger = HeadMerger()
    for now in FRAMES:
        first, second = (1, 2) if now < 2 else (2, 1)
        merger.update("a", [in_room(id=1), in_room(y=1, id=2)], now)
        merged = merger.update("b", [in_room(id=first), in_room(y=1, id=second)], now)
        assert [(one.id, round(one.position[1], 3)) for one in merged] == [(1, 0), (2, 1)]


def test_it_recovers_from_a_wrong_clock_and_from_a_recording_that_starts_again():
    merger = HeadMerger()
    merger.update("wrong", [in_room(y=5)], 1e9)
    for now in [*FRAMES, *FRAMES[:3]]:
        merger.update("a", [in_room()], now)
        merged = merger.update("b", [in_room()], now)
    assert merger.stamp == FRAMES[2]
    assert [round(one.position[1]) for one in merged] == [0]


def test_a_nod_is_one_event_through_cameras_that_disagree_and_come_and_go():
    merger, attention, events = HeadMerger(), Attention(), []
    for number, now in enumerate(np.arange(0, 6, 1 / 90)):
        camera, nod = number % 3, 8 - 8 * np.cos(4 * np.pi * np.clip(now - 4, 0, 1))
        is_hidden = camera == 0 and int(4 * now) % 2
        seen = in_room(yaw=4 * camera, pitch=nod - 4 * camera, sigma=2.5 + camera / 4)
        merged = merger.update(str(camera), [] if is_hidden else [seen], now)
        events += attention.update_merged(merged, merger.stamp).events
    assert [(e.event, round(e.start)) for e in events if e.end] == [("nod", 4)]


def test_a_bad_head_is_refused_and_changes_nothing():
    merger = HeadMerger()
    merger.update("a", [in_room()], 0.0)
    with pytest.raises(ValueError, match="not finite"):
        merger.update("a", [in_room(x=np.nan)], 0.1)
    assert [one.position[0] for one in merger.heads()] == [2]
