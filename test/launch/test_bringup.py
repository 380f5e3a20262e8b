import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from ros_rig import OPTICAL, Remote, assert_near, new_namespace, pose_of_transform

from headpose_ros.node.messages import pose_from_message
from headpose_ros.node.transport import PROFILE_VARIABLES

BRINGUP = ("headpose", "bringup.launch.py")


def assert_ends_cleanly(rig, process):
    process.ctrl_c()
    rig.wait(lambda: process.poll() is not None, "launch to end")
    assert process.returncode == 0
    assert "finished cleanly" in process.log()
    assert "Traceback" not in process.log() and "ERROR" not in process.log()


def test_tf2_resolves_head_to_the_published_pose_and_ctrl_c_is_clean(rig, launch, scene):
    from rclpy.time import Time
    from tf2_ros import Buffer, TransformListener

    buffer = Buffer()
    rig.callback(TransformListener(buffer, rig.ros).unregister)
    node = Remote(rig, "", launch(*BRINGUP, "camera:=none"))
    camera = node.camera(scene)
    camera.stream(lambda: buffer.can_transform(OPTICAL, "head", Time()))
    answer = camera.answer()
    stamp = Time.from_msg(answer.header.stamp)
    rig.wait(lambda: buffer.can_transform(OPTICAL, "head", stamp))

    resolved = pose_of_transform(buffer.lookup_transform(OPTICAL, "head", stamp))
    assert_near(resolved, pose_from_message(answer.poses[0]), 1e-9, 1e-6)
    assert_near(resolved, scene.truth[0])
    assert_ends_cleanly(rig, node.process)


def test_ctrl_c_while_it_starts_is_clean(rig, launch):
    process = launch(*BRINGUP, "camera:=none")
    rig.wait(lambda: "process started" in process.log())
    rig.pause(1.0)
    assert_ends_cleanly(rig, process)


def test_ros2_run_and_the_plain_command(rig, scene):
    namespace = new_namespace()
    command = ("ros2", "run", "headpose", "headpose_node", "--ros-args", "-r", f"__ns:={namespace}")
    node = Remote(rig, namespace, rig.run(*command, start_new_session=True))
    rig.callback(os.killpg, node.process.pid, signal.SIGINT)  # `ros2 run` does not pass Ctrl-C on
    node.camera(scene).answer()
    usage = subprocess.run(["headpose", "--help"], capture_output=True, text=True, check=True)
    assert "track" in usage.stdout


def test_any_source_and_a_parameter_file_as_people_type_it(rig, launch, scene, tmp_path):
    file = tmp_path / "my robot.yaml"
    lines = ["headpose:", "  ros__parameters:", "    depth_scale: 1e-3", "    max_heads: 2"]
    lines += ["    watch_box: [-1, -1, 0.3, 1, 1, 2]", "    autostart: true"]
    file.write_text("\r\n".join(lines), "utf-8-sig")
    namespace = new_namespace()
    arguments = [
        f"namespace:={namespace}",
        f"params_file:={file}",
        "depth_topic:=/oak/stereo/image",
    ]
    arguments += ["autostart:=false", "use_sim_time:=True"]
    node = Remote(rig, namespace, launch(*BRINGUP, "camera:=none", *arguments))

    assert node.state() == "unconfigured"
    assert (node.get("max_heads"), node.get("use_sim_time")) == (2, True)
    assert node.change("configure", "activate")
    camera = node.camera(scene, prefix="/oak", topic="stereo/image")
    assert_near(camera.pose(), scene.truth[0])
    camera.until_node_says("tracking")  # though no /clock runs


def test_a_misspelt_name_in_the_file_fails_configure(rig, launch, tmp_path):
    (tmp_path / "a.yaml").write_text("/**/headpose: {ros__parameters: {metod: icp, up: north}}")
    node = Remote(rig, "", launch(*BRINGUP, "camera:=none", f"params_file:={tmp_path}/a.yaml"))
    rig.wait(lambda: node.says("configure failed", "'metod'", "up must be"))


def test_every_setting_is_an_argument(rig, launch):
    values = {"max_heads": 8, "up": "left", "frame_prefix": "007", "depth_scale": 1e-4}
    values |= {"watch_box": [-1, -1, 0.3, 1, 1, 2], "targets": ["road"], "road.yaw": [-0.3, 0.3]}
    arguments = [f"{name}:={value}" for name, value in values.items()]
    node = Remote(rig, "", launch(*BRINGUP, "camera:=none", "max_head:=2", *arguments))
    assert node.state() == "active"
    assert {name: node.get(name) for name in values} == values
    assert node.process.log().count("is no setting") == 1
    assert "max_head is no setting; did you mean max_heads?" in node.process.log()


def test_launch_needs_none_of_the_nodes_libraries():
    """On a robot they are not on its path."""
    code = "import runpy, sys; [*map(runpy.run_path, sys.argv[1:])]; print(*sys.modules)"
    files = Path(__file__).parents[2].glob("launch/*.py")
    loaded = subprocess.check_output([sys.executable, "-c", code, *files], text=True).split()
    assert "headpose_ros.formats.output" in loaded
    assert not {"numba", "scipy", "cv2", "rosbags", "webencodings"} & set(loaded)


def test_rviz_is_fixed_to_an_upright_frame_that_the_heads_are_in(rig, launch, scene, seen_by):
    from rclpy.time import Time
    from tf2_ros import Buffer, TransformListener

    node = Remote(rig, "/arm", launch(*BRINGUP, "camera:=none", "rviz:=true", "namespace:=arm"))
    option, frame = seen_by("rviz2")["words"][2:4]
    camera, buffer = node.camera(scene), Buffer()
    camera.answer()
    rig.callback(TransformListener(buffer, rig.ros).unregister)  # RViz is slow to start
    camera.stream(lambda: buffer.can_transform(frame, "arm/head", Time()))
    right, down, ahead = scene.truth[0].position
    head = pose_of_transform(buffer.lookup_transform(frame, "arm/head", Time()))
    assert option == "-f" and head.position == pytest.approx([ahead, -right, -down], abs=0.02)


def test_by_default_the_driver_gives_its_best_depth_aligned_to_steady_colour(
    rig, launch, scene, seen_by
):
    node = Remote(rig, "", launch(*BRINGUP))
    seen = seen_by()
    assert seen["arguments"] == {
        "camera_namespace": "/camera",
        "camera_name": "camera",
        "serial_no": "''",
        "depth_module.depth_profile": "0,0,0",
        "depth_module.color_profile": "0,0,0",
        "rgb_camera.color_profile": "640x480x30",
        "enable_color": "true",
        "enable_sync": "true",
        "align_depth.enable": "true",
    }
    assert "rgb_camera.auto_exposure_priority:=False" in seen["words"]
    (profile,) = filter(None, map(seen["environment"].get, PROFILE_VARIABLES))
    assert "SHM" in Path(profile).read_text()
    node.camera(scene, prefix="/camera/camera", topic="aligned_depth_to_color/image_raw").answer()
    rig.wait(lambda: rig.ros.count_subscribers("/camera/camera/color/image_raw"))


def test_a_second_camera_with_every_option(rig, launch, scene, stand_ins, seen_by):
    from headpose_ros.node.transport import PROFILE

    own_profile, driver_file = stand_ins / "own.xml", stand_ins / "driver.yaml"
    own_profile.write_bytes(PROFILE.read_bytes())
    driver_file.touch()
    arguments = ["namespace:=left", "serial_no:=012345678", "profile:=848x480x90", "depth:=native"]
    arguments += [f"camera_params_file:={driver_file}", "rviz:=true"]
    process = launch(*BRINGUP, *arguments, env={PROFILE_VARIABLES[0]: str(own_profile)})

    seen = seen_by()
    given = seen["arguments"]
    assert yaml.safe_load(given["serial_no"]) == "012345678"  # as launch_ros will read it
    assert given["depth_module.depth_profile"] == "848x480x90"
    assert given["config_file"] == str(driver_file)
    assert given["align_depth.enable"] == given["enable_color"] == "false"
    assert [*filter(None, map(seen["environment"].get, PROFILE_VARIABLES))] == [str(own_profile)]
    node = Remote(rig, "/left", process)
    node.camera(scene, prefix="/left/left_camera", topic="depth/image_rect_raw").answer()

    rviz = seen_by("rviz2")["words"]
    assert rviz[2:4] == ["-f", "left_camera_link"] and "__ns:=/left" in rviz
    displays = yaml.safe_load(Path(rviz[1]).read_text())["Visualization Manager"]["Displays"]
    topics = [display["Topic"]["Value"] for display in displays if "Topic" in display]
    assert topics and all(rig.ros.count_publishers(f"/left/{topic}") for topic in topics)


def test_a_parent_launch_files_namespace_environment_and_remappings_reach_the_driver(
    rig, launch, scene, stand_ins, seen_by
):
    (stand_ins / "share/rviz2/parent.launch.xml").write_text(
        """<launch><set_env name="ROBOT" value="r2"/><arg name="config_file" default="other"/>
        <group><push-ros-namespace namespace="robot"/>
        <set_remap from="/tf_static" to="tf_static"/><let name="view_frame" value="view"/>
        <include file="$(find-pkg-share headpose)/launch/bringup.launch.py"/></group></launch>"""
    )
    node = Remote(rig, "/robot", launch("rviz2", "parent.launch.xml"))
    seen = seen_by()
    assert seen["environment"]["ROBOT"] == "r2" and "config_file" not in seen["arguments"]
    assert seen["arguments"]["camera_namespace"] == "/robot"
    topic = "aligned_depth_to_color/image_raw"
    node.camera(scene, prefix="/robot/robot_camera", topic=topic).answer()
    assert "/tf_static:=tf_static" in seen["words"]
    rig.wait(lambda: rig.ros.count_publishers("/robot/tf_static"), "the node's view frame")
