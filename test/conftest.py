import os
import resource
import signal
import socket
import struct
from contextlib import contextmanager, suppress
from pathlib import Path
from types import SimpleNamespace

import pytest


@pytest.fixture(scope="session")
def data():
    """The folder of real recordings, which are not ours to ship."""
    folder = os.environ.get("HEADPOSE_DATA")
    if not folder:
        pytest.skip("needs the evaluation recordings: set HEADPOSE_DATA to their folder")
    return Path(folder).resolve(strict=True)


def pytest_configure(config):
    # The user's own colour models must not decide what a test finds.
    data = os.environ.get("HEADPOSE_DATA")
    models = Path(data, "models").resolve() if data else config.rootpath / "test" / "no-models"
    os.environ["HEADPOSE_COLOR_MODELS"] = str(models)
    _confine_dds(config)


def _confine_dds(config):
    """To this machine, in a domain that no other run of these tests is using."""
    if os.environ.get("ROS_DISTRO") == "humble":
        os.environ["ROS_LOCALHOST_ONLY"] = "1"
    else:
        os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"
    for name in ("ROS_STATIC_PEERS", "ROS_DISCOVERY_SERVER"):
        os.environ.pop(name, None)
    # A shell's background job ignores Ctrl-C, and the processes that the tests start would too.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    signal.signal(signal.SIGHUP, signal.SIG_DFL)  # and so does nohup's a hang-up
    claim = socket.socket(socket.AF_UNIX)
    config.add_cleanup(claim.close)
    for domain in range(30, 60):
        with suppress(OSError):
            claim.bind(f"\0headpose-tests-{domain}")
            os.environ["ROS_DOMAIN_ID"] = str(domain)
            return
    raise pytest.UsageError("every ROS domain of these tests is in use")


@pytest.fixture(scope="session")
def ros():
    """A node of the tests' own, to publish and subscribe with."""
    from headpose_ros.node.playback.client import client_node

    with client_node("tester") as node:
        yield node


@pytest.fixture(scope="session")
def scene():
    """One simulated frame of a head at 0.8 m, with its true pose."""
    from headpose_ros.simulation.clips import demo_clip

    return next(demo_clip(sensor="kinect", motion="still"))


@pytest.fixture
def rig(ros, tmp_path):
    """Starts processes, cameras and listeners, and ends them after the test."""
    from ros_rig import Rig

    with Rig(ros, tmp_path) as rig:
        yield rig


@pytest.fixture
def full_disk():
    """Within `with full_disk(size):`, no file of this process or of `pid` grows past that size."""

    @contextmanager
    def limited(size, pid=0):
        before = resource.prlimit(pid, resource.RLIMIT_FSIZE)
        resource.prlimit(pid, resource.RLIMIT_FSIZE, (size, before[1]))
        try:
            yield
        finally:
            resource.prlimit(pid, resource.RLIMIT_FSIZE, before)

    return limited


@pytest.fixture
def udp():
    """Stands in for opentrack, on a loopback port of its own."""
    with socket.socket(type=socket.SOCK_DGRAM) as receiver:
        receiver.bind(("127.0.0.1", 0))
        receiver.setblocking(False)
        port, poses = receiver.getsockname()[1], []

        def received():
            with suppress(BlockingIOError):
                while True:
                    poses.append(struct.unpack("<6d", receiver.recv(100)))
            return poses

        yield SimpleNamespace(port=port, address=f"127.0.0.1:{port}", received=received)
