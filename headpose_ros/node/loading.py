"""Loads the tracker from numba's cache. A process that has compiled it stays 110 MB larger."""

import subprocess
import sys
from collections.abc import Callable

import numpy as np
from numba.core import event

from headpose_ros.drawing import shade_depth
from headpose_ros.formats.rvl import decode_rvl
from headpose_ros.geometry.camera import Camera
from headpose_ros.settings import Settings
from headpose_ros.tracking.tracker import HeadTracker

_UNTIL_CAMERA_INFO = Camera(fx=615, fy=615, cx=319.5, cy=239.5, width=640, height=480)


class _NotCached(BaseException):
    """No error, so that nothing on its way takes it for one."""


class _RefuseToCompile(event.Listener):
    def on_start(self, started: event.Event) -> None:
        raise _NotCached

    def on_end(self, ended: event.Event) -> None:
        pass


def load_tracker(settings: Settings, log: Callable[[str], object]) -> HeadTracker:
    """A warm tracker. If it must be compiled, another process does that."""
    try:
        with event.install_listener("numba:compile", _RefuseToCompile()):
            return warm_tracker(settings)
    except _NotCached:
        log("compiling the tracker, which only the first start has to do")
        # Whatever goes wrong there goes wrong again here, and is reported then.
        subprocess.run([sys.executable, "-m", __name__], stderr=subprocess.DEVNULL, check=False)
    return warm_tracker(settings)


def warm_tracker(settings: Settings) -> HeadTracker:
    """Its loops, and those that decode and draw, are compiled or loaded in this process."""
    tracker = HeadTracker(_UNTIL_CAMERA_INFO, settings)
    decode_rvl(bytes([0, 0, 0, 0x10]), 1, 1)
    shade_depth(np.ones((1, 1), np.uint16), _UNTIL_CAMERA_INFO)
    return tracker


if __name__ == "__main__":
    warm_tracker(Settings())
