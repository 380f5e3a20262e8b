from array import array

import numpy as np
import pytest
from ros_rig import BEST_EFFORT, OPTICAL, Remote, Rig, assert_near, image_of

# isort: split
from sensor_msgs.msg import Image

from headpose_ros.evaluation.cockpit.fallback import fallback_settings, standing_still
from headpose_ros.node.messages import header_message, picture_message


@pytest.fixture(scope="module")
def process(ros, data, tmp_path_factory):
    with Rig(ros, tmp_path_factory.mktemp("fallback")) as rig:
        yield rig.start_node(fallback=True, fallback_model=fallback_settings(data).fallback_model)


@pytest.fixture
def camera(rig, process, data):
    """With each depth image it first sends its `picture`, stamped `late_ns` earlier."""
    node = Remote(rig, process.namespace, process.process)
    assert node.change("deactivate", "activate")
    frames, images = standing_still(data)
    camera = node.camera(frames[0])
    camera.picture, camera.late_ns = picture_message(header_message(0, OPTICAL), images[0]), 0
    camera.blank, clock = image_of(np.zeros_like(frames[0].depth)), camera.clock
    camera.pictures = rig.publisher(Image, f"{node.namespace}/color/image", BEST_EFFORT)

    def send_picture():
        now = clock()
        if camera.picture:
            camera.picture.header = header_message(now - camera.late_ns, OPTICAL)
            camera.pictures.publish(camera.picture)
        return now

    camera.clock = send_picture
    yield camera
    assert "unexpected error" not in node.process.log()


def until_diagnostics(camera, key, words):
    def says():
        status = camera.node.status()
        return status and any(pair.key == key and words in pair.value for pair in status.values)

    camera.stream(says, f"{key}: {words}")


def test_the_image_takes_over_and_diagnostics_name_the_source(camera):
    until_diagnostics(camera, "source", "depth")
    camera.node.rig.wait(camera.pictures.get_subscription_count)
    before = [camera.pose() for _ in range(15)][-1]
    camera.image = camera.blank
    until_diagnostics(camera, "source", "image")
    assert_near(camera.pose(), before, 0.03, 4)


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"late_ns": 3 * 10**8}, "stale image"),
        ({"picture": None}, "no image"),
        ({"picture": Image(encoding="32FC1")}, "encoding '32FC1'"),
        (
            {
                "picture": Image(
                    encoding="mono8", width=8, height=2, step=8, data=array("B", [0] * 16)
                )
            },
            "aligned",
        ),
    ],
)
def test_depth_never_waits_for_an_image_and_a_stale_or_bad_one_is_not_used(camera, change, words):
    camera.answer()
    assert camera.node.change("deactivate")
    camera.__dict__.update(change)
    assert camera.node.change("activate")
    until_diagnostics(camera, "fallback", words)
    assert camera.answer().poses and "the fallback cannot work" in camera.node.process.log()
    camera.image = camera.blank
    assert not any(camera.answer(accept=lambda _: True).poses for _ in range(10))


def test_a_missing_model_fails_configure(rig, tmp_path):
    node = rig.start_node(fallback=True, fallback_model=tmp_path / "yunet.onnx")
    rig.wait(lambda: node.says("configure failed", "there is no file"))
