import numpy as np
import pytest

from headpose_ros import Head, Settings
from headpose_ros.cockpit.centre import Centre
from headpose_ros.cockpit.centring import GLIDE_S, Centring
from headpose_ros.tracking.angles import head_rotation

RATE_HZ = 60


def head(yaw_deg, x=0.0):
    return Head(1, np.array([x, 0, 0.7]), head_rotation(np.radians(yaw_deg), 0, 0), np.eye(6), 1)


def centred_on(yaw_deg):
    return Settings(centre=Centre(head(yaw_deg).pose, up_is_known=False).numbers)


def shown(centring, heads, start_s):
    """Yaw in degrees, and the shift to the left in centimetres, for each head."""
    rows = []
    for index, each in enumerate(heads):
        centring.add(start_s + index / RATE_HZ, each)
        rows.append((np.degrees(centring.offset.angles.yaw), 100 * centring.offset.neck_shift[1]))
    return np.array(rows)


@pytest.mark.parametrize("settings", [Settings(), centred_on(0)])
def test_recentring_glides_to_zero_in_half_a_second(settings):
    centring, aside = Centring(settings), head(30, x=0.1)
    before = shown(centring, [aside] * 30, 0)
    assert centring.recentre()
    after = shown(centring, [aside] * 40, 0.5)
    assert after[0] == pytest.approx(before[-1]) and before[-1, 0] == pytest.approx(30)
    assert np.abs(np.diff(after, axis=0)).max() < 1.6
    assert after[round(GLIDE_S * RATE_HZ) :] == pytest.approx(0, abs=1e-6)


def test_a_turn_during_the_glide_shows_at_once():
    def last_yaw(turn_deg):
        centring = Centring(centred_on(0))
        shown(centring, [head(30)], 0)
        centring.recentre()
        return shown(centring, [head(30), head(30 + turn_deg)], 0.1)[-1, 0]

    assert last_yaw(10) - last_yaw(0) == pytest.approx(10)


def test_a_new_centre_during_a_glide_makes_no_jump_either():
    centring = Centring(centred_on(0))
    shown(centring, [head(30)], 0)
    centring.recentre()
    first = shown(centring, [head(30)] * 15, 0.25)
    centring.adopt(centred_on(-10))
    second = shown(centring, [head(30)] * 40, 0.5)
    assert np.abs(np.diff([*first[:, 0], *second[:, 0]])).max() < 1.6
    assert second[-1, 0] == pytest.approx(40)


def test_a_clock_that_starts_again_does_not_repeat_the_glide():
    centring = Centring(centred_on(0))
    shown(centring, [head(30)], 1)
    centring.recentre()
    shown(centring, [head(30)] * 3, 1.1)
    assert shown(centring, [head(30)] * 120, 0) == pytest.approx(0, abs=1e-6)


def test_the_first_steady_second_is_the_centre_at_once():
    centring = Centring(Settings(), by_itself=True)
    assert centring.recentre() is None
    taken = [centring.add(index / 32, head(30)) for index in range(33)]
    assert taken == [False] * 32 + [True]
    assert centring.offset.angles == pytest.approx((0, 0, 0), abs=1e-9)
