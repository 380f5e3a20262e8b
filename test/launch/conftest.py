import json
import os
import signal
from importlib.util import find_spec
from pathlib import Path
from subprocess import DEVNULL

import pytest

from headpose_ros.node.transport import PROFILE_VARIABLES

# Stands in for a driver's launch file. It starts a program as the driver would, and each of the
# two notes what it was given.
RECORDING_LAUNCH_FILE = """
import json, pathlib
from launch import LaunchDescription
from launch.actions import OpaqueFunction
from launch_ros.actions import Node

def record(context):
    own = ("global_params", "ros_namespace", "ros_remaps")
    arguments = {k: v for k, v in context.launch_configurations.items() if k not in own}
    seen = {"arguments": arguments, "environment": dict(context.environment)}
    folder = pathlib.Path(__file__).parents[1]
    (folder / "seen.json").write_text(json.dumps(seen | {"file": pathlib.Path(__file__).name}))
    return [Node(package=folder.name, executable="program")]

def generate_launch_description():
    return LaunchDescription([OpaqueFunction(function=record)])
"""
RECORDING_PROGRAM = '#!/bin/sh\nprintf "%s\\n" "$@" >"$0.tmp" && mv "$0.tmp" "${0%/*}/words"\n'
# Each package's launch files, and its program.
PACKAGES = {
    "realsense2_camera": (["rs_launch.py"], "program"),
    "depthai_ros_driver": (["camera.launch.py"], "program"),
    "orbbec_camera": (["gemini_330_series.launch.py", "femto_bolt.launch.py"], "program"),
    "zed_wrapper": (["zed_camera.launch.py"], "program"),
    "azure_kinect_ros_driver": (["driver.launch.py"], "program"),
    "ros_gz_bridge": ([], "parameter_bridge"),
    "tf2_ros": ([], "static_transform_publisher"),
    "rviz2": ([], "rviz2"),
}


@pytest.fixture(scope="session", autouse=True)
def installed():
    if find_spec("launch_ros") is None:
        pytest.skip("needs a sourced ROS 2 distribution")
    from ament_index_python.packages import get_packages_with_prefixes

    if "headpose" not in get_packages_with_prefixes():
        pytest.skip("needs `colcon build` and its install/setup.bash")


@pytest.fixture
def launch(rig):
    """Starts `ros2 launch` as a terminal would, so that `ctrl_c()` reaches all its processes."""

    def start(*words, env=None):
        process = rig.run("ros2", "launch", *words, env=env, start_new_session=True, stdin=DEVNULL)
        process.ctrl_c = lambda: os.killpg(process.pid, signal.SIGINT)
        return process

    return start


@pytest.fixture
def refusal(rig, launch):
    """The one line with which a launch fails."""

    def line(*words):
        process = launch(*words)
        rig.wait(lambda: process.poll() is not None)
        (line,) = (line for line in process.log().splitlines() if not line.startswith("[INFO]"))
        assert process.returncode != 0
        return line

    return line


@pytest.fixture
def stand_ins(tmp_path, monkeypatch):
    """Installs stand-ins for the drivers and RViz, and gives their prefix."""
    prefix, files = tmp_path / "stand_ins", {}
    for package, (launch_files, program) in PACKAGES.items():
        files[f"share/ament_index/resource_index/packages/{package}"] = ""
        files[f"share/{package}/package.xml"] = ""
        files[f"lib/{package}/{program}"] = RECORDING_PROGRAM
        files |= {f"share/{package}/launch/{name}": RECORDING_LAUNCH_FILE for name in launch_files}
    for name, text in files.items():
        Path(prefix, name).parent.mkdir(parents=True, exist_ok=True)
        Path(prefix, name).write_text(text)
        Path(prefix, name).chmod(0o755)
    monkeypatch.setenv("AMENT_PREFIX_PATH", str(prefix), prepend=":")
    for name in PROFILE_VARIABLES:  # the tests' own node has chosen a profile
        monkeypatch.delenv(name, raising=False)
    return prefix


@pytest.fixture
def seen_by(rig, stand_ins):
    """A stand-in's command-line `words`, and its launch `file`, `arguments` and `environment`."""

    def seen(package="realsense2_camera"):
        words, note = stand_ins / f"lib/{package}/words", stand_ins / f"share/{package}/seen.json"
        rig.wait(words.exists, package)
        noted = json.loads(note.read_text()) if note.exists() else {}
        return noted | {"words": words.read_text().splitlines()}

    return seen
