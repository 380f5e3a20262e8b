"""The window on a virtual screen, and the status line on a terminal."""

import os
import pty
import shutil
import signal
import subprocess
from dataclasses import replace

import numpy as np
import pytest
from PIL import ImageGrab

from headpose_ros.drawing import AXIS_COLOURS


@pytest.fixture(scope="module")
def looking_aside(recorded, turn):
    """A head that is centred, turns by 20° and stays so. Stamps far apart make it last."""
    frames = turn[:47] + [turn[46]] * 200
    late_ns = [3 * 10**8 * max(index - 46, 0) for index in range(len(frames))]
    pairs = zip(frames, late_ns, strict=True)
    return recorded([replace(frame, stamp_ns=frame.stamp_ns + late) for frame, late in pairs])


@pytest.fixture
def screen(started, monkeypatch):
    pytest.importorskip("pygame", reason="the window needs the extra realsense")
    if not (shutil.which("Xvfb") and shutil.which("xdotool")):
        pytest.skip("needs a virtual screen: sudo apt install xvfb xdotool")
    words = ["-displayfd", 1, "-nolisten", "tcp", "-screen", 0, "848x600x24"]
    name = ":" + started("Xvfb", *words, stdout=subprocess.PIPE).stdout.readline().strip()
    monkeypatch.setenv("DISPLAY", name)
    monkeypatch.setenv("SDL_VIDEODRIVER", "x11")
    return name


def press(key):
    """With no window manager, nothing else gives the window the focus."""
    pointer = subprocess.check_output(["xdotool", "getmouselocation"], text=True)
    window = pointer.partition("window:")[2].strip()
    subprocess.run(["xdotool", "windowfocus", "--sync", window, "key", key], check=True, timeout=20)


def test_the_window_shows_the_axes_and_takes_its_keys(screen, started, looking_aside, udp, until):
    def shows_axes():
        pixels = np.asarray(ImageGrab.grab(xdisplay=screen))[..., ::-1].astype(int)
        return all((np.abs(pixels - colour).max(2) < 30).any() for colour in AXIS_COLOURS)

    process = started("--from", looking_aside, "--opentrack", udp.address, stderr=subprocess.PIPE)
    until(lambda: len(udp.received()) > 18 and shows_axes())
    assert udp.received()[-1][3] == pytest.approx(-20, abs=3)
    press("space")
    until(lambda: abs(udp.received()[-1][3]) < 1)
    press("q")
    assert "centred on request" in process.communicate(timeout=30)[1] and process.returncode == 0


def test_with_no_screen_there_is_a_status_line_until_ctrl_c(
    started, looking_aside, monkeypatch, tmp_path
):
    pytest.importorskip("pygame", reason="the window needs the extra realsense")
    monkeypatch.setenv("SDL_VIDEODRIVER", "offscreen")  # which SDL takes where there is no other
    (ours, theirs), shown, poses = pty.openpty(), b"", tmp_path / "poses.csv"
    subprocess.run(["stty", "cols", "100", "rows", "30"], stdin=theirs, check=True)
    process = started("--from", looking_aside, "-o", poses, stderr=theirs)
    os.close(theirs)
    while shown.count(b"| tracking 1 head") < 3:
        shown += os.read(ours, 1000)
    process.send_signal(signal.SIGINT)
    assert process.wait(30) == 0 and len(poses.read_text().splitlines()) > 3
    os.close(ours)
    assert b"going on without a window" in shown and b" Hz | yaw " in shown
    assert b"\n" not in shown[shown.index(b"| tracking") : shown.rindex(b"| tracking")]
