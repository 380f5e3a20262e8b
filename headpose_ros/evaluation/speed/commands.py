"""The `headpose` command timed from outside, each run in a new process."""

import os
import subprocess
import sys
import time
from collections.abc import Sequence
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from headpose_ros.evaluation.speed.benchmark import Row
from headpose_ros.evaluation.speed.workloads import played_on
from headpose_ros.recordings.bag_writer import write_bag
from headpose_ros.recordings.frame import Frame
from headpose_ros.simulation.filming import RATE_HZ

_LONG_BAG_FRAMES = 900
_REPEATS = 3


def time_commands(frames: Sequence[Frame]) -> list[Row]:
    """`frames` show one head, and fill the bags that `headpose track` is timed on."""
    with TemporaryDirectory() as name:
        folder = Path(name)
        for length in (1, _LONG_BAG_FRAMES):
            write_bag(folder / str(length), played_on(frames, length))

        def track(length: int, **environment: str) -> float:
            poses = folder / "poses.csv"
            seconds = _time(["track", str(folder / str(length)), "-o", str(poses)], **environment)
            if len(poses.read_text().splitlines()) <= length:
                raise ValueError("headpose track missed frames, so its time means nothing")
            return seconds

        first_start_s = track(1, NUMBA_CACHE_DIR=str(folder / "empty cache"))
        start_s = median(track(1) for _ in range(_REPEATS))
        long_s = median(track(_LONG_BAG_FRAMES) for _ in range(_REPEATS))
    times_real_time = (_LONG_BAG_FRAMES - 1) / RATE_HZ / (long_s - start_s)
    help_s = median(_time(["--help"]) for _ in range(_REPEATS))
    return [
        Row("headpose track", times_real_time, "x real time", at_least=20),
        Row("Start to first pose", start_s, "s", at_most=2),
        Row("The same, the first time", first_start_s, "s", at_most=20),
        Row("headpose --help", help_s, "s", at_most=0.3),
    ]


def _time(words: list[str], **environment: str) -> float:
    command = [sys.executable, "-m", "headpose_ros.cli.main", *words]
    start = time.perf_counter()
    result = subprocess.run(command, env=os.environ | environment, capture_output=True, text=True)
    if result.returncode:
        raise ValueError(result.stderr)
    return time.perf_counter() - start
