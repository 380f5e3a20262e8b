from contextlib import ExitStack
from itertools import count

import numpy as np
import pytest
import yaml
from ros_rig import OPTICAL, assert_near, image_of, pose_of_transform
from stage import actor, person, shot

# isort: split
from geometry_msgs.msg import Vector3Stamped
from rclpy.qos import DurabilityPolicy, QoSProfile
from std_srvs.srv import Trigger
from tf2_msgs.msg import TFMessage
from visualization_msgs.msg import Marker, MarkerArray

from headpose_ros import Settings
from headpose_ros.cockpit.centre import Centre
from headpose_ros.cockpit.centring import Centring
from headpose_ros.evaluation.cockpit import centring
from headpose_ros.formats.pose_table import read_poses
from headpose_ros.formats.stamps import stamp_ns
from headpose_ros.node import messages
from headpose_ros.node.outputs.opentrack import Opentrack
from headpose_ros.node.outputs.result import Result
from headpose_ros.recordings.feed import Feed
from headpose_ros.recordings.frame import Frame
from headpose_ros.tracking.angles import head_angles


@pytest.fixture(scope="module")
def turn():
    """±60°, with the camera 30° to the side and 20° below."""
    return list(centring.pure_turn(person(), "kinect", np.random.default_rng(0)))


def degrees(message):
    """Yaw, pitch and roll."""
    return np.degrees([message.vector.z, message.vector.y, message.vector.x])


def recenter(rig, node, camera=None):
    """While the camera goes on sending."""
    timer = rig.ros.create_timer(1 / 30, camera.send if camera else lambda: None)
    try:
        return rig.call(Trigger, f"{node.name}/recenter")
    finally:
        rig.ros.destroy_timer(timer)


def publish_mount(rig):
    header = messages.header_message(0, "cockpit")
    link = messages.transform_message(header, OPTICAL, messages.pose_message(centring.MOUNT))
    latched = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
    rig.publisher(TFMessage, "/tf_static", latched).publish(TFMessage(transforms=[link]))


@pytest.mark.parametrize("up_is_known", [True, False])
def test_a_pure_turn_is_pure_yaw_on_the_topic_and_in_the_datagrams(rig, udp, turn, up_is_known):
    frame = {"fixed_frame": "cockpit"} if up_is_known else {}
    node = rig.start_node(**{"opentrack.address": udp.address, **frame})
    publish_mount(rig)
    angles = rig.listen(Vector3Stamped, f"{node.name}/angles")
    camera = node.camera(turn[0])
    camera.clock = count(10**9, 10**9 // 30).__next__
    camera.stream(lambda: angles and udp.received())
    assert "centred on the first steady second" in node.process.log()
    assert len(udp.received()) < len(camera.sent) - 29  # nothing was sent before that

    def look_round():
        for frame in turn:
            camera.image = image_of(frame.depth)
            camera.send()
            rig.wait(lambda: stamp_ns(angles[-1]) == stamp_ns(node.answers[-1]) == camera.sent[-1])
            udp.received()

    look_round()
    camera.image = image_of(turn[0].depth)
    assert all(camera.answer() for _ in range(15)) and recenter(rig, node, camera).success
    assert all(camera.answer() for _ in range(16))  # the glide
    look_round()
    on_topic = np.array([degrees(message) for message in angles[-len(turn) :]])
    sent = np.array(udp.received()[-len(turn) :])
    assert on_topic[:, 0] == pytest.approx(centring.true_yaw_deg(np.arange(len(turn)) / 30), abs=4)
    assert sent[:, 3:] == pytest.approx(-on_topic)
    assert np.abs(sent[:, :3]).max() < 2  # centimetres, while the sellion swings by 9
    # Without up, the error in this person's own level is in every frame: see docs/cockpit.md.
    leak = np.abs(on_topic[:, 1:])
    assert (leak.max() if up_is_known else leak.mean(0).max()) < 1.5

    camera.image = image_of(np.zeros_like(turn[0].depth))
    camera.until_node_says("sees nothing")
    assert np.array_equal(udp.received()[-len(turn) :], sent)


def test_recenter_glides_the_angles_alone_to_zero_and_its_reply_keeps_them_so(
    rig, turn, udp, tmp_path
):
    node = rig.start_node()
    angles, camera = rig.listen(Vector3Stamped, f"{node.name}/angles"), node.camera(turn[0])
    camera.clock = count(10**9, 10**9 // 30).__next__
    camera.stream(lambda: len(angles) > 15)
    before = camera.pose()
    assert degrees(angles[-1]) == pytest.approx(np.degrees(head_angles(before.rotation)), abs=0.5)
    assert abs(degrees(angles[-1])[0]) > 20

    reply = recenter(rig, node, camera)
    assert reply.success
    assert_near(camera.pose(), before, 0.003, 1.5)
    assert node.set("max_heads", 2).successful  # which does not undo it
    assert all(camera.answer() for _ in range(20))
    assert degrees(angles[-1]) == pytest.approx((0, 0, 0), abs=2.5)
    yaws = [degrees(message)[0] for message in angles]
    assert sum(5 < abs(yaw) < 20 for yaw in yaws) >= 2

    file, poses = tmp_path / "seat.yaml", tmp_path / "poses.csv"
    lines = [reply.message, f"pose_file: {poses}", "opentrack:", f"  address: {udp.address}"]
    file.write_text("\n    ".join(["/**/headpose:\n  ros__parameters:", *lines]))
    again = rig.start_node("--params-file", file)
    again.camera(turn[0]).stream(udp.received)
    assert udp.received()[0] == pytest.approx(np.zeros(6), abs=2.5)
    assert again.change("deactivate", "cleanup") and "centred on" not in again.process.log()
    assert np.degrees(np.abs(read_poses(poses).angles)).max() < 2.5


def test_the_parameter_centre_takes_effect_at_once_and_can_be_cleared(rig, node, turn):
    angles, camera = rig.listen(Vector3Stamped, f"{node.name}/angles"), node.camera(turn[0])
    line = Centre(camera.pose(), up_is_known=False).parameter_line
    assert node.set("centre", yaml.safe_load(line)["centre"]).successful
    camera.stream(lambda: angles and np.abs(degrees(angles[-1])).max() < 2.5)
    assert "unit quaternion" in node.set("centre", [0.0] * 7).reason
    assert node.set("centre", []).successful
    camera.stream(lambda: abs(degrees(angles[-1])[0]) > 20)


def test_recenter_fails_with_the_reason(rig, node, scene):
    camera = node.camera(scene)
    camera.answer()
    rig.pause(1.1)
    stopped = recenter(rig, node)
    camera.image = image_of(np.zeros_like(scene.depth))
    camera.until_node_says("sees nothing")
    empty = recenter(rig, node, camera)
    assert node.change("deactivate")
    inactive = recenter(rig, node)
    assert node.change("activate")
    assert not (stopped.success or empty.success or inactive.success)
    assert "image" in stopped.message or "stale" in stopped.message
    assert "sees nothing" in empty.message and "not active" in inactive.message


def test_an_address_without_a_port_fails_configure(rig):
    node = rig.start_node(**{"opentrack.address": "localhost"})
    rig.wait(lambda: node.says("configure failed", "opentrack.address", "host:port"))


def test_diagnostics_say_how_far_a_head_is_from_the_seat(node, scene):
    assert node.set("seat_radius", 0.2).successful and node.set("seat_distance", 1.3).successful
    camera = node.camera(scene)
    camera.until_node_says("nobody in the seat", " m from it")
    assert "nobody in the seat: the nearest head is 0." in node.log()
    assert node.set("seat_distance", 0.8).successful
    camera.until_node_says("tracking 1 head")


def test_the_torso_is_a_frame_and_a_box_that_go_with_the_shoulders(rig, node):
    depth, (truth,) = shot(actor(yaw=-30, heading=20), camera=centring.NATIVE_CAMERA)
    arrays, tf = rig.listen(MarkerArray, f"{node.name}/markers"), rig.listen(TFMessage, "/tf")

    def found():
        links = [
            link for m in tf for link in m.transforms if link.child_frame_id.endswith("/torso")
        ]
        return links, [box for m in arrays for box in m.markers if box.ns == "torso"]

    camera = node.camera(Frame(depth, 0, centring.NATIVE_CAMERA))
    camera.stream(lambda: len(tf) > 5 and arrays)
    assert not any(found())
    assert node.set("torso", True).successful
    camera.stream(lambda: all(found()))
    link, box = (each[-1] for each in found())
    torso = pose_of_transform(link)
    assert np.degrees(head_angles(torso.rotation)) == pytest.approx((20, 0, 0), abs=10)
    assert torso.position[1] - truth.position[1] == pytest.approx(0.25, abs=0.05)
    assert_near(messages.pose_from_message(box.pose), torso, 0.01, 3)
    assert (box.type, box.header.frame_id) == (Marker.CUBE, OPTICAL) and 0.3 < box.scale.y < 0.6

    depth[310:] = 0
    camera.image = image_of(depth)
    camera.stream(lambda: found()[1][-1].action == Marker.DELETE)
    assert camera.answer().poses


def test_a_send_that_fails_is_logged_once_and_raises_nothing(ros, udp, scene, capfd):
    tracked, centred = Feed(Settings()).track(scene), Centring(Settings())
    centred.add(tracked.time_s, tracked.heads[0])
    centred.recentre()
    with ExitStack() as resources:
        output = Opentrack(ros, udp.address, centred, resources)
    for _ in range(5):  # on the closed socket, since nothing else makes loopback fail
        output.publish(Result(tracked, Settings()))
    assert capfd.readouterr().err.count("cannot send to opentrack") == 1
