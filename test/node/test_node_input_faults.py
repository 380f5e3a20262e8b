"""What real drivers and simulators send: the right pose, or a reason that names the cure."""

from dataclasses import replace
from itertools import count

import cv2
import numpy as np
import pytest
from depth_encoders import zstd_transport
from ros_rig import assert_near, compressed_of, image_of, info_of

# isort: split
from diagnostic_msgs.msg import DiagnosticStatus
from sensor_msgs.msg import CompressedImage
from tf2_msgs.msg import TFMessage

from headpose_ros import HeadTracker
from headpose_ros.formats.stamps import stamp_ns
from headpose_ros.geometry.pose import Pose
from headpose_ros.geometry.projection import slopes_of
from headpose_ros.node import messages
from headpose_ros.node.inputs.transforms import STATIC_QOS
from headpose_ros.node.playback.client import spin_until

AZURE = (4.7247, 3.2092, 0, 0.0001, 0.1706, 5.0559, 4.7758, 0.8865)
RAW_K = np.array([731.0, 0, 319.5, 0, 731, 239.5, 0, 0, 1], float)
LINK_TO_OPTICAL = np.array([[0.0, 0, 1], [-1, 0, 0], [0, -1, 0]])
PERIOD_NS = 10**9 // 30


@pytest.fixture(scope="module")
def expected(scene):
    return HeadTracker(scene.camera).update(scene.depth, 0.0)[0].pose


def projection(camera):
    return (camera.matrix @ np.eye(3, 4)).ravel()


def figures(node):
    node.rig.wait(node.status, "diagnostics")
    return {pair.key: pair.value for pair in node.status().values}


def first_pose(node, camera):
    camera.answer(accept=lambda _: True)
    assert node.change("deactivate", "activate")
    return camera.pose()


def assert_warned_with_no_pose(node, camera, *words):
    camera.until_node_says(*words)
    assert node.status().level == DiagnosticStatus.WARN
    assert not camera.answer(accept=lambda _: True).poses and words[0] in node.log()


def test_p_is_taken_for_rectified_depth_and_where_k_is_not_filled_in(node, scene, expected):
    camera, p = node.camera(scene), projection(scene.camera)
    for k in (np.zeros(9), np.eye(3).ravel()):
        camera.info = info_of(scene.camera, k=k, p=p)
        assert_near(first_pose(node, camera), expected, 1e-4, 0.05)
    assert node.set("rectified", True).successful
    for model, terms in (("rational_polynomial", AZURE), ("equidistant", (0.1, 0.0, 0.0, 0.0))):
        d = list(map(float, terms))
        camera.info = info_of(scene.camera, k=RAW_K, p=p, d=d, distortion_model=model)
        assert_near(first_pose(node, camera), expected, 1e-4, 0.05)
    camera.stream(
        lambda: node.status() and figures(node)["calibration"].startswith("P with no distortion")
    )


def test_a_topics_name_shows_rectified_depth_also_under_zstd(rig, scene, expected):
    node = rig.start_node("-r", "depth/image:=depth/image_rect", image_transport="zstd")
    camera = node.camera(scene, kind=CompressedImage, topic="depth/image_rect/zstd")
    camera.image = compressed_of(*zstd_transport(scene.depth))
    camera.info = info_of(scene.camera, k=RAW_K, p=projection(scene.camera))
    assert_near(camera.pose(), expected, 0.003, 2)
    camera.until_node_says("tracking")
    assert node.process.log().count("as the image is rectified") == 1


@pytest.mark.parametrize("count", [12, 14])
def test_lenses_of_12_and_14_terms(node, scene, expected, count):
    terms = (*AZURE, 0.3, 0.0, 0.3, 0.0, 0.0002, -0.0005)[:count]
    lens = replace(scene.camera, distortion=terms)
    pixels = np.indices(scene.depth.shape, float)[::-1].reshape(2, -1).T
    source = slopes_of(lens, pixels) * (lens.fx, lens.fy) + (lens.cx, lens.cy)
    source = source.reshape(*scene.depth.shape, 2).astype("f4")
    camera = node.camera(
        replace(scene, depth=cv2.remap(scene.depth, source, None, cv2.INTER_NEAREST))
    )
    camera.info = info_of(lens, distortion_model="rational_polynomial")
    assert_near(camera.pose(), expected, 0.003, 2)


def test_a_camera_info_that_cannot_be_the_images_is_named_and_intrinsics_cure_it(
    node, scene, expected
):
    camera = node.camera(scene)
    for fx, fy, cx, cy in ((277, 277, 160, 120), (3690, 3690, 1917, 1437), (0.96, 1.28, 0.5, 0.5)):
        camera.info = info_of(replace(scene.camera, fx=fx, fy=fy, cx=cx, cy=cy))
        assert_warned_with_no_pose(node, camera, "camera_info", f"{fx}, {fy}", "intrinsics")
    typed = ",".join(map(str, scene.camera.lens[:4]))
    try:
        assert node.change("deactivate", "cleanup") and node.set("intrinsics", typed).successful
        assert node.change("configure", "activate")
        assert_near(camera.pose(), expected, 0.003, 2)
        camera.info = None
        assert_near(first_pose(node, camera), expected, 1e-4, 0.05)
    finally:
        assert node.change("deactivate", "cleanup") and node.set("intrinsics", "").successful
        assert node.change("configure", "activate")


def test_another_cameras_info_is_doubted_with_both_frame_ids(node, scene):
    camera = node.camera(scene)
    info, camera.info = camera.info, None
    info.header.frame_id = "color_optical"
    camera.stream(lambda: camera.infos.publish(info) or node.says("'color_optical'", "'optical'"))
    assert node.status().level == DiagnosticStatus.WARN


@pytest.mark.parametrize(
    ("convert", "name", "value"),
    [
        (lambda depth: depth * np.uint16(10), "depth_scale", 0.0001),
        (np.float32, "float_depth_scale", 0.001),
    ],
)
def test_a_wrong_unit_is_named_and_its_setting_cures_it(
    node, scene, expected, convert, name, value
):
    camera = node.camera(replace(scene, depth=convert(scene.depth)))
    assert_warned_with_no_pose(node, camera, "unit", f"Set {name}", f"with {value}")
    assert node.set(name, value).successful
    assert_near(camera.pose(), expected, 0.003, 2)


def test_a_covered_lens_is_a_warning_until_it_is_uncovered(node, scene):
    camera = node.camera(replace(scene, depth=0 * scene.depth))
    assert_warned_with_no_pose(node, camera, "sees nothing")
    camera.image = image_of(scene.depth)
    camera.until_node_says("tracking 1 head")
    assert node.status().level == DiagnosticStatus.OK


def test_mirrored_depth(node, scene, expected):
    assert node.set("mirrored", True).successful
    camera = node.camera(replace(scene, depth=scene.depth[:, ::-1]))
    assert_near(first_pose(node, camera), expected, 0.001, 0.5)


def test_an_x_forward_frame_gives_no_pose_until_it_is_declared(rig, node, scene, expected):
    mount = Pose(np.array([1.0, 2, 1.5]), cv2.Rodrigues(np.array([0, 0.1, 0.5]))[0])
    header = messages.header_message(0, "floor")
    link = messages.transform_message(header, "camera_link", messages.pose_message(mount))
    rig.publisher(TFMessage, "/tf_static", STATIC_QOS).publish(TFMessage(transforms=[link]))
    assert node.set("fixed_frame", "floor").successful
    camera = node.camera(scene)
    camera.frame_id = "camera_link"
    assert_warned_with_no_pose(node, camera, "'camera_link' is not optical", "frame_axes")
    assert node.set("frame_axes", "x_forward").successful
    in_link = expected.placed_by(Pose(np.zeros(3), LINK_TO_OPTICAL))
    assert_near(camera.pose(), in_link.placed_by(mount), 0.005, 3)


def test_a_lost_transform_is_not_blamed_on_clocks_alone(rig, node, scene):
    link = messages.transform_message(
        messages.header_message(5, "floor"), "optical", messages.pose_message(scene.truth[0])
    )
    tf = rig.publisher(TFMessage, "/tf")
    assert node.set("fixed_frame", "floor").successful
    node.camera(scene).stream(
        lambda: (
            tf.publish(TFMessage(transforms=[link])) or node.says("clock", "shared-memory profile")
        )
    )


# The stamp of the nth image, in periods. None is a stamp of zero.
STAMPS = {
    "twice": lambda n: n // 2,
    "swapped": lambda n: n + (n % 10 == 4) - (n % 10 == 5),
    "a stray zero": lambda n: None if n % 10 == 5 else n,
    "jitter": lambda n: n + 0.45 * np.random.default_rng(n).normal(),
    "always zero": lambda n: None,
    "bursts": lambda n: n // 3 * 3 + n % 3 * 0.03,
}


@pytest.mark.parametrize("fault", STAMPS)
def test_bad_stamps_keep_the_id_and_are_not_counted_as_lost_frames(rig, node, scene, fault):
    links, camera = rig.listen(TFMessage, "/tf"), node.camera(scene)
    rig.wait(lambda: camera.images.get_subscription_count() and node.says("no image"))
    before, start, numbers = int(figures(node)["dropped frames"]), camera.clock(), count()

    def clock():
        periods = STAMPS[fault](next(numbers))
        return 0 if periods is None else start + round(periods * PERIOD_NS)

    camera.clock = clock
    for number in range(40):
        camera.image = image_of(
            scene.depth + np.uint16(number // 2 % 2 if fault == "twice" else number % 2)
        )
        answered = len(node.answers)
        camera.send()
        spin_until(rig.ros, lambda: len(node.answers) > answered, 0.1)  # noqa: B023
    rig.wait(lambda: node.says("stale input"))

    ids = {each.child_frame_id for link in links for each in link.transforms}
    stamps = [stamp_ns(answer) for answer in node.answers if answer.poses]
    unanswered = (20 if fault == "twice" else 40) - len(stamps)
    assert sum(name.startswith(f"{node.namespace[1:]}/head_") for name in ids) == 1
    assert 0 <= unanswered <= 8 and stamps == sorted(stamps)
    assert int(figures(node)["dropped frames"]) - before <= unanswered + 4 * (
        fault == "a stray zero"
    )


@pytest.mark.parametrize("fault", ["twice", "always zero"])
def test_opentrack_centres_whatever_the_stamps(rig, scene, udp, fault):
    node = rig.start_node(**{"opentrack.address": udp.address})
    camera, numbers = node.camera(scene), count()
    camera.clock = lambda: (STAMPS[fault](next(numbers)) or 0) * PERIOD_NS
    camera.stream(udp.received)
    assert np.abs(udp.received()[0]).max() < 1
