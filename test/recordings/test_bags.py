import gc
import sys
from dataclasses import replace

import numpy as np
import pytest
from bag_makers import CONTAINERS, ENCODINGS, SQLITE, encoded, messages_of, save_ros1, save_ros2
from depth_encoders import speckled
from scipy.spatial.transform import Rotation

from headpose_ros import Camera
from headpose_ros.formats.calibration import Calibration
from headpose_ros.geometry.pose import Pose
from headpose_ros.recordings.bag_writer import tf_message
from headpose_ros.recordings.frame import Frame
from headpose_ros.recordings.message_types import typestore
from headpose_ros.recordings.reader import read_recording
from headpose_ros.recordings.recording import IncompleteRecording

START_NS, STEP_NS = 1_700_000_000_123_456_789, 33_333_333
CAMERA = Camera(60, 61, 31.5, 23.5, 64, 48, (0.1, 0.2, 0, 0, 0.3))


def swinging(index):
    return Pose(np.array([index / 10, 0, 1]), Rotation.from_euler("z", index / 20).as_matrix())


def make_frames(count=12, camera=CAMERA, first=0):
    shape = (camera.height, camera.width)
    return [
        Frame(speckled(index, shape), START_NS + index * STEP_NS, camera, "eye", swinging(index))
        for index in range(first, first + count)
    ]


def renamed(messages, **names):
    """The keywords are `image` and `camera_info`."""
    return [(names.get(topic.rpartition("/")[2], topic), message) for topic, message in messages]


def assert_same(found, expected, with_poses=False):
    for one, other in zip(found, expected, strict=True):
        assert (one.stamp_ns, one.frame_id, one.camera) == (other.stamp_ns, "eye", other.camera)
        np.testing.assert_array_equal(one.depth, other.depth)
        for part in range(2 * with_poses):
            np.testing.assert_allclose(one.camera_pose[part], other.camera_pose[part], atol=1e-6)


def read_until_damage(path, cause):
    found = []
    with pytest.raises(IncompleteRecording, match=cause):
        found.extend(read_recording(path))
    return found


FRAMES = make_frames()
MESSAGES = messages_of(FRAMES)
WITHOUT_TF = [pair for pair in MESSAGES if pair[0] != "/tf"]


@pytest.fixture
def bag(tmp_path):
    return tmp_path / "run"


@pytest.mark.parametrize("container", CONTAINERS)
def test_every_container_gives_the_same_frames(bag, container):
    recording = read_recording(CONTAINERS[container](bag, MESSAGES), fixed_frame="world")
    assert recording.frame_count == len(FRAMES)
    assert_same(recording, FRAMES, with_poses=True)


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_every_encoding_gives_the_same_frames(bag, encoding):
    assert_same(read_recording(save_ros2(bag, encoded(MESSAGES, encoding))), FRAMES)


@pytest.mark.parametrize(
    "container",
    ["mcap", "mcap-chunks-zstd", "mcap-file-zstd", "sqlite", "sqlite-zstd", "ros1", "ros1-lz4"],
)
def test_a_bag_cut_short_gives_its_readable_frames(bag, container):
    frames = make_frames(30, replace(CAMERA, width=320, height=240))
    path = CONTAINERS[container](bag, messages_of(frames))
    file = path if path.is_file() else next(path.glob("run*"))
    file.write_bytes(file.read_bytes()[: file.stat().st_size * 2 // 3])
    found = read_until_damage(path, "cut short")
    assert 12 <= len(found) <= 20
    assert_same(found, frames[: len(found)])


def test_a_killed_recorder_leaves_no_metadata(bag):
    (save_ros2(bag, MESSAGES, SQLITE) / "metadata.yaml").unlink()
    assert_same(read_until_damage(bag, "metadata.yaml"), FRAMES)


def test_a_missing_part_is_named(bag):
    metadata = save_ros2(bag, MESSAGES) / "metadata.yaml"
    metadata.write_text(metadata.read_text().replace("- run.mcap", "- run.mcap\n  - run_1.mcap"))
    assert_same(read_until_damage(bag, "run_1.mcap is missing"), FRAMES)


@pytest.mark.parametrize("suffix", [".mcap", ".db3", ".bag", ".db3.zstd"])
@pytest.mark.parametrize("content", [b"", b"not a bag" * 99])
def test_a_file_that_is_no_bag(bag, suffix, content):
    bag.with_suffix(suffix).write_bytes(content)
    with pytest.raises(ValueError, match="damaged"):
        read_recording(bag.with_suffix(suffix))


def test_a_bad_frame_costs_only_itself(bag):
    messages = list(WITHOUT_TF)
    topic, image = messages[1]
    messages[1] = (topic, replace(image, data=image.data[:100]))
    assert_same(read_until_damage(save_ros2(bag, messages), "truncated.*11 frames"), FRAMES[1:])


def test_a_change_of_size_whose_camera_info_comes_after_the_image(bag):
    frames = make_frames(3) + make_frames(3, replace(CAMERA, width=32, cx=15), first=3)
    messages = [pair for frame in frames for pair in reversed(messages_of([frame]))]
    assert_same(read_recording(save_ros2(bag, messages)), frames)


def test_two_depth_topics_are_listed_and_one_is_chosen(bag):
    others = make_frames(2, replace(CAMERA, fx=99))
    left = renamed(messages_of(others), image="/left/image", camera_info="/left/camera_info")
    save_ros2(bag, MESSAGES + left)
    with pytest.raises(ValueError, match=r"--topic: /depth/image, /left/image"):
        read_recording(bag)
    assert_same(read_recording(bag, topic="left/image"), others)
    with pytest.raises(ValueError, match="/right is not among its image topics: /depth/image, /l"):
        read_recording(bag, topic="/right")


def test_infrared_and_a_compressed_copy_are_no_rivals(bag):
    copy = [pair for pair in encoded(MESSAGES, "depth-png") if "image" in pair[0]]
    infrared = renamed(WITHOUT_TF, image="/ir/image_raw", camera_info="/ir/camera_info")
    assert_same(read_recording(save_ros2(bag, MESSAGES + copy + infrared)), FRAMES)


def test_a_bag_of_8_bit_images_says_so(bag):
    images = [(topic, replace(image, encoding="mono8")) for topic, image in WITHOUT_TF[1::2]]
    with pytest.raises(ValueError, match=r"no topic holds depth.*/depth/image.*8 bits"):
        read_recording(save_ros2(bag, images))


def test_camera_info_is_found_by_its_frame(bag):
    save_ros2(bag, renamed(MESSAGES, camera_info="/rgb/camera_info"))
    assert_same(read_recording(bag), FRAMES)


def test_another_cameras_info_is_never_assumed(bag):
    colour = messages_of([replace(FRAMES[0], frame_id="colour", camera_pose=None)])[:1]
    save_ros2(bag, renamed(colour, camera_info="/rgb/camera_info") + WITHOUT_TF[1::2])
    with pytest.raises(ValueError, match=r"--intrinsics.*--info-topic: /rgb/camera_info"):
        read_recording(bag)
    assert_same(read_recording(bag, info_topic="/rgb/camera_info"), FRAMES)
    assert next(read_recording(bag, intrinsics=Calibration(9, 9, 5, 5))).camera.fx == 9


def test_a_viewer_bag_with_its_own_depth_unit_and_longer_images(bag):
    stream = "/device_0/sensor_0/Depth_0"
    messages = renamed(
        WITHOUT_TF, image=f"{stream}/image/data", camera_info=f"{stream}/info/camera_info"
    )
    unit = typestore().types["std_msgs/msg/Float32"](0.0001)
    messages.append(("/device_0/sensor_0/option/Depth Units/value", unit))
    frame = next(read_recording(save_ros1(bag, messages, tail=np.float32(0.0001).tobytes())))
    np.testing.assert_allclose(frame.depth, FRAMES[0].depth * 0.0001, rtol=1e-6)


def test_an_orbbec_viewer_bag_is_named(bag):
    with pytest.raises(ValueError, match="OrbbecViewer"):
        read_recording(save_ros1(bag, WITHOUT_TF, tail=bytes(32)))


def test_rectified_depth_is_known_by_its_topics_name(bag):
    save_ros2(bag, renamed(MESSAGES, image="/depth/image_rect"))
    frame = next(read_recording(bag))
    assert (
        frame.camera == replace(CAMERA, distortion=()) and "rectified" in frame.calibration_choice
    )
    assert next(read_recording(bag, rectified=False)).camera == CAMERA


def test_a_bag_that_starts_again_takes_the_transforms_of_its_second_round(bag):
    frames = make_frames(30)
    moved = [replace(frame, camera_pose=swinging(-1)) for frame in frames]
    found = read_recording(save_ros2(bag, messages_of(frames + moved)), fixed_frame="world")
    assert_same(found, frames + moved, with_poses=True)


def test_a_span_is_read_alone(bag):
    assert_same(read_recording(save_ros2(bag, MESSAGES), start_s=0.09, end_s=0.21), FRAMES[3:7])


def test_late_transforms_are_waited_for_and_interpolated(bag):
    messages = []
    for index, frame in enumerate([*FRAMES, None, None, None, None]):
        messages += messages_of([replace(frame, camera_pose=None)] if frame else [])
        then = index - 3.5
        stamp = START_NS + round(then * STEP_NS)
        messages.append(("/tf", tf_message(stamp, "world", "base", swinging(then))))
    messages.append(("/tf_static", tf_message(0, "base", "eye", Pose(np.zeros(3), np.eye(3)))))
    found = read_recording(save_ros2(bag, messages), fixed_frame="world")
    assert_same(found, FRAMES, with_poses=True)


def test_frames_that_outlast_tf_are_left_out_and_counted(bag, caplog):
    save_ros2(bag, MESSAGES[1:-3] + MESSAGES[-2:])
    assert_same(read_recording(bag, fixed_frame="world"), FRAMES[1:-1], with_poses=True)
    assert "left out 2 of 12 frames" in caplog.text


def test_a_slow_camera_does_not_wait_until_its_transforms_expire(bag):
    frames = [replace(frame, stamp_ns=n * 10**9) for n, frame in enumerate(make_frames(20))]
    found = read_recording(save_ros2(bag, messages_of(frames)[1:]), fixed_frame="world")
    assert_same(found, frames[1:], with_poses=True)


@pytest.mark.parametrize(
    ("messages", "cause"), [(MESSAGES, "'map'; it has eye, world"), (WITHOUT_TF, "no /tf")]
)
def test_a_fixed_frame_that_the_bag_lacks(bag, messages, cause):
    with pytest.raises(ValueError, match=cause):
        list(read_recording(save_ros2(bag, messages), fixed_frame="map"))


@pytest.mark.parametrize(
    ("name", "frames", "fx"), [("realsense-viewer", 2, 390.43), ("robot-person-1", 1, 537.03)]
)
def test_real_bags_find_their_own_calibration(data, name, frames, fx):
    found = list(read_recording(data / "bags" / f"{name}.bag"))
    assert [frame.camera.fx for frame in found] == pytest.approx([fx] * frames, abs=0.01)


def test_real_bags_in_three_encodings_give_one_depth(data):
    depths = []
    for path in data.glob("bags/spot-*.bag"):
        with pytest.raises(ValueError, match="--intrinsics"):
            read_recording(path)
        (frame,) = read_recording(path, intrinsics=Calibration(215, 215, 212, 120))
        depths.append(frame.depth)
    assert depths[0].any()
    np.testing.assert_array_equal(depths, [depths[0]] * 3)


def test_a_database_left_half_read_closes_quietly(tmp_path, monkeypatch):
    complaints = []
    monkeypatch.setattr(sys, "unraisablehook", complaints.append)
    next(read_recording(save_ros2(tmp_path / "bag", messages_of(make_frames()), SQLITE)))
    gc.collect()
    assert not complaints
