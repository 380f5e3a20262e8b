from dataclasses import replace
from functools import cache

import cv2
import numpy as np
import pytest
from stage import CAMERA, actor, degrees_apart, mm_apart, person

from headpose_ros import Camera, ColorImage, HeadTracker, Settings
from headpose_ros.evaluation.accuracy import real, referenced
from headpose_ros.geometry.pose import STILL_CAMERA, Pose
from headpose_ros.geometry.virtual_camera import IMAGE_UP
from headpose_ros.recordings.reader import read_recording
from headpose_ros.simulation.acting import backdrop, facing_camera, staged
from headpose_ros.simulation.portrait import portrait
from headpose_ros.simulation.sensors import SENSORS, to_millimetres
from headpose_ros.tracking.angles import aside_rad, head_rotation
from headpose_ros.tracking.colour.face_crop import window_round
from headpose_ros.tracking.colour.face_mesh import GENERIC_FACE, FaceMesh, fit_face
from headpose_ros.tracking.colour.model_files import FACE_MESH
from headpose_ros.tracking.shape.head_model import centre_of


@pytest.fixture(scope="module")
def tracker(data):
    tracker = HeadTracker(CAMERA)
    assert not tracker.color_notice
    return tracker


def first(tracker, depth, image, camera=CAMERA):
    tracker.reset()
    tracker.reconfigure(camera, tracker.settings)
    return tracker.update(depth, 1.0, image=image)


@cache
def far_scene():
    """A head at 2.2 m, turned on its body, and a D435's depth of it."""
    scene = staged([actor(30, 10, 10)], backdrop(), facing_camera(2.2), 0)
    depth = SENSORS["d435"].capture(scene.mesh, CAMERA, np.random.default_rng(0))
    return scene, to_millimetres(depth)


def picture(camera=CAMERA, pose=STILL_CAMERA):
    scene, _ = far_scene()
    head = scene.heads[0].placed_by(pose.inverse())
    return portrait(scene.mesh.seen_from(pose), [(person().face, head)], camera)


def test_colour_gives_a_distant_head_its_orientation_on_the_first_frame(tracker):
    scene, depth = far_scene()
    (head,), (by_depth,) = first(tracker, depth, picture()), first(tracker, depth, None)
    assert (head.source, by_depth.source) == ("depth+image", "depth")
    assert degrees_apart(head, scene.heads[0]) < 8 and mm_apart(head, scene.heads[0]) < 60
    assert np.trace(head.covariance[3:, 3:]) < np.trace(by_depth.covariance[3:, 3:]) / 2


def test_faces_that_are_turned_far_are_not_read_as_turned_less(data):
    folder, mesh = data / "people/turning-round", FaceMesh(FACE_MESH.path)
    frames, generic_m = list(read_recording(folder)), np.load(GENERIC_FACE).astype(float)
    shortfalls_rad = []
    for number, (head,) in referenced.read_reference(folder).items():
        if aside_rad(*head) > np.radians(45):
            window = window_round(generic_m @ head.rotation.T + centre_of(*head), IMAGE_UP)
            face = mesh.read(frames[number].image.pixels, frames[number].camera.lens, window)
            fit = fit_face(face.points, generic_m)
            shortfalls_rad.append(aside_rad(*head) - aside_rad(fit.middle, fit.rotation))
    assert len(shortfalls_rad) > 4 and abs(np.degrees(np.mean(shortfalls_rad))) < 3


@pytest.mark.parametrize("noise_m", [0, 0.002])
def test_a_faces_fit_gives_its_range_and_how_misshapen_it_is(noise_m):
    rng, generic_m = np.random.default_rng(0), np.load(GENERIC_FACE).astype(float)
    face_m = generic_m - generic_m.mean(0) + rng.normal(0, noise_m, generic_m.shape)
    fit = fit_face((face_m @ head_rotation(0, 0, 0.3).T + (0, 0, 2)) / 2, generic_m)
    assert fit.middle == pytest.approx((0, 0, 2), abs=0.01)
    assert fit.misfit_m == pytest.approx(noise_m * 3**0.5, rel=0.1, abs=1e-6)


def test_the_image_may_be_grey_rgb_larger_or_of_another_camera(tracker):
    depth, bgr = far_scene()[1], picture()
    (expected,) = first(tracker, depth, bgr)
    other = Camera(900, 910, 600, 380, 1280, 720)
    beside = Pose(np.array([0.06, 0.01, 0]), head_rotation(0.1, 0.05, 0.1, ahead=np.eye(3)))
    for image in (
        cv2.cvtColor(bgr, cv2.COLOR_BGR2GRAY),
        bgr[..., ::-1].copy()[..., ::-1],
        cv2.resize(bgr, (1280, 960)),
        bgr // 5,
        ColorImage(lambda: picture(other, beside), other, beside, stamp=1.0),
    ):
        (head,) = first(tracker, depth, image)
        assert head.source == "depth+image"
        assert degrees_apart(head, expected) < 4 and mm_apart(head, expected) < 15


def test_a_mirrored_image_gives_the_same_pose(tracker):
    depth, image = far_scene()[1], picture()
    (expected,) = first(tracker, depth, image)
    (head,) = first(HeadTracker(CAMERA, Settings(mirrored=True)), depth[:, ::-1], image[:, ::-1])
    assert degrees_apart(head, expected) < 0.5


def test_an_image_that_is_old_undecodable_or_unwanted_changes_nothing(tracker):
    def undecodable():
        raise ValueError("not a JPEG")

    depth = far_scene()[1]
    (expected,) = first(tracker, depth, None)
    for one, image in (
        (tracker, ColorImage(picture(), stamp=0.7)),
        (tracker, ColorImage(undecodable)),
        (HeadTracker(CAMERA, Settings(color=False)), picture()),
    ):
        assert np.array_equal(first(one, depth, image)[0].rotation, expected.rotation)
        assert not one.used_image


def test_without_the_models_depth_works_and_one_line_says_why(monkeypatch, tmp_path, scene):
    monkeypatch.setenv("HEADPOSE_COLOR_MODELS", str(tmp_path))
    tracker = HeadTracker(scene.camera)
    assert "face_landmark.tflite" in tracker.color_notice
    assert "headpose setup" in tracker.color_notice and "\n" not in tracker.color_notice
    assert tracker.update(scene.depth, 0, image=np.zeros((480, 640), np.uint8))


def test_an_image_is_not_decoded_in_every_frame_where_depth_is_good(tracker, data):
    frames, decoded = list(read_recording(data / "people/turning-round"))[:10], []

    def counted(frame):
        return ColorImage(lambda: decoded.append(frame) or frame.image.pixels)

    run = real.track(tracker, [replace(frame, image=counted(frame)) for frame in frames])
    assert all(run.primary) and 1 <= len(decoded) <= 3 and tracker.used_image


@pytest.mark.parametrize("board_m", [(0.22, 0.3), (0.3, 0.4), (9, 9)])
@pytest.mark.parametrize("slant", [0, 0.4])
def test_a_picture_of_a_face_is_no_head_even_held_before_a_body(tracker, data, board_m, slant):
    frames = list(read_recording(data / "people/standing-still"))[:8]
    camera, (x, y, z) = frames[0].camera, real.alone(tracker, frames[0]).position
    rows, columns = np.indices(frames[0].depth.shape)
    across = (columns - camera.cx) / camera.fx * z - x
    down = (rows - camera.cy) / camera.fy * z - y - 0.01
    on_board = (np.abs(across) < board_m[0] / 2) & (np.abs(down) < board_m[1] / 2)
    board = (1000 * (z - 0.04 + slant * across)).astype(np.uint16)
    pasted = [replace(frame, depth=np.where(on_board, board, frame.depth)) for frame in frames]
    assert not any(real.track(tracker, pasted).heads)


@pytest.mark.parametrize(
    ("name", "least_found", "most_deg", "ids"),
    [
        ("realsense/two-people", 95, 6, 2),
        ("realsense/close", 100, 5.5, 1),
        ("people/turning-round", 100, 3.5, 1),
    ],
)
def test_real_faces_agree_with_the_reference(tracker, data, name, least_found, most_deg, ids):
    figures = referenced.against_reference(name, list, tracker, data)
    assert figures["found %"] >= least_found and figures["median °"] <= most_deg
    assert figures["ids"] == ids and figures["inside 95% region %"] >= 85


def test_a_face_confirms_a_head_that_depth_doubts(tracker, data):
    (frame,) = read_recording(data / "realsense/beside-robot")
    u, v, z = frame.camera.matrix @ real.alone(tracker, frame).position
    assert (u / z, v / z) == pytest.approx((128, 198), abs=25)


@pytest.mark.parametrize("fault", ["black", "blurred", "frozen", "three frames late", "stopping"])
def test_faulty_colour_is_no_worse_than_none(tracker, data, fault):
    faulty, without = (
        referenced.against_reference("people/turning-round", stream, tracker, data)
        for stream in map(referenced.IMAGE_STREAMS.get, (fault, "depth alone"))
    )
    assert faulty["median °"] <= without["median °"] + 0.2 and faulty["ids"] == 1
