import os
import shutil
import subprocess
import sys
from itertools import count

import numpy as np
import pytest
from stage import CAMERA, actor, degrees_apart, follow, mm_apart, person, shot

from headpose_ros import Camera, HeadTracker, Settings
from headpose_ros.simulation.clips import demo_clip
from headpose_ros.simulation.renderer import outer_radii
from headpose_ros.simulation.shapes import blob
from headpose_ros.tracking import model_folder
from headpose_ros.tracking.shape.head_model import CENTRE_M


@pytest.fixture(scope="module")
def one():
    return shot(actor(20, 10, -5))


@pytest.mark.parametrize("method", ["fusion", "regression", "pnp", "icp"])
def test_a_clear_head_has_a_pose_on_the_first_frame(one, method):
    depth, (truth,) = one
    (head,) = HeadTracker(CAMERA, Settings(method=method)).update(depth, 0.0)
    assert head.id == 1 and head.confidence > 0.9
    assert degrees_apart(head, truth) < 6 and mm_apart(head, truth) < (
        30 if method == "pnp" else 15
    )
    assert head.rotation @ head.rotation.T == pytest.approx(np.eye(3), abs=1e-6)
    assert head.covariance == pytest.approx(head.covariance.T)
    assert np.linalg.eigvalsh(head.covariance).min() > 0


def test_equal_input_gives_equal_output_and_results_belong_to_the_caller():
    shots = [shot(actor(4 * step)) for step in range(6)]
    expected, tracker = follow(shots), HeadTracker(CAMERA)
    for index, ((depth, _), (first,)) in enumerate(zip(shots, expected, strict=True)):
        (second,) = tracker.update(depth, index / 30)
        for name in ("position", "rotation", "covariance"):
            assert np.array_equal(getattr(first, name), getattr(second, name))
            getattr(second, name)[:] = 0


def test_every_way_to_hold_depth_gives_the_same_pose(one):
    depth = one[0]
    metres = (depth / 1000).astype(np.float32)
    (expected,) = HeadTracker(CAMERA).update(depth, 0)
    for variant in (
        np.where(depth > 0, depth, 65535).astype(np.uint16),
        *(np.where(depth > 0, metres, np.float32(gap)) for gap in (0, np.nan, np.inf, -np.inf)),
        depth.astype(">u2"),
        np.asfortranarray(depth),
        np.pad(depth, ((0, 0), (0, 8)))[:, :-8],
    ):
        (head,) = HeadTracker(CAMERA).update(variant, 0)
        assert degrees_apart(head, expected) < 0.05 and mm_apart(head, expected) < 0.1
    (head,) = HeadTracker(CAMERA, Settings(depth_scale=0.00025)).update(depth * np.uint16(4), 0)
    assert mm_apart(head, expected) < 0.1


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ((np.zeros((480, 640), np.uint8), 0), "8 bits"),
        ((np.zeros((480, 640, 3), np.uint8), 0), "colour"),
        ((np.zeros((480, 640), np.int64), 0), "int64"),
        ((np.zeros((240, 320), np.uint16), 0), "320x240"),
        ((None, 0), "numpy array"),
        ((np.zeros((480, 640), np.uint16), np.nan), "stamp"),
        ((np.zeros((480, 640), np.uint16), "1"), "stamp"),
        ((np.zeros((480, 640), np.uint16), 0, np.eye(4)), "camera_pose"),
        ((np.zeros((480, 640), np.uint16), 0, (np.zeros(3), 2 * np.eye(3))), "rotation"),
    ],
)
def test_a_bad_argument_is_named_and_costs_no_track(one, arguments, cause):
    tracker = HeadTracker(CAMERA)
    tracker.update(one[0], 5.0)
    with pytest.raises(ValueError, match=cause):
        tracker.update(*arguments)
    assert [head.id for head in tracker.update(one[0], 5.03)] == [1]


@pytest.mark.parametrize(
    "change",
    [{"fx": 0}, {"fy": np.nan}, {"cx": "1"}, {"width": 4097}, {"height": 0}, {"distortion": (1,)}],
)
def test_a_bad_camera_is_refused(change):
    with pytest.raises(ValueError):
        Camera(**{"fx": 1, "fy": 1, "cx": 1, "cy": 1, "width": 2, "height": 2} | change)


@pytest.mark.parametrize("side", [1, 7, 300])
def test_noise_of_any_size_is_no_head(side):
    tracker, rng = (
        HeadTracker(Camera(300, 300, side / 2, side / 2, side, side)),
        np.random.default_rng(0),
    )
    for stamp, (least, most) in enumerate([(0, 1), (0, 65535), (400, 1200), (790, 810)]):
        assert tracker.update(rng.integers(least, most, (side, side), np.uint16), stamp) == []
    assert tracker.update(np.frombuffer(rng.bytes(4 * side**2), "f4").reshape(side, -1), 9) == []


@pytest.mark.parametrize(("up", "quarters"), [("left", 1), ("bottom", 2), ("right", 3)])
def test_a_camera_on_its_side_or_upside_down(one, up, quarters):
    depth = np.rot90(one[0], quarters)
    height, width = depth.shape
    camera = Camera(615, 615, (width - 1) / 2, (height - 1) / 2, width, height)
    (upright,) = HeadTracker(CAMERA).update(one[0], 0)
    (head,) = HeadTracker(camera, Settings(up=up)).update(depth, 0)
    turn = np.linalg.matrix_power(np.array([[0, 1, 0], [-1, 0, 0], [0, 0, 1]]), quarters)
    assert head.rotation == pytest.approx(turn @ upright.rotation, abs=0.01)
    assert head.position == pytest.approx(turn @ upright.position, abs=0.001)


def test_a_panning_camera_leaves_a_still_head_where_it_is():
    tracker, places = HeadTracker(CAMERA), []
    for frame in demo_clip("ideal", seconds=0.8, motion="still", pan_rad_s=np.pi / 2):
        (head,) = tracker.update(frame.depth, frame.stamp, frame.camera_pose)
        assert head.id == 1
        places.append(frame.camera_pose.rotation @ head.position + frame.camera_pose.position)
    assert np.ptp(places, axis=0).max() < 0.004


def side_by_side(lead_m):
    return shot(actor(at=(lead_m - 0.3, -0.25, 0)), actor(at=(-0.3, 0.25, 0), who=person(1)))


def test_the_primary_is_the_nearest_and_does_not_flicker():
    leads_m = [0.06, 0.03, 0, -0.03, -0.06, -0.02, 0.02, -0.04, *np.arange(-0.08, -0.3, -0.04)]
    results = follow(map(side_by_side, leads_m))
    assert all({head.id for head in heads} == {1, 2} for heads in results)
    on_the_left = [heads[0].position[0] < 0 for heads in results]
    assert all(on_the_left[:9]) and not on_the_left[-1]


def test_a_limit_of_one_head_keeps_the_nearest():
    alone, joined = shot(actor(at=(-0.3, 0.25, 0), who=person(1))), side_by_side(0.3)
    results = follow([alone] + [joined] * 8, HeadTracker(CAMERA, Settings(max_heads=1)))
    assert [len(heads) for heads in results] == [1] * 9
    assert results[-1][0].position[0] < 0


def test_only_the_watched_box_is_tracked():
    tracker = HeadTracker(CAMERA, Settings(watch_box=(0, -1, 0, 1, 1, 2)))
    for (head,) in follow([side_by_side(0.2)] * 7, tracker):
        assert head.id == 1 and head.position[0] > 0


@pytest.mark.parametrize(("returning", "expected_id"), [(0, 1), (3, 2)])
def test_after_hiding_the_same_person_keeps_their_id_and_another_does_not(returning, expected_id):
    hidden = shot(
        actor(), props=[blob((0.01, 0.3, 0.3), 0.5, 0.1).placed(np.array([0.3, 0, 0.05]))]
    )
    before = [shot(actor(3 * step - 15)) for step in range(10)]
    results = follow(before + [hidden] * 60 + [shot(actor(who=person(returning)))] * 4)
    assert not any(results[10:70])
    assert [head.id for head in results[-1]] == [expected_id]


def mm_off_the_face(vertices, who):
    arms = vertices[(vertices[:, 0] > -0.03) & (vertices[:, 2] < 0.03)] - CENTRE_M
    radii = np.linalg.norm(arms, axis=1)
    true = outer_radii(who.face.vertices - CENTRE_M, who.face.triangles, arms / radii[:, None])
    return 1000 * np.median(np.abs(radii - true))


def test_the_learned_shape_is_the_persons_own_and_goes_when_they_change():
    tracker, stamps = HeadTracker(CAMERA), count(0, 1 / 30)
    for who, other in ((person(3), person(1)), (person(1), person(3))):
        for depth, _ in [shot(actor(yaw, who=who)) for yaw in (0, 3, 6, 9, 12, 9, 6, 3)] * 6:
            (head,) = tracker.update(depth, next(stamps))
        vertices, _ = tracker.mesh(head.id)
        assert mm_off_the_face(vertices, who) < min(2, mm_off_the_face(vertices, other) / 1.5)


def test_a_model_folder_is_checked(tmp_path):
    def refusal():
        with pytest.raises(ValueError) as error:
            HeadTracker(CAMERA, Settings(model_folder=str(tmp_path)))
        return str(error.value)

    assert "lacks" in refusal()
    shutil.copytree(model_folder.SHIPPED, tmp_path, dirs_exist_ok=True)
    for name in (model_folder.POSE_NETWORK, model_folder.HEAD_MODEL):
        (tmp_path / name).write_bytes((tmp_path / name).read_bytes()[:999])
        assert name in refusal()
    (tmp_path / model_folder.MANIFEST).write_text('{"format_version": 99}')
    assert "format 99" in refusal()


def test_the_tracker_imports_neither_ros_nor_torch_and_compiles_nothing_after_it_is_made(
    one, tmp_path
):
    far = next(demo_clip(distance_m=2.0, color=True))
    np.savez(tmp_path / "images.npz", near=one[0], far=far.depth, bgr=far.image.pixels)
    program = f"""
import sys, numba, numpy as np
from headpose_ros import Camera, HeadTracker
def compiled():
    ours = [m for name, m in list(sys.modules.items()) if name.startswith("headpose_ros.tracking.")]
    kernels = [f for m in ours for f in vars(m).values() if numba.extending.is_jitted(f)]
    return sum(len(kernel.signatures) for kernel in kernels)
tracker, images = HeadTracker({CAMERA!r}), dict(np.load({str(tmp_path / "images.npz")!r}))
before = compiled()
for depth, image in ((images["near"], None), (images["far"], images["bgr"])):
    tracker.reset()
    assert all(tracker.update(depth, step / 30, image=image) for step in range(60))
assert before == compiled() > 0
assert not {{"rclpy", "torch"}} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", program], check=True)


def test_freshly_compiled_code_gives_the_same_bytes_as_cached_code(tmp_path):
    np.save(tmp_path / "depths.npy", [shot(actor(5 * step))[0] for step in range(6)])
    program = f"""
import numpy as np
from headpose_ros import Camera, HeadTracker
tracker = HeadTracker({CAMERA!r})
for step, depth in enumerate(np.load({str(tmp_path / "depths.npy")!r})):
    print(tracker.update(depth, step / 30)[0].rotation.tobytes())
"""
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}
    fresh, cached = (
        subprocess.check_output([sys.executable, "-c", program], env=environment) for _ in range(2)
    )
    assert fresh == cached
