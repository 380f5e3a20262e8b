"""The seat that `headpose live` finds by itself, and the key that recentres."""

from itertools import count

import numpy as np
import pytest
from stage import CAMERA, actor, person, shot

from headpose_ros import HeadTracker, Settings
from headpose_ros.recordings.frame import Frame
from headpose_ros.simulation.acting import facing_camera


@pytest.fixture
def cockpit(sdk):
    """A session, and a function that shows it a scene for some frames and gives the states."""
    from headpose_ros.live.session import Session

    settings, stamps = Settings(seat_radius=0.2), count(10**9, 10**9 // 30)
    session = Session(settings, HeadTracker(CAMERA, settings))

    def show(frames, *actors, distance_m=0.8):
        depth, states = shot(*actors, viewpoint=facing_camera(distance_m))[0], []

        def source():
            for _ in range(frames):
                yield Frame(depth, next(stamps), CAMERA)
                states.append(session.state)

        session.run(source())
        return states

    return session, show


@pytest.mark.parametrize("distance_m", [0.45, 1.2])
def test_the_seat_is_found_at_any_distance(cockpit, distance_m):
    session, show = cockpit
    states = show(45, actor(), distance_m=distance_m)
    assert "hold still" in states[0].words and states[-1].words == "tracking 1 head"
    assert session.settings.centre[2] == pytest.approx(distance_m, abs=0.05)


def test_a_passenger_who_is_nearer_gets_no_seat(cockpit):
    _, show = cockpit
    passenger = actor(at=(0.2, 0.33, 0), who=person(1))
    (head,) = show(60, actor(), passenger, distance_m=1.2)[-1].tracked.heads
    assert head.position[0] == pytest.approx(0, abs=0.05)
    last = show(30, passenger, distance_m=1.2)[-1]
    assert last.angles is None and "nobody in the seat" in last.words


def test_someone_in_the_room_behind_gets_no_seat(cockpit):
    session, show = cockpit
    assert "nobody is within 1.5 m" in show(40, actor(), distance_m=2)[-1].words
    assert not session.settings.centre


def test_the_key_glides_to_a_new_centre_or_finds_a_seat_that_has_moved(cockpit):
    session, show = cockpit
    show(40, actor())
    assert np.degrees(show(20, actor(yaw=20))[-1].angles.yaw) == pytest.approx(20, abs=3)
    session.should_recentre.set()
    yaws = np.degrees([state.angles.yaw for state in show(20, actor(yaw=20))])
    assert yaws[0] > 17 and np.abs(np.diff(yaws)).max() < 3 and abs(yaws[-1]) < 1

    assert "nobody in the seat" in show(20, actor(), distance_m=1.3)[-1].words
    session.should_recentre.set()
    assert show(45, actor(), distance_m=1.3)[-1].words == "tracking 1 head"
    assert session.settings.centre[2] == pytest.approx(1.3, abs=0.05)
