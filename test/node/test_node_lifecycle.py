import signal
from pathlib import Path

import pytest
from ros_rig import assert_near, own_segments

# isort: split
from lifecycle_msgs.msg import Transition
from rcl_interfaces.srv import DescribeParameters

from headpose_ros.formats.pose_table import read_poses
from headpose_ros.settings import DECLARATIONS

CONFIG = Path(__file__).parents[2] / "config/headpose.yaml"


def test_only_the_active_node_subscribes_and_publishes(rig, scene):
    node = rig.start_node(autostart=False)
    camera = node.camera(scene)

    def assert_idle(state):
        assert node.state() == state
        camera.stream(lambda: node.says(state) and not camera.images.get_subscription_count())
        camera.assert_unanswered(frames=5)

    assert_idle("unconfigured")
    assert node.change("configure")
    assert_idle("inactive")
    assert node.change("activate")
    camera.answer()
    assert node.change("deactivate")
    assert_idle("inactive")
    assert node.change("cleanup")
    rig.wait(lambda: not rig.ros.count_publishers(f"{node.name}/pose"))
    assert node.change("configure", "activate", "shutdown")
    assert_idle("finalized")


def test_it_tracks_again_after_a_hundred_cycles(node, scene):
    camera = node.camera(scene)
    for _ in range(100):
        camera.send()
        assert node.change("deactivate", "cleanup", "configure", "activate")
    assert_near(camera.pose(), scene.truth[0])


def test_it_tracks_on_after_invalid_transition_requests(node, scene):
    for step in (Transition.TRANSITION_CONFIGURE, Transition.TRANSITION_CLEANUP, 99, "fly"):
        assert not node.change(step)
    assert node.state() == "active"
    assert_near(node.camera(scene).pose(), scene.truth[0])


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_signal_ends_it_cleanly_with_its_poses_saved(rig, scene, tmp_path, number):
    node = rig.start_node(pose_file=tmp_path / "poses.csv")
    node.camera(scene).answer()
    segments = own_segments(node.process)
    for _ in range(2):  # from the terminal, and again from launch
        node.process.send_signal(number)
    rig.wait(lambda: node.process.poll() is not None)
    assert node.process.returncode == 0
    assert "Traceback" not in node.process.log()
    assert not any(segment.exists() for segment in segments)
    assert len(read_poses(tmp_path / "poses.csv").stamps_ns) >= 1


def test_the_shipped_parameter_file_applies_in_any_namespace(rig, tmp_path):
    file = tmp_path / "changed.yaml"
    file.write_text(CONFIG.read_text().replace("max_heads: 4", "max_heads: 2"))
    node = rig.start_node("--params-file", file)
    assert node.state() == "active"
    assert node.get("max_heads") == 2


def test_bad_start_up_values_fail_configure_by_name(rig, scene):
    node = rig.start_node(max_heads=0, method="magic", depth_scale=1)
    rig.wait(lambda: node.says("configure failed", "max_heads", "method", "depth_scale"))
    assert node.state() == "unconfigured"
    assert "max_heads must be" in node.process.log()

    for name, value in {"max_heads": 1, "method": "fusion", "depth_scale": 0.001}.items():
        assert not node.change("configure")
        assert node.set(name, value).successful
    assert node.set("model_folder", "/no/such/folder").successful
    assert not node.change("configure")
    rig.wait(lambda: node.says("/no/such/folder"))
    assert node.set("model_folder", "").successful
    assert node.change("configure", "activate")
    node.camera(scene).answer()


def test_a_misspelt_name_fails_configure(rig, tmp_path):
    file = tmp_path / "misspelt.yaml"
    file.write_text("/**:\n  ros__parameters:\n    use_sim_time: true\n    max_head: 2\n")
    node = rig.start_node("--params-file", file)
    rig.wait(lambda: node.says("configure failed", "'max_head'", "did you mean max_heads"))


def test_a_bad_change_is_rejected_and_leaves_the_old_value(node):
    changes = [
        ("max_heads", 99),
        ("max_heads", 2.5),
        ("up", "north"),
        ("depth_scale", float("nan")),
        ("watch_box", [0.0, 0.0, 0.0, 1.0, -1.0, 1.0]),
        ("fixed_frame", None),
        ("model_folder", "/tmp"),
    ]
    for name, value in changes:
        before = node.get(name)
        result = node.set(name, value)
        assert not result.successful and name in result.reason
        assert node.get(name) == before


def test_the_watch_box_can_be_moved_while_running(node, scene):
    camera = node.camera(scene)
    assert node.set("watch_box", [1, -1, 0, 2, 1, 2]).successful
    camera.until_node_says("nobody in view")
    assert not any(answer.poses for answer in node.answers)
    assert node.set("watch_box", [-0.5, -0.5, 0.3, 0.5, 0.5, 1.2]).successful
    assert_near(camera.pose(), scene.truth[0])


def test_every_parameter_is_described(rig, node):
    names = list(DECLARATIONS)
    reply = rig.call(DescribeParameters, f"{node.name}/describe_parameters", names=names)
    for descriptor, declaration in zip(reply.descriptors, DECLARATIONS.values(), strict=True):
        assert descriptor.description == declaration.description
        ranges = [*descriptor.integer_range, *descriptor.floating_point_range]
        assert [(each.from_value, each.to_value) for each in ranges] == [
            *filter(None, [declaration.limits])
        ]
