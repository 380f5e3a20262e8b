"""Two network namespaces, joined by one cable and to nothing else, stand for two machines."""

import os
import shutil
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest
from ros_rig import PATIENCE_S

from headpose_ros.node.playback.client import NODE_COMMAND, spin_until

HERE = Path(__file__).parent
NETWORK = {"ROS_LOCALHOST_ONLY": "0", "ROS_AUTOMATIC_DISCOVERY_RANGE": "SUBNET"}


def ip(command):
    return subprocess.run(["ip", *command.split()], check=True, capture_output=True).stdout


@pytest.fixture
def hosts(rig):
    if os.geteuid() != 0 or not shutil.which("ip"):
        pytest.skip("making network namespaces needs root and iproute2")
    names = [f"headpose-{os.getpid()}-{role}" for role in ("camera", "node")]
    with ExitStack() as made:
        for name in names:
            try:
                ip(f"netns add {name}")
            except subprocess.CalledProcessError as error:
                pytest.skip(f"cannot make a network namespace: {error.stderr.decode()}")
            made.callback(ip, f"netns delete {name}")
        ip(f"-n {names[0]} link add cable type veth peer name cable netns {names[1]}")
        for number, name in enumerate(names, start=1):
            ip(f"-n {name} address add 192.0.2.{number}/24 dev cable")
            ip(f"-n {name} link set cable up")
            ip(f"-n {name} link set lo up")
        # The link comes up a moment later, and DDS looks for interfaces only when it starts.
        rig.wait(lambda: all(b"state UP" in ip(f"-n {name} link show cable") for name in names))
        yield names


def on(host):
    """The start of a command line. Machines share no memory."""
    script = """mount -t tmpfs tmpfs /dev/shm && exec "$@" """
    return ("ip", "netns", "exec", host, "sh", "-c", script, "sh")


def received_bytes(host):
    return int(ip(f"netns exec {host} cat /sys/class/net/cable/statistics/rx_bytes"))


def test_compressed_depth_crosses_a_network(hosts, rig, tmp_path):
    network = NETWORK | {"PYTHONPATH": f"{HERE.parent}:{os.environ.get('PYTHONPATH', '')}"}
    settings = ("--ros-args", "-p", "image_transport:=compressedDepth")
    rig.run(*on(hosts[1]), *NODE_COMMAND, *settings, env=network)
    camera = rig.run(
        *on(hosts[0]), sys.executable, HERE / "remote_camera.py", tmp_path, env=network
    )
    assert spin_until(rig.ros, lambda: camera.poll() is not None, 2 * PATIENCE_S)
    assert camera.returncode == 0
    assert received_bytes(hosts[1]) > 1_000_000


def test_our_profile_keeps_a_localhost_only_node_off_the_network(hosts, rig):
    rig.run(*on(hosts[0]), *NODE_COMMAND, env=NETWORK)
    confined = rig.run(*on(hosts[1]), *NODE_COMMAND)
    rig.wait(lambda: received_bytes(hosts[1]) > 3000, "the open node to announce itself")
    rig.wait(lambda: "no publisher" in confined.log())
    assert received_bytes(hosts[0]) < 2000  # the kernel's own few packets
