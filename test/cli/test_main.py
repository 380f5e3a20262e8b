import subprocess
import sys

import pytest

from headpose_ros.cli.main import COMMANDS

HEAVY = {"numpy", "numba", "scipy", "cv2", "onnxruntime", "rosbags", "rclpy", "torch"}


@pytest.mark.parametrize("command", ["", *COMMANDS])
def test_help_imports_nothing_heavy(command):
    words = ["-X", "importtime", "-m", "headpose_ros.cli.main", *command.split(), "--help"]
    result = subprocess.run([sys.executable, *words], capture_output=True, text=True, check=True)
    assert result.stdout.startswith(f"usage: headpose {command}")
    assert not HEAVY & set(result.stderr.split())


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["track", "nowhere"], "nowhere does not exist"),
        (["track", __file__], "is not a bag"),
        (["compare", "nowhere.csv", __file__], "compare: nowhere.csv: No such file"),
        (["simulate", "nowhere", "--seed", "-1"], "--seed"),
        (["simulate", "."], "exists already"),
        (["simulate", "nowhere", "--sensor", "lidar"], "one of"),
        (["simulate", "nowhere", "--distance", "800"], "metres"),
    ],
)
def test_an_error_is_one_line(headpose, words, cause):
    result = headpose(*words)
    assert (result.status, result.out, result.err.count("\n")) == (2, "", 1)
    assert result.err.startswith(f"headpose {words[0]}: ")
    assert cause in result.err
