import os
import signal
from importlib import import_module

import numpy as np
import pytest
from ros_rig import assert_near, pose_of_transform

# isort: split
from tf2_msgs.msg import TFMessage


def links(messages):
    return {link.child_frame_id: link for message in messages for link in message.transforms}


@pytest.fixture
def tracked(rig):
    ids_list = pytest.importorskip("hri_msgs.msg", reason="needs hri_msgs").IdsList
    return rig.listen(ids_list, "/humans/faces/tracked")


def test_with_hri_msgs_a_face_has_a_region_and_the_list_empties_whenever_the_poses_stop(
    rig, tracked, scene
):
    node = rig.start_node(ros4hri=True)
    camera = node.camera(scene)

    def listed():
        return tracked and tracked[-1].ids

    camera.stream(listed)
    kind = import_module("hri_msgs.msg").NormalizedRegionOfInterest2D
    topic = f"/humans/faces/{tracked[-1].ids[0]}/roi"
    regions = rig.listen(kind, topic)
    camera.stream(lambda: regions)
    box = regions[0]
    assert box.xmin < 0.5 < box.xmax and box.ymin < 0.5 < box.ymax  # the face is in the middle
    assert (box.xmax - box.xmin) * 640 == pytest.approx(0.15 * 615 / 0.85, rel=0.2)
    rig.wait(lambda: not listed(), "an empty list after the camera has stopped")

    camera.stream(listed)
    assert node.change("deactivate")
    camera.stream(lambda: not listed(), "an empty list from the inactive node")

    assert node.change("activate")
    camera.stream(listed)
    node.process.send_signal(signal.SIGINT)
    rig.wait(lambda: not listed(), "an empty list from the node that ends")


def test_with_hri_msgs_two_cameras_do_not_collide(rig, tracked, scene):
    tf = rig.listen(TFMessage, "/tf")
    ids = []
    for node in [rig.start_node(ros4hri=True) for _ in range(2)]:
        node.camera(scene).stream(lambda: tracked and not set(tracked[-1].ids) <= set(ids))
        ids.extend(tracked[-1].ids)
    rig.wait(lambda: all(f"gaze_{face}" in links(tf) for face in ids))

    node.camera(scene).stream(lambda: "set ros4hri on headpose_merge alone" in node.process.log())
    assert len(set(ids)) == 2 and all(face.isidentifier() for face in ids)
    face, gaze = links(tf)[f"face_{ids[0]}"], links(tf)[f"gaze_{ids[0]}"]
    assert_near(pose_of_transform(face), scene.truth[0])
    assert gaze.header.frame_id == face.child_frame_id
    right, down, ahead = pose_of_transform(gaze).rotation.T
    np.testing.assert_allclose([ahead, -right, -down], np.eye(3), atol=1e-9)


def test_ros4hri_without_its_messages_says_what_to_install(rig, tmp_path):
    (tmp_path / "hri_msgs.py").touch()  # hides the real package
    path = f"{tmp_path}:{os.environ.get('PYTHONPATH', '')}"
    node = rig.start_node(ros4hri=True, env={"PYTHONPATH": path})
    rig.wait(lambda: node.says("configure failed", "apt install", "hri-msgs"))
