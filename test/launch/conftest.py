import json
import os
import signal
from importlib.util import find_spec
from pathlib import Path
from subprocess import DEVNULL

import pytest

from headpose_ros.node.transport import PROFILE_VARIABLES

# Stands in for a package's launch file or executable, and notes what it was started with.
RECORDING_LAUNCH_FILE = """
import json, pathlib
from launch import LaunchDescription
from launch.actions import OpaqueFunction

def record(context):
    seen = {"arguments": context.launch_configurations, "environment": dict(context.environment)}
    name = context.launch_configurations["camera_name"]
    pathlib.Path(__file__).with_name(f"{name}.tmp").write_text(json.dumps(seen))
    pathlib.Path(__file__).with_name(f"{name}.tmp").rename(pathlib.Path(__file__).with_name(name))

def generate_launch_description():
    return LaunchDescription([OpaqueFunction(function=record)])
"""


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
def stand_ins(tmp_path):
    """The prefix of stand-ins for realsense2_camera and rviz2."""
    prefix = tmp_path / "stand_ins"
    files = {
        "share/ament_index/resource_index/packages/realsense2_camera": "",
        "share/ament_index/resource_index/packages/rviz2": "",
        "share/realsense2_camera/launch/rs_launch.py": RECORDING_LAUNCH_FILE,
        "share/rviz2/package.xml": "",
        "lib/rviz2/rviz2": '#!/bin/sh\necho "$@" >"$0.tmp" && mv "$0.tmp" "$0.arguments"\n',
    }
    for name, text in files.items():
        Path(prefix, name).parent.mkdir(parents=True, exist_ok=True)
        Path(prefix, name).write_text(text)
        Path(prefix, name).chmod(0o755)
    return prefix


@pytest.fixture
def driver_saw(rig, monkeypatch, stand_ins):
    """Installs the stand-ins, and gives what the driver of a camera was started with."""
    monkeypatch.setenv("AMENT_PREFIX_PATH", str(stand_ins), prepend=":")
    for name in PROFILE_VARIABLES:  # the tests' own node has chosen a profile
        monkeypatch.delenv(name, raising=False)

    def seen(camera_name):
        path = stand_ins / "share/realsense2_camera/launch" / camera_name
        rig.wait(path.exists, "the driver")
        return json.loads(path.read_text())

    return seen
