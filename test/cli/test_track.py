import csv
import os
import signal
import subprocess
import sys
import time
from contextlib import suppress
from dataclasses import replace

import av
import cv2
import numpy as np
import pytest
from bag_makers import CONTAINERS, encoded, messages_of, save_ros2

from headpose_ros.formats.pose_table import read_poses
from headpose_ros.recordings.reader import read_recording

COMMAND = [sys.executable, "-m", "headpose_ros.cli.main"]


@pytest.fixture(scope="module")
def frames(bag):
    return list(read_recording(bag))[:8]


@pytest.fixture
def poses(tmp_path):
    return tmp_path / "poses.csv"


@pytest.fixture
def params(tmp_path):
    def params(line):
        path = tmp_path / "params.yaml"
        path.write_text(f"headpose:\n  ros__parameters:\n    {line}\n")
        return path

    return params


def test_poses_are_near_the_truth_and_the_same_every_time(headpose, bag, poses):
    assert headpose("track", bag, "-o", poses).status == 0
    near = headpose("compare", bag / "truth.csv", poses, "--max-mm", 20, "--max-deg", 10)
    assert near.out.startswith("agree: 30 poses")
    assert headpose("track", bag).out == poses.read_text()


@pytest.mark.parametrize(
    ("container", "encoding"),
    [
        ("sqlite-humble", "depth-rvl"),
        ("mcap-file-zstd", "big-endian"),
        ("ros1-lz4", "depth-png"),
        ("mcap-split", "padded"),
    ],
)
def test_container_and_encoding_change_no_byte(headpose, frames, tmp_path, container, encoding):
    plain = save_ros2(tmp_path / "plain", messages_of(frames))
    other = CONTAINERS[container](tmp_path / "other", encoded(messages_of(frames), encoding))
    expected = headpose("track", plain).out
    assert len(expected.splitlines()) == 1 + len(frames)
    assert headpose("track", other).out == expected


def test_the_parameter_file_gives_a_fixed_frame(headpose, bag, poses, params):
    assert headpose("track", bag, "-o", poses, "--params", params("fixed_frame: world")).status == 0
    table = read_poses(poses)
    assert table.frame_ids == {"world"}
    for frame, true, found in zip(
        read_recording(bag, fixed_frame="world"),
        read_poses(bag / "truth.csv").positions,
        table.positions,
        strict=True,
    ):
        origin, axes = frame.camera_pose
        np.testing.assert_allclose(found, axes @ true + origin, atol=0.02)


@pytest.mark.parametrize(
    ("line", "cause"),
    [("fixed_frame: map", "does not connect"), ("max_head: 2", "did you mean max_heads")],
)
def test_a_setting_that_cannot_be_honoured_is_refused(headpose, bag, poses, params, line, cause):
    result = headpose("track", bag, "-o", poses, "--params", params(line))
    assert (result.status, result.err.count("\n"), poses.exists()) == (2, 1, False)
    assert cause in result.err


def test_a_change_of_resolution_is_followed(headpose, frames, poses, tmp_path):
    camera = frames[0].camera
    narrow = replace(camera, width=camera.width - 80, cx=camera.cx - 80)
    cut = [replace(frame, depth=frame.depth[:, 80:], camera=narrow) for frame in frames[4:]]
    headpose("track", save_ros2(tmp_path / "run", messages_of(frames[:4] + cut)), "-o", poses)
    positions = read_poses(poses).positions
    assert len(positions) == len(frames)
    assert np.abs(np.diff(positions, axis=0)).max() < 0.03


@pytest.mark.parametrize("suffix", [".mp4", ".avi"])
def test_the_video_has_every_frame(headpose, frames, tmp_path, suffix):
    video = tmp_path / f"overlay{suffix}"
    headpose("track", save_ros2(tmp_path / "run", messages_of(frames)), "--video", video)
    capture = cv2.VideoCapture(str(video))
    assert (capture.get(cv2.CAP_PROP_FRAME_COUNT), capture.get(cv2.CAP_PROP_FPS)) == (8, 30)
    assert np.ptp(capture.read()[1], axis=2).max() > 100, "the axes are in colour"


def test_the_video_is_one_that_browsers_play_even_of_an_odd_size(headpose, frames, tmp_path):
    odd = replace(frames[0].camera, width=639, height=479)
    cut = [replace(frame, depth=frame.depth[:-1, :-1], camera=odd) for frame in frames[:2]]
    headpose("track", save_ros2(tmp_path / "run", messages_of(cut)), "--video", tmp_path / "a.mp4")
    with av.open(str(tmp_path / "a.mp4")) as video:
        codec = video.streams.video[0].codec_context
        assert (codec.name, codec.pix_fmt, codec.width) == ("h264", "yuv420p", 640)


def test_a_bag_cut_short_gives_its_poses_and_fails(headpose, bag, poses, tmp_path):
    whole = next(bag.glob("*.mcap")).read_bytes()
    (tmp_path / "cut.mcap").write_bytes(whole[: len(whole) // 2])
    result = headpose("track", tmp_path / "cut.mcap", "-o", poses)
    assert (result.status, "cut short" in result.err) == (2, True)
    assert len(read_poses(poses).ids) in (14, 15)


def open_once_it_is_read(pipe, process):
    while process.poll() is None:
        with suppress(OSError):
            return os.fdopen(os.open(pipe, os.O_WRONLY | os.O_NONBLOCK), "wb")
        time.sleep(0.05)
    pytest.fail(process.stderr.read())


@pytest.mark.parametrize("signal_number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_run_leaves_no_file(tmp_path, signal_number):
    os.mkfifo(tmp_path / "0.png")  # the run waits here
    output = tmp_path / "out"
    output.mkdir()
    words = ["track", tmp_path, "--intrinsics", "600,600,320,240", "-o", output / "poses.csv"]
    with subprocess.Popen([*COMMAND, *words], stderr=subprocess.PIPE, text=True) as process:
        with open_once_it_is_read(tmp_path / "0.png", process):
            assert any(output.iterdir())
            process.send_signal(signal_number)
        assert process.communicate(timeout=60)[1] == "headpose track: interrupted\n"
    assert (process.returncode, list(output.iterdir())) == (130, [])


@pytest.mark.parametrize(
    ("name", "distance_m"), [("robot-person-1", 2), ("robot-person-2", 2), ("realsense-viewer", 0)]
)
def test_real_bags(headpose, data, name, distance_m):
    result = headpose("track", data / "bags" / f"{name}.bag")
    distances = [float(row["z"]) for row in csv.DictReader(result.out.splitlines())]
    assert result.status == 0
    assert distances[:1] == pytest.approx([distance_m] * bool(distance_m), abs=0.5)
