"""Colour reaches the node's tracker as it reaches that of `track`, and never holds depth up."""

import os
import sys
from array import array
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
import pytest
from ros_rig import OPTICAL, assert_near, compressed_of, image_of, info_of

# isort: split
from sensor_msgs.msg import CameraInfo, CompressedImage, Image
from tf2_msgs.msg import TFMessage

from headpose_ros import ColorImage, Settings
from headpose_ros.formats.stamps import stamp_ns
from headpose_ros.geometry.pose import STILL_CAMERA, Pose
from headpose_ros.node import messages
from headpose_ros.node.inputs.transforms import STATIC_QOS
from headpose_ros.recordings.bag_writer import write_bag
from headpose_ros.recordings.reader import read_recording
from headpose_ros.recordings.replay import Account, replay

GREY = np.full((180, 320, 3), 90, np.uint8)


@pytest.fixture
def camera(rig, node, scene):
    """With each depth image it first sends `extras`: publishers with their messages."""
    camera = node.camera(scene)
    camera.extras, camera.color_frame, clock = [], OPTICAL, camera.clock

    def send_extras():
        now = clock()
        for publisher, message in camera.extras:
            message.header = messages.header_message(now, camera.color_frame)
            publisher.publish(message)
        return now

    def add(kind, topic, message):
        camera.extras.append((rig.publisher(kind, f"{node.namespace}/color/{topic}"), message))

    def until_color(words):
        def says():
            values = node.status().values if node.status() else ()
            return any(pair.key == "color" and words in pair.value for pair in values)

        camera.stream(says, words)
        assert camera.answer().poses

    camera.clock, camera.add, camera.until_color = send_extras, add, until_color
    return camera


def is_usable():
    """What diagnostics say of an image that is fit to use, with or without the colour models."""
    return "ready" if Path(os.environ["HEADPOSE_COLOR_MODELS"]).exists() else "headpose setup"


@pytest.mark.parametrize(
    "message",
    [
        messages.picture_message(messages.header_message(0, ""), GREY[:, :240]),
        image_of(np.full((240, 320), 900, np.uint16), encoding="mono16"),
        compressed_of(
            "rgb8; jpeg compressed bgr8", cv2.imencode(".jpg", GREY[:, :240])[1].tobytes()
        ),
    ],
    ids=["colour", "infrared", "jpeg"],
)
def test_an_aligned_image_needs_no_camera_info_and_may_have_its_own_size(camera, message):
    camera.until_color("no publisher")
    camera.add(CompressedImage if isinstance(message, CompressedImage) else Image, "image", message)
    camera.until_color(is_usable())


@pytest.mark.parametrize("topic", ["/tf_static", "/tf"])
def test_an_unaligned_image_is_used_only_once_its_lens_and_pose_are_known(
    rig, camera, scene, topic
):
    camera.color_frame = f"color_of_{topic[1:]}"
    camera.add(Image, "image", messages.picture_message(messages.header_message(0, ""), GREY))
    camera.until_color("TF does not connect")
    header, pose = messages.header_message(0, OPTICAL), messages.pose_message(STILL_CAMERA)
    link = TFMessage(transforms=[messages.transform_message(header, camera.color_frame, pose)])
    tf = rig.publisher(TFMessage, topic, STATIC_QOS)
    rig.wait(tf.get_subscription_count)
    timer = rig.ros.create_timer(0.1, lambda: tf.publish(link))
    rig.callback(rig.ros.destroy_timer, timer)
    camera.until_color("has no camera_info")
    lens = replace(scene.camera, fx=300, fy=300, cx=160, cy=90, width=320, height=180)
    camera.add(CameraInfo, "camera_info", info_of(lens))
    camera.until_color(is_usable())
    assert "colour is not used" in camera.node.process.log()


def test_a_broken_image_costs_no_pose(camera):
    cut = Image(encoding="rgb8", width=640, height=480, step=1920, data=array("B", bytes(99)))
    camera.add(Image, "image", cut)
    camera.node.rig.wait(camera.extras[0][0].get_subscription_count)
    assert all(camera.answer(accept=lambda _: True).poses for _ in range(30))


def upside_down(frame):
    """As a second camera would give its colour: rolled half a turn, and of another size."""
    lens = frame.camera.window(40, 0, 560, 400)
    lens = replace(lens, cx=lens.width - 1 - lens.cx, cy=lens.height - 1 - lens.cy)
    pose, pixels = Pose(np.zeros(3), np.diag([-1.0, -1, 1])), frame.image.pixels[:400, 40:600]
    return replace(frame, image=ColorImage(pixels[::-1, ::-1], lens, pose, frame.stamp + 0.004))


@pytest.mark.parametrize("kind", ["folder", "unaligned bag", "sdk"])
def test_lock_step_gives_the_poses_of_track(rig, node, data, kind):
    path = data / ("bags/sdk-recorded.db3" if kind == "sdk" else "realsense/two-people")
    if kind == "unaligned bag":
        write_bag(rig.folder / "run", map(upside_down, read_recording(path, end_s=0.4)))
        path = rig.folder / "run"
    expected = list(replay(read_recording(path), Settings(), Account()))
    command = ("play", path, "--clock", "--lock-step", "--namespace", node.namespace)
    player = rig.run(sys.executable, "-m", "headpose_ros.cli.main", *command)
    rig.wait(lambda: player.poll() is not None)
    assert player.returncode == 0
    rig.wait(lambda: len(node.answers) == len(expected))
    assert any("image" in head.source for tracked in expected for head in tracked.heads)
    for answer, tracked in zip(node.answers, expected, strict=True):
        assert stamp_ns(answer) == tracked.frame.stamp_ns
        for pose, head in zip(answer.poses, tracked.heads, strict=True):
            assert_near(messages.pose_from_message(pose), head.pose, 1e-4, 0.01)
