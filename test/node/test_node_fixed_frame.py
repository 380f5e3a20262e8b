import numpy as np
import pytest
from ros_rig import OPTICAL, assert_near, image_of

# isort: split
from geometry_msgs.msg import PoseWithCovarianceStamped
from rclpy.qos import DurabilityPolicy, QoSProfile
from scipy.linalg import block_diag
from tf2_msgs.msg import TFMessage

from headpose_ros import HeadTracker
from headpose_ros.formats.stamps import stamp_ns
from headpose_ros.geometry.pose import Pose
from headpose_ros.node import messages
from headpose_ros.simulation.clips import demo_clip

LEVEL = Pose(np.array([1.0, 2.0, 1.5]), np.array([[0.0, 0, 1], [-1, 0, 0], [0, -1, 0]]))
LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)


def link(stamp, pose):
    header = messages.header_message(stamp, "odom")
    transform = messages.transform_message(header, OPTICAL, messages.pose_message(pose))
    return TFMessage(transforms=[transform])


def placed(camera_pose, head):
    origin, axes = camera_pose
    return Pose(axes @ head.position + origin, axes @ head.rotation)


@pytest.fixture
def node(node):
    assert node.set("fixed_frame", "odom").successful
    return node


def test_a_still_head_stays_still_while_the_camera_pans_and_tf_is_late(rig, node):
    clip = list(demo_clip(sensor="kinect", motion="still", seconds=2, pan_rad_s=np.radians(90)))
    assert node.set("transform_timeout", 2).successful  # for a busy machine, not for the 50 ms
    tf, heard = rig.publisher(TFMessage, "/tf", 100), rig.listen(TFMessage, "/tf")
    camera = node.camera(clip[0])
    camera.stream(lambda: tf.publish(link(camera.sent[-1], clip[0].camera_pose)) or node.answers)

    start = camera.clock() + 10**8
    stamps = [start + frame.stamp_ns - clip[0].stamp_ns for frame in clip]
    camera.clock = iter(stamps).__next__
    for index in range(len(clip) + 1):  # each transform follows its image by 1.5 frames
        if index < len(clip):
            camera.image = image_of(clip[index].depth)
            camera.send()
        rig.pause(1 / 60)
        if index:
            tf.publish(link(stamps[index - 1], clip[index - 1].camera_pose))
        rig.pause(1 / 60)
    rig.wait(lambda: stamp_ns(node.answers[-1]) == stamps[-1])

    answers = [answer for answer in node.answers if stamp_ns(answer) in stamps]
    truth = placed(clip[0].camera_pose, clip[0].truth[0])
    poses = [messages.pose_from_message(answer.poses[0]) for answer in answers]
    worst_m = max(np.linalg.norm(pose.position - truth.position) for pose in poses)
    print(f"{len(answers)} of {len(clip)} answered, at worst {1000 * worst_m:.1f} mm off")
    assert len(answers) > len(clip) / 2 and worst_m < 0.02
    assert {answer.header.frame_id for answer in answers} == {"odom"}
    names = {each.child_frame_id for message in heard for each in message.transforms}
    assert sum("head_" in name for name in names) == 1


def test_an_old_transform_is_never_substituted(rig, node, scene):
    tf = rig.publisher(TFMessage, "/tf", 100)
    camera = node.camera(scene)
    camera.until_node_says("no transform", "'odom'")
    camera.stream(lambda: tf.publish(link(camera.sent[-1], LEVEL)) or node.answers)
    camera.assert_unanswered()
    camera.until_node_says("no transform", "at that time")


def test_transforms_from_before_the_clock_went_back_are_not_used(rig, node, scene):
    tf = rig.publisher(TFMessage, "/tf", 100)
    camera = node.camera(scene)
    now, start = camera.clock, camera.clock()

    def follow(pose, until):
        camera.stream(lambda: tf.publish(link(camera.sent[-1], pose)) or until())

    follow(LEVEL, lambda: node.answers and stamp_ns(node.answers[-1]) > start + 3 * 10**9)
    camera.clock = lambda: now() - 2 * 10**9
    camera.assert_unanswered(frames=3)
    node.answers.clear()
    moved = Pose(LEVEL.position + 1, LEVEL.rotation)
    follow(moved, lambda: len(node.answers) > 3)
    for answer in node.answers:
        assert_near(messages.pose_from_message(answer.poses[0]), placed(moved, scene.truth[0]))


def test_up_and_the_covariance_follow_a_static_transform(rig, node, scene):
    upside_down = Pose(LEVEL.position, LEVEL.rotation @ np.diag([-1.0, -1, 1]))
    rig.publisher(TFMessage, "/tf_static", LATCHED).publish(link(0, upside_down))
    uncertain = rig.listen(PoseWithCovarianceStamped, f"{node.name}/pose_with_covariance")
    camera = node.camera(scene)
    camera.image = image_of(scene.depth[::-1, ::-1])
    assert_near(camera.pose(), placed(LEVEL, scene.truth[0]))

    camera.stream(lambda: uncertain)
    assert node.change("deactivate", "activate")
    uncertain.clear()
    first = camera.answer()
    rig.wait(lambda: uncertain and stamp_ns(uncertain[-1]) >= stamp_ns(first))
    (head,) = HeadTracker(scene.camera).update(scene.depth[::-1, ::-1], 0.0, upside_down)
    axes = block_diag(upside_down.rotation, upside_down.rotation)
    (covariance,) = (each.pose.covariance for each in uncertain if each.header == first.header)
    expected = axes @ head.covariance @ axes.T
    np.testing.assert_allclose(covariance.reshape(6, 6), expected, rtol=1e-3, atol=1e-12)
