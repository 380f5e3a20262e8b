import numpy as np
from ros_rig import OPTICAL, assert_near, image_of, pose_of_transform

# isort: split
from geometry_msgs.msg import PoseStamped, PoseWithCovarianceStamped
from sensor_msgs.msg import Image
from tf2_msgs.msg import TFMessage
from visualization_msgs.msg import Marker, MarkerArray

from headpose_ros.formats.stamps import stamp_ns
from headpose_ros.node.messages import pose_from_message
from headpose_ros.simulation.clips import demo_clip


def links(messages):
    return {link.child_frame_id: link for message in messages for link in message.transforms}


def test_every_output_gives_the_same_pose_with_the_images_stamp(rig, node, scene):
    plain = rig.listen(PoseStamped, f"{node.name}/pose")
    uncertain = rig.listen(PoseWithCovarianceStamped, f"{node.name}/pose_with_covariance")
    tf = rig.listen(TFMessage, "/tf")
    camera = node.camera(scene)
    camera.stream(lambda: plain and uncertain and tf and node.answers)
    camera.send()
    last = camera.sent[-1]
    rig.wait(lambda: all(stamp_ns(each[-1]) == last for each in (plain, uncertain, node.answers)))
    rig.wait(lambda: stamp_ns(tf[-1].transforms[0]) == last)

    pose = pose_from_message(plain[-1].pose)
    assert plain[-1].header.frame_id == OPTICAL
    assert_near(pose, scene.truth[0])
    assert uncertain[-1].pose.pose == plain[-1].pose == node.answers[-1].poses[0]
    assert np.linalg.eigvalsh(uncertain[-1].pose.covariance.reshape(6, 6)).min() > 0
    primary, numbered = tf[-1].transforms
    assert primary.child_frame_id == f"{node.namespace[1:]}/head"
    assert numbered.child_frame_id.removeprefix(f"{primary.child_frame_id}_").isdigit()
    for link in (primary, numbered):
        assert link.header == plain[-1].header
        assert_near(pose_of_transform(link), pose, 1e-9, 1e-6)


def test_when_the_person_leaves_only_an_empty_array_is_published(rig, node, scene):
    plain, tf = rig.listen(PoseStamped, f"{node.name}/pose"), rig.listen(TFMessage, "/tf")
    camera = node.camera(scene)
    camera.stream(lambda: plain and tf and node.says("tracking 1 head"))
    camera.image, left_at = image_of(np.full_like(scene.depth, 2500)), camera.clock()
    assert not camera.answer(accept=lambda message: True).poses
    camera.until_node_says("nobody in view")
    assert stamp_ns(plain[-1]) < left_at
    assert stamp_ns(tf[-1].transforms[0]) < left_at


def test_each_of_two_heads_has_a_pose_and_a_frame(rig, node):
    pair = next(demo_clip(sensor="kinect", motion="still", people=2, distance_m=1.0))
    tf = rig.listen(TFMessage, "/tf")
    camera = node.camera(pair)
    answer = camera.answer(accept=lambda message: len(message.poses) == 2)
    camera.stream(lambda: tf and len(links(tf[-1:])) == 3)
    for truth in pair.truth:
        poses = map(pose_from_message, answer.poses)
        assert min(np.linalg.norm(pose.position - truth.position) for pose in poses) < 0.03


def test_markers_ride_on_the_heads_frame_and_go_with_it(rig, node, scene):
    arrays, tf = rig.listen(MarkerArray, f"{node.name}/markers"), rig.listen(TFMessage, "/tf")
    camera = node.camera(scene)
    camera.stream(lambda: arrays and tf)
    mesh, axes = arrays[0].markers
    assert (mesh.type, axes.type) == (Marker.TRIANGLE_LIST, Marker.LINE_LIST)
    assert mesh.frame_locked and mesh.header.frame_id in links(tf)
    size_m = np.ptp([(point.x, point.y, point.z) for point in mesh.points], axis=0)
    assert len(mesh.points) % 3 == 0 and size_m.min() > 0.09 and size_m.max() < 0.35

    camera.image = image_of(np.zeros_like(scene.depth))
    camera.stream(lambda: arrays[-1].markers[0].action == Marker.DELETE)
    assert {(each.ns, each.id) for each in arrays[-1].markers} == {
        (mesh.ns, mesh.id),
        (axes.ns, axes.id),
    }


def test_the_debug_image_shows_coloured_axes(rig, node, scene):
    images = rig.listen(Image, f"{node.name}/debug_image")
    node.camera(scene).stream(lambda: images)
    pixels = np.reshape(images[0].data, (*scene.depth.shape, 3))
    assert images[0].encoding == "bgr8"
    assert (np.ptp(pixels, axis=2) > 100).sum() > 50


def test_diagnostics_give_the_rate_and_count_gaps_as_dropped(node, scene):
    def figures():
        return {pair.key: pair.value for pair in node.status().values}

    camera = node.camera(scene)
    camera.until_node_says("tracking")
    camera.stream(lambda: figures()["latency (ms)"])
    assert float(figures()["input rate (Hz)"]) > 0 and float(figures()["latency (ms)"]) > 0
    assert figures()["heads"] == "1"

    before, start = int(figures()["dropped frames"]), camera.clock()
    camera.sent.clear()
    camera.clock = lambda: start + (len(camera.sent) + 20 * (len(camera.sent) > 10)) * 10**9 // 30
    camera.stream(lambda: int(figures()["dropped frames"]) >= before + 15 or len(camera.sent) > 300)
    assert len(camera.sent) <= 300


def test_frame_prefix_overrules_the_namespace(rig, node, scene):
    tf = rig.listen(TFMessage, "/tf")
    assert node.set("frame_prefix", "pilot").successful
    node.camera(scene).stream(lambda: tf)
    assert tf[-1].transforms[0].child_frame_id == "pilot/head"
