import gc
import re
import weakref
from pathlib import Path

import cv2
import numpy as np
import pytest
from scipy.spatial.transform import Rotation
from stage import CAMERA, actor, degrees_apart, mm_apart, shot

from headpose_ros import Camera, HeadTracker, Settings
from headpose_ros.geometry.pose import Pose
from headpose_ros.simulation.acting import facing_camera
from headpose_ros.tracking import network
from headpose_ros.tracking.filtering.estimate import Estimate
from headpose_ros.tracking.shape.personal_shape import PersonalShape
from headpose_ros.tracking.tracks.search import Search


@pytest.mark.parametrize("rate_hz", [2, 3, 5])
def test_a_person_who_paces_keeps_one_id_at_a_low_rate(rate_hz):
    tracker, ids = HeadTracker(CAMERA), []
    for stamp in np.arange(0, 4, 1 / rate_hz):
        place_m, heading = (
            abs(0.9 * stamp % 2.4 - 1.2) - 0.6,
            60 if 0.9 * stamp % 2.4 > 1.2 else -60,
        )
        depth, _ = shot(actor(at=(0, place_m, 0), heading=heading), viewpoint=facing_camera(1.6))
        ids += [head.id for head in tracker.update(depth, stamp)]
    assert ids == [1] * 4 * rate_hz


@pytest.mark.parametrize("rate_hz", [2, 5])
def test_the_seat_keeps_a_person_who_leans_out_at_a_low_rate(rate_hz):
    tracker = HeadTracker(CAMERA, Settings(seat_radius=0.15, seat_distance=0.8))
    for stamp in np.arange(0, 3, 1 / rate_hz):
        depth, _ = shot(actor(at=(0, 0.28 * np.sin(2.5 * stamp), 0)))
        assert [head.id for head in tracker.update(depth, stamp)] == [1]


@pytest.mark.parametrize("off_axis_deg", [-54, 50])
def test_a_face_at_the_edge_of_a_wide_lens_is_found(off_axis_deg):
    wide = Camera(330, 330, 319.5, 239.5, 640, 480, (0, 0, 0, 0, 0, 0.29, -0.011, 0))  # 120°
    pinhole = Camera(330, 330, 699.5, 449.5, 1400, 900)
    position, ahead = facing_camera(0.9)
    turned = Pose(position, Rotation.from_euler("z", off_axis_deg, True).as_matrix() @ ahead)
    flat, (truth,) = shot(actor(10), camera=pinhole, viewpoint=turned, sensor="ideal")
    pixels = np.indices((480, 640), np.float32)[::-1].reshape(2, -1).T[:, None].copy()
    until = (cv2.TERM_CRITERIA_COUNT, 40, 0)
    undistort = getattr(cv2, "undistortPointsIter", None) or cv2.undistortPoints  # one in OpenCV 5
    source = undistort(pixels, wide.matrix, wide.lens[4:], R=None, P=pinhole.matrix, criteria=until)
    depth = cv2.remap(flat, source.reshape(480, 640, 2), None, cv2.INTER_NEAREST)
    (head,) = HeadTracker(wide).update(depth, 0)
    assert degrees_apart(head, truth) < 5 and mm_apart(head, truth) < 10


@pytest.mark.parametrize(("memory_s", "id_afterwards"), [(5, 2), (10, 1)])
def test_a_person_is_remembered_for_the_set_time_and_no_longer(memory_s, id_afterwards):
    tracker, (there, _), (empty, _) = (
        HeadTracker(CAMERA, Settings(memory=memory_s)),
        shot(actor()),
        shot(),
    )
    before = set(map(id, learned_shapes()))
    for number in range(10):
        tracker.update(there, number / 30)
    (shape,) = (weakref.ref(each) for each in learned_shapes() if id(each) not in before)
    for stamp in np.arange(0.4, 7, 0.1):
        assert not tracker.update(empty, stamp)
    assert (shape() is None) == (id_afterwards == 2)
    assert [head.id for head in tracker.update(there, 7.2)] == [id_afterwards]


def learned_shapes():
    gc.collect()
    return [each for each in gc.get_objects() if type(each) is PersonalShape]


def test_the_networks_rounding_errors_do_not_grow(monkeypatch):
    far = facing_camera(1.3)
    shots = [shot(actor(40 * np.sin(n / 9)), viewpoint=far, seconds=n / 30)[0] for n in range(45)]

    def poses():
        tracker = HeadTracker(CAMERA)
        return [tracker.update(depth, number / 30)[0] for number, depth in enumerate(shots)]

    exact, run = poses(), network.Network.__call__
    nudged = lambda *given: [output * np.float32(1 + 5e-7) for output in run(*given)]  # noqa: E731
    monkeypatch.setattr(network.Network, "__call__", nudged)
    assert 0 < max(map(mm_apart, exact, poses())) < 0.005


def test_the_source_in_the_docs_pulls_a_rolled_head_towards_upright():
    page = (Path(__file__).parents[2] / "docs/architecture.md").read_text("utf8")
    exec(re.search(r"```python\n(.*?)```", page, re.DOTALL)[1], example := {})
    depth, _ = shot(actor(roll=25), viewpoint=facing_camera(2.0))
    plain, extended = HeadTracker(CAMERA), HeadTracker(CAMERA)
    extended._pipeline.sources.insert(-1, example["Upright"]())
    (before,), (after,) = plain.update(depth, 0), extended.update(depth, 0)
    assert 0 < after.angles.roll < before.angles.roll - 0.002


def test_a_doubtful_place_is_tried_once_a_second_and_a_likely_one_always():
    search, here = Search(None, None, None), Estimate(np.array([0, 0, 2.0]), None, None)
    beside = here._replace(centre=np.array([0.3, 0, 2.0]))
    tries = [(here, -2, 0), (here, -2, 0.5), (beside, -2, 0.5), (here, 1, 0.6), (here, -2, 1.1)]
    taken = [search.is_worth_a_try((place, odds), time_s) for place, odds, time_s in tries]
    assert taken == [True, False, True, True, True]
