"""Input just arrives, or the node says why it does not."""

import sys

import numpy as np
import pytest
from depth_encoders import compressed_depth, png
from ros_rig import (
    BEST_EFFORT,
    RELIABLE,
    assert_near,
    compressed_of,
    image_of,
    info_of,
    own_segments,
)

# isort: split
from rclpy.qos import DurabilityPolicy, QoSProfile
from sensor_msgs.msg import CameraInfo, CompressedImage
from std_msgs.msg import Header

from headpose_ros import Camera
from headpose_ros.formats.stamps import stamp_ns
from headpose_ros.recordings.bag_writer import write_bag
from headpose_ros.simulation.clips import demo_clip


def test_it_follows_publishers_of_either_reliability(rig, node, scene):
    for qos in (RELIABLE, BEST_EFFORT, RELIABLE):
        camera = node.camera(scene, qos)
        assert_near(camera.pose(), scene.truth[0])

        def matches(topic=camera.images.topic_name, wanted=qos.reliability):
            # Fast DDS can go on listing a short-lived subscription, though without its node's name.
            subscribers = rig.ros.get_subscriptions_info_by_topic(topic)
            live = [each for each in subscribers if each.node_name == "headpose"]
            return [each.qos_profile.reliability for each in live] == [wanted]

        camera.stream(matches)
        camera.close()


def test_an_overruled_reliability_that_cannot_match_is_named(node, scene):
    assert node.set("reliability", "reliable").successful
    camera = node.camera(scene, BEST_EFFORT)
    camera.until_node_says("QoS mismatch", "best-effort")
    assert node.set("reliability", "best_effort").successful
    camera.answer()


def test_a_wrong_topic_is_named_with_the_similar_ones(node, scene):
    camera = node.camera(scene, prefix="/elsewhere")
    camera.until_node_says(
        f"no publisher on {node.namespace}/depth/image", "/elsewhere/depth/image"
    )
    camera.stream(lambda: "/elsewhere/depth/image" in node.log())


def test_a_missing_camera_info_is_named_and_a_latched_one_will_do(rig, node, scene):
    camera = node.camera(scene)
    camera.info = None
    camera.until_node_says("no camera_info", "nothing has arrived")
    camera.stream(lambda: "no camera_info" in node.log())

    assert node.change("deactivate")
    rig.ros.destroy_publisher(camera.infos)
    latched = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
    rig.publisher(CameraInfo, f"{node.namespace}/depth/camera_info", latched).publish(
        info_of(scene.camera)
    )
    assert node.change("activate")
    assert_near(camera.pose(), scene.truth[0])


def test_a_topic_of_another_type_is_named(rig, node):
    rig.publisher(Header, f"{node.namespace}/depth/image")
    rig.wait(lambda: node.says("wrong type", "std_msgs/msg/Header"))


def test_a_stream_may_stop_and_resume_at_another_resolution(rig, node, scene):
    camera = node.camera(scene)
    camera.answer()
    rig.wait(lambda: node.says("stale input", "s ago"))
    answers = len(node.answers)
    rig.pause(0.3)
    assert len(node.answers) == answers

    lens = Camera(fx=425, fy=425, cx=400, cy=250, width=848, height=480)
    wide = next(demo_clip(sensor="kinect", motion="still", distance_m=0.6, camera=lens))
    camera.image = image_of(wide.depth)
    camera.assert_unanswered(frames=3)  # with the old camera_info
    camera.info = info_of(lens)
    assert_near(camera.pose(), wide.truth[0])


@pytest.mark.parametrize("back_s", [1, 10**6])
def test_tracking_restarts_when_time_goes_back(node, scene, back_s):
    camera = node.camera(scene)
    camera.answer()
    far = next(demo_clip(sensor="kinect", motion="still", distance_m=1.0))
    now = camera.clock
    camera.image, camera.clock = image_of(far.depth), lambda: now() - back_s * 10**9
    for _ in range(3):
        assert_near(camera.pose(), far.truth[0])


def test_images_over_max_age_are_refused_with_their_age(node, scene):
    assert node.set("max_age", 20).successful
    camera = node.camera(scene)
    camera.answer()
    now = camera.clock
    camera.clock = lambda: now() - 300 * 10**9
    camera.until_node_says("stale input", "is 30", "max_age")
    camera.assert_unanswered(frames=3)


def test_it_takes_the_newest_frame_and_builds_no_backlog(rig, node, scene):
    # Each of these takes the node far longer to decode than it takes to send.
    assert node.set("image_transport", "compressedDepth").successful
    camera = node.camera(scene, kind=CompressedImage, topic="depth/image/compressedDepth")
    camera.image = compressed_of(*compressed_depth(np.zeros((4096, 4096), np.uint16), png))
    camera.info = info_of(scene.camera, width=4096, height=4096)
    camera.answer(accept=lambda message: True)
    camera.sent.clear()
    for _ in range(20):
        camera.send()
    rig.wait(lambda: stamp_ns(node.answers[-1]) == camera.sent[-1])
    assert len(set(camera.sent) & set(map(stamp_ns, node.answers))) < 10


def test_a_killed_camera_may_be_restarted(rig, scene, tmp_path):
    node = rig.start_node()  # its own, since DDS remembers a killed publisher for a while
    write_bag(tmp_path / "bag", [scene])
    play = [sys.executable, "-m", "headpose_ros.cli.main", "play", tmp_path / "bag", "--loop"]
    first = rig.run(*play, "--namespace", node.namespace)
    rig.wait(lambda: node.answers and node.answers[-1].poses)
    litter = own_segments(first)
    first.kill()
    for path in litter:
        path.unlink()
    rig.wait(lambda: node.says("stale input") or node.says("no publisher"))

    node.answers.clear()
    rig.run(*play, "--namespace", node.namespace)
    rig.wait(lambda: node.answers and node.answers[-1].poses)
