import numpy as np
import pytest

from headpose_ros.cockpit.centre import Centre
from headpose_ros.formats.parameters import read_settings
from headpose_ros.formats.pose_table import read_poses
from headpose_ros.geometry.pose import Pose


@pytest.fixture
def track(headpose, bag, tmp_path):
    """Tracks with these lines in the parameter file, and gives the result and the poses."""

    def track(*lines):
        params, poses = tmp_path / "params.yaml", tmp_path / "poses.csv"
        params.write_text("\n    ".join(["headpose:\n  ros__parameters:", *lines]))
        result = headpose("track", bag, "-o", poses, "--params", params)
        return result, read_poses(poses) if result.status == 0 else None

    return track


@pytest.mark.parametrize("frame", ["", "fixed_frame: world"])
def test_a_centre_changes_the_angles_and_nothing_else(track, frame):
    _, plain = track(frame)
    centre = Centre(Pose(plain.positions[20], plain.rotations[20]), bool(frame))
    _, centred = track(frame, centre.parameter_line)
    assert np.array_equal(centred.positions, plain.positions)
    assert np.array_equal(centred.rotations, plain.rotations)
    assert np.abs(plain.angles[20]).max() > 0.3 and np.abs(centred.angles[20]).max() < 1e-3
    assert centred.angles[0, 0] < -0.3  # the head has turned to its left since then


def test_a_dash_means_standard_output(headpose, bag):
    assert headpose("track", bag, "-o", "-").out.startswith("stamp,")


def test_the_seat_is_honoured(track):
    assert "in 30 of 30" in track("seat_radius: 0.2")[0].err
    said = track("seat_radius: 0.2", "seat_distance: 1.5")[0].err
    assert "in 0 of 30 frames; nobody in the seat: the nearest head is 0." in said


def test_nothing_is_sent_to_opentrack(track, udp):
    assert track(f"opentrack.address: {udp.address}", "torso: true")[0].status == 0
    assert not udp.received()


@pytest.mark.parametrize(
    "lines", ["opentrack.address: pc:4242", "opentrack:\n      address: 'pc:4242'"]
)
def test_a_dotted_name_may_be_nested(tmp_path, lines):
    (tmp_path / "a.yaml").write_text(f"headpose:\n  ros__parameters:\n    {lines}")
    assert read_settings(tmp_path / "a.yaml").opentrack_address == "pc:4242"
