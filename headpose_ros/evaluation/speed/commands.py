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
from headpose_ros.evaluation.speed.workloads import depth_alone, played_on
from headpose_ros.recordings.bag_writer import write_bag
from headpose_ros.recordings.frame import Frame
from headpose_ros.simulation.filming import RATE_HZ
from headpose_ros.tracking.colour.model_files import models_folder

_LONG_BAG_FRAMES = 900
_REPEATS = 3


def time_commands(frames: Sequence[Frame]) -> list[Row]:
    """`frames` show one head, and fill the bags that `headpose track` is timed on."""
    with TemporaryDirectory() as name:
        folder = Path(name)
        write_bag(folder / "1", played_on(frames, 1))
        write_bag(folder / str(_LONG_BAG_FRAMES), played_on(depth_alone(frames), _LONG_BAG_FRAMES))

        def track(length: int, *options: str, **environment: str) -> float:
            poses = folder / "poses.csv"
            words = ["track", str(folder / str(length)), "-o", str(poses), *options]
            seconds = _time(words, **environment)
            if len(poses.read_text().splitlines()) <= length:
                raise ValueError("headpose track missed frames, so its time means nothing")
            return seconds

        def frame_ms(*options: str) -> float:
            extra_s = (
                track(_LONG_BAG_FRAMES, *options) - track(1, *options) for _ in range(_REPEATS)
            )
            return 1000 * median(extra_s) / (_LONG_BAG_FRAMES - 1)

        # The models come from where they already are, so that no network is timed.
        new_install = {"NUMBA_CACHE_DIR": str(folder / "empty cache")}
        setup_s = _time(["setup", "--from", str(models_folder())], **new_install)
        first_start_s = track(1, **new_install)
        plain = Row("headpose track, a frame", frame_ms(), "ms", at_most=1000 / RATE_HZ / 20)
        video = Row(
            "The same with --video", frame_ms("--video", str(folder / "video.mp4")), "ms", plain, 3
        )
    return [
        Row("headpose setup", setup_s, "s"),
        Row("Then, from start to first pose", first_start_s, "s", at_most=2),
        plain,
        video,
        Row(
            "headpose --help", median(_time(["--help"]) for _ in range(_REPEATS)), "s", at_most=0.3
        ),
    ]


def _time(words: list[str], **environment: str) -> float:
    command = [sys.executable, "-m", "headpose_ros.cli.main", *words]
    start = time.perf_counter()
    result = subprocess.run(command, env=os.environ | environment, capture_output=True, text=True)
    if result.returncode:
        raise ValueError(result.stderr)
    return time.perf_counter() - start
