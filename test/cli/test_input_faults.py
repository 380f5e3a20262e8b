"""The commands say why there is no pose, name the cure, and the cure works."""

from dataclasses import replace

import av
import numpy as np
import pytest
from bag_makers import messages_of, save_ros2

from headpose_ros import ColorImage, Settings
from headpose_ros.formats.pose_table import read_poses
from headpose_ros.geometry.pose import Pose
from headpose_ros.geometry.projection import project
from headpose_ros.recordings.feed import Feed
from headpose_ros.recordings.labelling import _there_and_back_and_there
from headpose_ros.recordings.overlay import overlay
from headpose_ros.recordings.reader import read_recording

LINK_TO_OPTICAL = np.array([[0.0, 0, 1], [-1, 0, 0], [0, -1, 0]])


@pytest.fixture(scope="module")
def frames(bag):
    return list(read_recording(bag, fixed_frame="world"))[:6]


@pytest.fixture
def track(headpose, tmp_path):
    def track(frames, *options):
        run = tmp_path / f"run{len(list(tmp_path.iterdir()))}"
        result = headpose("track", save_ros2(run, messages_of(frames)), *options)
        (tmp_path / "poses.csv").write_text(result.out)
        has_rows = len(result.out.splitlines()) > 1
        return result, read_poses(tmp_path / "poses.csv").positions if has_rows else []

    return track


@pytest.mark.parametrize(
    ("convert", "cure"),
    [
        (lambda depth: depth * np.uint16(10), "depth_scale=0.0001"),
        (lambda depth: depth * np.uint16(4), "depth_scale=0.00025"),
        (lambda depth: depth * np.uint16(5), "depth_scale=0.0002"),
        (np.float32, "float_depth_scale=0.001"),
    ],
)
def test_a_wrong_unit_is_named_with_its_cure(track, frames, convert, cure):
    wrong = [replace(frame, depth=convert(frame.depth)) for frame in frames]
    result, positions = track(wrong)
    name, value = cure.split("=")
    assert not len(positions) and f"Set {name}" in result.err and value in result.err
    result, positions = track(wrong, "--set", cure)
    assert "unit" not in result.err and positions == pytest.approx(track(frames)[1], abs=0.001)


def test_floats_in_millimetres_are_named_with_nobody_in_view(track, frames):
    result, _ = track([replace(frames[0], depth=np.full((480, 640), 4500, "f4"))])
    assert "float_depth_scale" in result.err


def test_a_covered_lens_is_named(track, frames):
    result, _ = track([*frames[:4], *(replace(one, depth=0 * one.depth) for one in frames[4:])])
    assert "in 2 of 6 frames, the camera sees nothing" in result.err


def test_intrinsics_that_are_known_to_be_wrong_are_an_error(track, frames):
    result, positions = track(frames, "--intrinsics", "277,277,160,120")
    assert result.status == 2 and not len(positions) and "320x240" in result.err


def test_an_x_forward_frame_is_refused_until_it_is_declared(track, frames):
    links = [
        replace(one, frame_id="link", camera_pose=Pose(origin, axes @ LINK_TO_OPTICAL.T))
        for one, (origin, axes) in ((one, one.camera_pose) for one in frames)
    ]
    result, positions = track(links, "--fixed-frame", "world")
    assert result.status == 2 and not len(positions) and "'link' is not optical" in result.err
    expected = track(frames, "--fixed-frame", "world")[1]
    for axes in ("x_forward", "by_name"):
        found = track(links, "--fixed-frame", "world", "--set", f"frame_axes={axes}")[1]
        assert found == pytest.approx(expected, abs=0.001)
    in_link = track(links, "--set", "frame_axes=x_forward")[1]
    assert in_link == pytest.approx(track(frames)[1] @ LINK_TO_OPTICAL.T, abs=0.001)


def test_repeated_and_odd_frames_get_no_rows(track, frames):
    stray = replace(frames[3], stamp_ns=0, depth=frames[3].depth + 1)
    result, positions = track([*np.repeat(frames[:3], 2), stray, *frames[3:]])
    assert positions == pytest.approx(track(frames)[1]) and "skipped 1 frame" in result.err


def test_another_frame_id_is_another_camera(frames):
    feed = Feed(Settings())
    names = ("left", "left", "right")
    tracked = [
        feed.track(replace(one, frame_id=name)) for one, name in zip(frames, names, strict=False)
    ]
    assert [each.heads[0].id for each in tracked] == [1, 1, 2]


@pytest.mark.parametrize(
    ("words", "cause"),
    [("max_head=2", "did you mean max_heads"), ("max_heads", "NAME=VALUE"), ("color=2", "true or")],
)
def test_a_bad_setting_on_the_command_line_is_named(headpose, bag, words, cause):
    result = headpose("track", bag, "--set", words)
    assert result.status == 2 and cause in result.err


def test_the_version_is_shown(headpose, capfd):
    with pytest.raises(SystemExit, match="0"):
        headpose("--version")
    assert capfd.readouterr().out.startswith("headpose 0.")


def test_the_video_shows_the_axes_on_the_colour_image(track, frames, tmp_path):
    camera = replace(frames[0].camera.resized(800, 600), cx=380.0)
    beside = Pose(np.array([0.1, 0, 0]), np.eye(3))
    image = ColorImage(np.full((600, 800, 3), 90, "u1"), camera, beside)
    video = tmp_path / "axes.mp4"
    result, positions = track([replace(one, image=image) for one in frames], "--video", video)
    assert "6 of 6 frames have an image" in result.err
    with av.open(str(video)) as file:
        picture = next(file.decode()).to_ndarray(format="bgr24")
    column, row = project(camera, positions[:1] - beside.position)[0].astype(int)
    assert picture.shape == (600, 800, 3) and np.median(picture) == pytest.approx(90, abs=3)
    assert np.ptp(picture[row - 3 : row + 4, column - 3 : column + 4], axis=2).max() > 60


def test_an_image_that_fails_to_decode_costs_no_pose_and_is_reported(frames):
    def damaged():
        raise ValueError("the image is damaged")

    feed = Feed(Settings())
    tracked = feed.track(replace(frames[0], image=ColorImage(damaged)))
    assert tracked.heads and overlay(tracked.frame, tracked.heads, feed.settings).any()
    assert "damaged" in feed.track(replace(frames[1], image=ColorImage(damaged))).image_fault


def test_labelling_takes_each_image_back_and_forth_with_its_age(frames, tmp_path):
    pixels = np.zeros((48, 64), "u1")
    late = [
        replace(one, image=ColorImage(pixels + n, stamp=one.stamp + 0.01))
        for n, one in enumerate(frames[:3])
    ]
    recording = read_recording(save_ros2(tmp_path / "run", messages_of(late)))
    passes = list(_there_and_back_and_there(recording, []))
    assert [frame.image.pixels.max() for frame in passes] == [0, 1, 2, 2, 1, 0, 0, 1, 2]
    ages = [frame.image.stamp - frame.stamp for frame in passes]
    assert ages == pytest.approx(np.repeat([0.01, -0.01, 0.01], 3), abs=1e-6)
    assert np.diff([frame.stamp for frame in passes]) == pytest.approx(1 / 30, abs=1e-6)


def test_the_check_of_the_input_is_quiet_on_real_recordings(data):
    feed, kinds = (
        Feed(Settings(color=False)),
        ("realsense/*", "people/[!e]*", "no-head/*", "biwi/*"),
    )
    for path in (path for kind in (*kinds, "bags/r*", "bags/sdk*") for path in data.glob(kind)):
        feed.restart(feed.settings)
        doubts = {feed.track(frame).doubt for frame in read_recording(path, color=False)}
        assert doubts == {None}, path


@pytest.mark.parametrize("setting", ["intrinsics", "model_folder", "fallback_model", "pose_file"])
def test_a_mistyped_home_folder_in_a_setting_is_named(headpose, bag, setting):
    status, _, err = headpose("track", bag, "--set", f"{setting}=~no_such_user/file")
    assert status == 2 and setting in err and "home folder" in err


def test_a_recording_in_a_mistyped_home_folder_does_not_exist(headpose):
    status, _, err = headpose("track", "~no_such_user/run")
    assert status == 2 and "~no_such_user/run does not exist" in err


@pytest.mark.parametrize("stamp", ["1403636579763555584", "1e400"])
def test_a_tum_list_whose_stamps_are_not_seconds_is_refused(headpose, tmp_path, stamp):
    (tmp_path / "depth.txt").write_text(f"1.0 a.png\n{stamp} b.png\n")
    status, _, err = headpose("track", tmp_path, "--intrinsics", "60,60,32,24")
    assert status == 2 and "line 2 is not `seconds file`" in err


def test_a_number_that_overflows_is_an_error_in_one_line(headpose, tmp_path):
    status, _, err = headpose("simulate", tmp_path / "bag", "--seconds", "1e308")
    assert status == 2 and len(err.splitlines()) == 1 and "out of range" in err
