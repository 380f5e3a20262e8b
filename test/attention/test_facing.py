from dataclasses import replace

import numpy as np
import pytest
from people import camera_at, head
from scipy.spatial.transform import Rotation

from headpose_ros import Attention, Settings
from headpose_ros.formats.parameters import read_settings
from headpose_ros.geometry.pose import Pose
from headpose_ros.tracking.angles import quaternion_of

ROAD = {"targets": ["road"], "road": {"yaw": [-0.35, 0.35], "pitch": [-0.3, 0.4]}}
FILE = """
headpose:
  ros__parameters:
    targets: [road, screen]
    road: {yaw: [-0.35, 0.35], pitch: [-0.3, 0.4]}
    screen: {frame: base_link, position: [0.6, 0, 1.1], radius: 0.2}
"""


def facing(one, values=(), **options):
    return Attention(Settings().changed(dict(values))).update([one], 0.0, **options).facings[0]


def test_the_camera_is_faced_by_pointing_at_it_and_not_along_its_axis():
    aside = (0.5, 0, 0.7)
    assert facing(head()).target == "camera"
    assert facing(head(at=aside)).target == "away"
    assert facing(head(yaw=-35, at=aside)).target == "camera"


def test_a_named_target_comes_before_the_camera_and_both_are_faced():
    both = facing(head(), ROAD)
    assert (both.target, both.verdicts) == ("road", {"road": True, "camera": True})


@pytest.mark.parametrize(("yaw", "sigma"), [(0, 25), (35, 25), (180, 120), (20, 2.5)])
def test_an_unsure_head_is_unknown_and_not_away(yaw, sigma):
    assert facing(head(yaw, sigma=sigma), ROAD).target == "unknown"


def test_a_head_that_trembles_on_an_edge_keeps_its_verdict():
    for first, verdict in ((0, "road"), (40, "away")):
        attention, edge = Attention(Settings().changed(ROAD)), 19.5 if first == 0 else 22.5
        yaws = [first, *(edge + np.sin(range(20)))]
        targets = {attention.update([head(y)], n).facings[0].target for n, y in enumerate(yaws)}
        assert targets == {verdict}


def test_probabilities_agree_with_sampling():
    rng = np.random.default_rng(0)
    for _ in range(20):
        root = rng.normal(0, 0.06, (3, 3))
        one = head(*rng.uniform(-25, 25, 2))
        one.covariance[3:, 3:] = root @ root.T
        turns = Rotation.from_rotvec(rng.normal(size=(4000, 3)) @ root.T)
        x, y, z = turns.apply(one.rotation[:, 0]).T
        yaw, pitch = np.arctan2(x, -z), np.arcsin(y)
        on_road = (abs(yaw) < 0.35) & (pitch > -0.3) & (pitch < 0.4)
        found = facing(one, ROAD).probabilities
        assert found["camera"] == pytest.approx(np.mean(-z > np.cos(0.35)), abs=0.04)
        assert found["road"] == pytest.approx(on_road.mean(), abs=0.05)


def test_zones_count_from_the_centre():
    ahead = head(yaw=40)
    centred = ROAD | {"centre": [*ahead.position, *quaternion_of(ahead.rotation)]}
    assert [facing(head(yaw), centred).target for yaw in (40, 0, 80)] == ["road", "camera", "away"]


def test_a_zone_may_reach_round_the_back():
    behind = {"targets": ["behind"], "behind": {"yaw": [2.0, 3.14]}}
    assert facing(head(-178, sigma=5), behind).target == "unknown"
    assert facing(head(150, pitch=40), behind).target == "behind"


def test_a_thing_moves_with_its_frame_and_is_unknown_without_it():
    screen = {"targets": ["screen"], "screen": {"frame": "arm", "radius": 0.2}}

    def with_arm_at(y):
        arm = None if y is None else Pose(np.array([0, y, 1.6]), np.eye(3))
        return facing(head(yaw=45), screen, camera_pose=camera_at(), locate={"arm": arm}.get).target

    assert [with_arm_at(y) for y in (-0.7, 0.7, None)] == ["screen", "away", "unknown"]


def test_targets_are_read_from_a_parameter_file(tmp_path):
    (tmp_path / "car.yaml").write_text(FILE)
    assert read_settings(tmp_path / "car.yaml").described_targets() == {
        "road": {"yaw": (-0.35, 0.35), "pitch": (-0.3, 0.4)},
        "screen": {"frame": "base_link", "position": (0.6, 0.0, 1.1), "radius": 0.2},
    }


@pytest.mark.parametrize(
    ("right", "wrong", "words"),
    [
        ("[-0.35, 0.35]", "[-20, 20]", "road.yaw must be .* radians"),
        ("[-0.35, 0.35]", "[0.35, -0.35]", "road.yaw must be .* a lower and a higher"),
        ("yaw", "yow", "no setting 'road.yow'"),
        ("[road, screen]", "[road]", "screen is not listed in targets"),
        ("[road, screen]", "[road, screen, door]", "door needs either"),
        ("[road, screen]", "[road, screen, away]", "targets must be"),
        ("[road, screen]", "[road, screen, =1+1]", "targets must be"),
        (", radius: 0.2", "", "screen needs either"),
        ("radius: 0.2", "radius: 0.2, yaw: [0, 1]", "screen needs either"),
    ],
)
def test_a_bad_target_is_refused_by_name(tmp_path, right, wrong, words):
    (tmp_path / "car.yaml").write_text(FILE.replace(right, wrong))
    with pytest.raises(ValueError, match=words):
        read_settings(tmp_path / "car.yaml")


def test_a_head_with_no_uncertainty_is_judged_too():
    assert facing(replace(head(), covariance=np.zeros((6, 6)))).target == "camera"
