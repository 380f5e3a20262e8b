import configparser
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
COMPARE = ["-m", "headpose_ros.cli.main", "compare", "a.csv", "b.csv"]


def python(*words, home, **variables):
    environment = {"HOME": str(home), "PYTHONPATH": str(ROOT), **variables}
    if libraries := os.environ.get("LD_LIBRARY_PATH"):
        environment["LD_LIBRARY_PATH"] = libraries
    # -S leaves out site-packages, as on a robot that has none of our libraries.
    command = [sys.executable, "-S", *words]
    return subprocess.run(command, env=environment, capture_output=True, text=True)


@pytest.fixture
def folder(tmp_path):
    folder = tmp_path / ".local/share/headpose/humble"
    folder.mkdir(parents=True)
    (folder / "rosbags.py").touch()
    (folder / "numpy.py").write_text("raise SystemExit('the private numpy')")
    return folder


def test_the_commands_take_the_private_libraries(folder, tmp_path):
    assert python(*COMPARE, home=tmp_path, ROS_DISTRO="humble").stderr == "the private numpy\n"
    elsewhere = python(*COMPARE, home="/nonexistent", HEADPOSE_LIBRARIES=str(folder))
    assert elsewhere.stderr == "the private numpy\n"


def test_a_program_that_imports_headpose_keeps_its_own(folder, tmp_path):
    result = python("-c", "import headpose_ros.settings, numpy", home=tmp_path, ROS_DISTRO="humble")
    assert "No module named 'numpy'" in result.stderr


@pytest.mark.parametrize("words", [COMPARE, ["-m", "headpose_ros.node.main"]])
def test_without_them_one_line_says_what_to_run(folder, tmp_path, words):
    result = python(*words, home=tmp_path, ROS_DISTRO="jazzy")
    assert (result.returncode, result.stderr.count("\n")) == (2, 1)
    assert f"--target {folder.with_name('jazzy')} -r" in result.stderr


def test_a_robot_gets_every_library_that_pip_would_install():
    def names(text):
        return set(re.findall(r"^\w[\w.-]*", text, re.MULTILINE))

    setup = configparser.ConfigParser()
    setup.read(ROOT / "setup.cfg")
    listed = "".join(path.read_text() for path in ROOT.glob("requirements-*.txt"))
    assert names(listed) == names(setup["options"]["install_requires"])
