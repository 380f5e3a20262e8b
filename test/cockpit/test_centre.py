import numpy as np
import pytest
import yaml
from scipy.spatial.transform import Rotation

from headpose_ros import Settings
from headpose_ros.cockpit.centre import Centre
from headpose_ros.cockpit.steadiness import Steadiness
from headpose_ros.geometry.pose import Pose
from headpose_ros.tracking.angles import head_rotation
from headpose_ros.tracking.shape.head_model import NECK_PIVOT_M


def random_pose(seed):
    rng = np.random.default_rng(seed)
    return Pose(rng.normal(size=3), Rotation.from_rotvec(rng.normal(size=3)).as_matrix())


def on_neck(neck, rotation):
    return Pose(neck - rotation @ NECK_PIVOT_M, rotation)


@pytest.mark.parametrize("seed", range(20))
def test_turn_and_shift_count_along_the_centres_own_axes(seed):
    neck, ahead = random_pose(seed)
    angles, shift = np.random.default_rng(seed).uniform(-1.2, 1.2, (2, 3))
    centre = Centre(on_neck(neck, ahead), up_is_known=False)
    moved = on_neck(neck + ahead @ shift, head_rotation(*angles, ahead))
    assert centre.angles(moved) == pytest.approx(angles)
    assert centre.neck_shift(moved) == pytest.approx(shift)


@pytest.mark.parametrize("seed", range(20))
def test_where_up_is_known_a_turn_about_it_is_pure_yaw_though_the_chin_was_low(seed):
    limits = np.array([3, 0.5, 0.2, 3, 0.5])
    heading, chin, lean, turn, nod = np.random.default_rng(seed).uniform(-limits, limits)

    def head(yaw, pitch, height=0.0):
        rotation = head_rotation(heading + yaw, chin + pitch, lean, np.eye(3))
        return on_neck(np.array([1, 2, height]), rotation)

    centre = Centre(head(0, 0), up_is_known=True)
    assert centre.angles(head(turn, 0)) == pytest.approx((turn, 0, 0), abs=1e-9)
    assert centre.angles(head(turn, nod)) == pytest.approx((turn, nod, 0), abs=1e-9)
    assert centre.neck_shift(head(turn, nod, 0.1)) == pytest.approx((0, 0, 0.1), abs=1e-9)


@pytest.mark.parametrize("fixed_frame", ["", "base_link"])
@pytest.mark.parametrize("seed", range(5))
def test_the_parameter_line_brings_the_centre_back(seed, fixed_frame):
    taken = Centre.mean_of([random_pose(seed)], bool(fixed_frame))
    settings = Settings(fixed_frame=fixed_frame, **yaml.safe_load(taken.parameter_line))
    saved, pose = Centre.saved_in(settings), random_pose(seed + 100)
    assert saved.angles(pose) == pytest.approx(taken.angles(pose), abs=1e-3)
    assert saved.neck_shift(pose) == pytest.approx(taken.neck_shift(pose), abs=1e-3)


def first_steady_stamp(stamps, yaw=lambda _: 0.0, x=lambda _: 0.0):
    steadiness = Steadiness()
    poses = {t: Pose(np.array([x(t), 0, 0.7]), head_rotation(yaw(t), 0, 0)) for t in stamps}
    return next((t for t in stamps if steadiness.add(t, poses[t])), None)


def test_the_first_steady_second_comes_after_any_turn_slide_gap_or_reset():
    stamps = list(np.arange(0, 4, 1 / 32))
    assert first_steady_stamp(stamps) == 1
    assert first_steady_stamp(stamps, yaw=lambda t: 0.5 * min(t, 2)) == pytest.approx(3, abs=0.15)
    assert first_steady_stamp(stamps, x=lambda t: 0.2 * min(t, 2)) == pytest.approx(3, abs=0.15)
    assert first_steady_stamp(stamps[:16] + stamps[64:]) == 3
    assert first_steady_stamp(stamps[64:80] + stamps) == 1
    assert first_steady_stamp(stamps, yaw=lambda t: 0.1 * t) is None
