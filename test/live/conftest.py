import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import numpy as np
import pytest
from stage import person

from headpose_ros.evaluation.cockpit import centring


@pytest.fixture(scope="session", autouse=True)
def sdk():
    try:
        from headpose_ros.live import sdk
    except ValueError as error:
        pytest.skip(str(error))
    return sdk


@pytest.fixture(scope="session")
def software_camera(sdk):
    from headpose_ros.evaluation.software_realsense import SoftwareRealSense

    return SoftwareRealSense


@pytest.fixture(scope="session")
def turn(sdk):
    """Still for 1.2 s, and then ±60°, with the camera 30° to the side and 20° below."""
    return list(centring.pure_turn(person(), "kinect", np.random.default_rng(0)))


@pytest.fixture(scope="session")
def recorded(software_camera, tmp_path_factory):
    """Makes a file of the SDK's from frames."""

    def record(frames, unit_m=0.001):
        path = tmp_path_factory.mktemp("sdk") / "recording.db3"
        software_camera([(frames[0].camera, 30)], unit_m=unit_m).record(frames, path)
        return path

    return record


@pytest.fixture
def live(capfd):
    """Runs the command in this process, and gives its status, output and messages."""
    from headpose_ros.cli.main import main

    return lambda *words: (main(["live", "--no-window", *map(str, words)]), *capfd.readouterr())


@pytest.fixture
def started():
    """Starts a program, and ends it after the test."""
    processes = []

    def start(*words, **options):
        command = [sys.executable, "-m", "headpose_ros.cli.main", "live"] * (words[0] != "Xvfb")
        processes.append(subprocess.Popen([*command, *map(str, words)], text=True, **options))
        return processes[-1]

    yield start
    for process in reversed(processes):
        process.terminate()
        process.communicate()


@pytest.fixture
def until():
    def wait(condition, meanwhile=lambda: None):
        deadline = time.monotonic() + 60
        while not condition():
            assert time.monotonic() < deadline
            meanwhile()
            time.sleep(0.02)

    return wait


@pytest.fixture
def running():
    """Within `with running(session, source):`, the session runs as it does in the command."""

    @contextmanager
    def run(session, source):
        with ThreadPoolExecutor(1) as threads:
            future = threads.submit(session.run, source)
            try:
                yield
            finally:
                session.should_stop.set()
        future.result()

    return run
