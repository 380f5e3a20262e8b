import numpy as np
import pytest
from stage import CAMERA

from headpose_ros import HeadTracker
from headpose_ros.evaluation.accuracy import real
from headpose_ros.recordings.reader import read_recording


@pytest.fixture(scope="module")
def tracker():
    return HeadTracker(CAMERA)


def test_the_biwi_sequence(tracker, data):
    figures = real.biwi_sequence(tracker, data)
    assert figures["misses"] == 0 and figures["raw within 5° %"] >= 99.5
    assert figures["raw MAE °"] <= 1.2
    assert figures["relative MAE °"] <= 0.7 and figures["relative mm"] <= 1.2


def test_original_biwi_frames_each_alone(tracker, data):
    figures = real.biwi_frames(tracker, data)
    assert figures["misses"] == 0 and figures["worst axis °"] < 5 and figures["raw MAE °"] <= 1.5


def test_eight_views_of_one_instant_agree(tracker, data):
    figures = real.eight_views(tracker, data)
    assert figures["found %"] >= 90 and figures["median from mean °"] <= 6


def test_a_person_who_turns_round_does_so_once(tracker, data):
    figures = real.turning_round(tracker, data)
    assert figures["ids"] == 1 and figures["largest step °"] < 9
    assert figures["whole turn °"] == pytest.approx(360, abs=9)


def test_tables_have_no_head(tracker, data):
    assert real.no_head(tracker, data) == {"frames": 35, "with a head": 0}


@pytest.mark.parametrize(
    ("recording", "pixel", "yaw_deg"),
    [
        ("people/realsense-d415", (348, 52), (-20, 20)),
        ("bags/robot-person-1.bag", (265, 100), (-95, -50)),
        ("bags/robot-person-2.bag", (320, 70), (-35, 15)),
    ],
)
def test_the_primary_is_the_person_in_front(tracker, data, recording, pixel, yaw_deg):
    frame = next(iter(read_recording(data / recording)))
    head = real.alone(tracker, frame)
    u, v, z = frame.camera.matrix @ head.position
    assert (u / z, v / z) == pytest.approx(pixel, abs=25)
    assert yaw_deg[0] < np.degrees(head.angles.yaw) < yaw_deg[1]
