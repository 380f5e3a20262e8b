"""Each depth image gets the nearest image of its own camera, with its lens and its pose."""

from dataclasses import replace

import numpy as np
import pytest
from bag_makers import messages_of, save_ros1, save_ros2
from depth_encoders import speckled
from scipy.spatial.transform import Rotation

from headpose_ros import Camera, ColorImage
from headpose_ros.geometry.pose import Pose
from headpose_ros.geometry.projection import project, slopes_of
from headpose_ros.recordings.frame import Frame
from headpose_ros.recordings.reader import read_recording

DEPTH, COLOR = Camera(60, 61, 31.5, 23.5, 64, 48), Camera(99, 98, 50, 26, 96, 54)
BESIDE = Pose(np.array([0.05, 0, 0]), Rotation.from_euler("y", 0.1).as_matrix())


def make_frames(late_s=0.01, shape=(54, 96, 3), **image):
    frames = [Frame(speckled(n, (48, 64)), 10**9 + n * 33_000_000, DEPTH, "eye") for n in range(12)]
    return [
        replace(one, image=ColorImage(np.full(shape, n, "u1"), stamp=one.stamp + late_s, **image))
        for n, one in enumerate(frames)
    ]


def levels(frames):
    return [frame.image and frame.image.pixels.max() for frame in frames]


def without(messages, topic):
    return [pair for pair in messages if pair[0] != topic]


@pytest.mark.parametrize("save", [save_ros1, save_ros2])
def test_an_image_keeps_its_lens_pose_and_stamp(tmp_path, save):
    frames = make_frames(camera=COLOR, pose=BESIDE)
    found = list(read_recording(save(tmp_path / "run", messages_of(frames))))
    assert levels(found) == list(range(12))
    image = found[3].image
    assert (image.camera, image.stamp) == (COLOR, pytest.approx(frames[3].image.stamp, abs=1e-8))
    np.testing.assert_allclose(np.c_[image.pose], np.c_[BESIDE], atol=1e-9)


@pytest.mark.parametrize("lag", [-5, 5])
def test_the_nearest_image_is_found_however_the_recorder_ordered_them(tmp_path, lag):
    messages = messages_of(make_frames(shape=(24, 32)))
    order = [n + 3 * lag * (topic == "/color/image") for n, (topic, _) in enumerate(messages)]
    save_ros2(tmp_path / "run", [messages[n] for n in np.argsort(order, kind="stable")])
    assert levels(read_recording(tmp_path / "run")) == list(range(12))


@pytest.mark.parametrize(
    ("frames", "missing", "fault"),
    [
        (make_frames(camera=COLOR, pose=BESIDE), "/tf_static", "TF does not connect"),
        (make_frames(camera=COLOR, pose=BESIDE), "/color/camera_info", "has no camera_info"),
        (make_frames(), "", "not aligned"),
        (make_frames(late_s=5, shape=(48, 64)), "", "stale image"),
    ],
)
def test_an_image_that_cannot_be_placed_is_left_out_with_the_reason(
    tmp_path, frames, missing, fault
):
    found = list(read_recording(save_ros2(tmp_path / "run", without(messages_of(frames), missing))))
    assert levels(found) == [None] * 12 and fault in found[0].image_fault


def test_an_image_with_the_depths_own_view_needs_no_tf(tmp_path):
    frames = make_frames(shape=(96, 128), camera=DEPTH.resized(128, 96), pose=BESIDE)
    save_ros2(tmp_path / "run", without(messages_of(frames), "/tf_static"))
    assert next(read_recording(tmp_path / "run")).image.pose is None


def test_of_several_images_the_cameras_own_colour_is_taken(tmp_path):
    messages = [(f"/left{topic}", one) for topic, one in messages_of(make_frames(shape=(48, 64)))]
    other = messages_of(make_frames(shape=(24, 32)))[0][1]
    others = (
        "/right/color/image",
        "/left/infra1/image",
        "/left/depth/colormap",
        "/left/debug_image",
    )
    save_ros2(tmp_path / "run", [(topic, other) for topic in others] + messages)
    assert next(read_recording(tmp_path / "run")).image.pixels.shape == (48, 64)
    frame = next(read_recording(tmp_path / "run", color_topic="/left/infra1/image"))
    assert frame.image.pixels.shape == (24, 32)


def test_the_sdks_two_formats_agree_with_each_other_and_with_its_tf(data):
    viewer, converted = (
        next(read_recording(data / "bags" / name))
        for name in ("realsense-viewer.bag", "sdk-converted.db3")
    )
    np.testing.assert_array_equal(viewer.depth, converted.depth)
    np.testing.assert_array_equal(viewer.image.pixels, converted.image.pixels)
    np.testing.assert_allclose(viewer.camera.lens, converted.camera.lens, atol=1e-4)
    np.testing.assert_allclose(np.c_[viewer.image.pose], np.c_[converted.image.pose], atol=1e-5)
    by_tf = next(read_recording(data / "bags/sdk-converted.db3", fixed_frame="Color")).camera_pose
    np.testing.assert_allclose(np.c_[by_tf.inverse()], np.c_[converted.image.pose], atol=1e-5)


def test_the_sdks_unit_is_honoured(data):
    recorded = next(read_recording(data / "bags/sdk-recorded.db3"))
    original = next(read_recording(data / "realsense/two-people"))
    seen = recorded.depth > 0
    assert np.median(recorded.depth[seen] / original.depth[seen].clip(1)) == pytest.approx(0.001)


def test_biwis_depth_of_the_face_falls_on_skin_in_its_colour_image(data):
    frame = next(read_recording(data / "biwi/01"))
    rows, columns = np.nonzero(frame.depth)
    slopes = slopes_of(frame.camera, np.c_[columns, rows].astype(float))
    points = np.c_[slopes, np.ones(len(rows))] * frame.depth[rows, columns, None] / 1000
    face = points[
        np.linalg.norm(points - frame.truth[0].position - (0, 0.02, -0.08), axis=1) < 0.05
    ]
    position, rotation = frame.image.pose
    column, row = project(frame.image.camera, (face - position) @ rotation).round().astype(int).T
    blue, _, red = frame.image.pixels[row, column].astype(int).T
    assert np.mean(red > blue + 15) > 0.95
