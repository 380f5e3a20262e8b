"""Time the tracker on one pinned core, interleaved with MediaPipe FaceMesh on the same face.

Without a recording the face is simulated, and FaceMesh is timed only if it is asked for.
"""

import json
import os
import re
from argparse import ArgumentParser, Namespace
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING

from headpose_ros.cli.options import add_settings_options, positive, print_table, settings_from

if TYPE_CHECKING:
    import numpy as np

    from headpose_ros.evaluation.speed.benchmark import Row

_MAX_FRAMES = 100


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("recording", nargs="?", type=Path, help="PNGs of one head, with colour images in color/")
    add(
        "--window",
        nargs=4,
        type=int,
        default=(160, 40, 480, 280),
        metavar=("LEFT", "TOP", "RIGHT", "BOTTOM"),
        help="the part of the colour image that FaceMesh gets, enlarged to 640x480",
    )
    add("--facemesh", action="store_true", help="also time FaceMesh on the simulated face")
    add("--peer-python", type=Path, metavar="PYTHON", help="one that has mediapipe 0.10.21")
    add("--rounds", type=positive, default=20, help="of 30 frames a workload (default: 20)")
    add("--core", type=int, help="to pin to (default: the last)")
    add("--commands", action="store_true", help="also time start-up and `headpose track`")
    add("--json", action="store_true", help="print the figures as JSON")
    add_settings_options(parser)


def run(arguments: Namespace) -> int:
    cores = os.sched_getaffinity(0)
    core = max(cores) if arguments.core is None else arguments.core
    if core not in cores:
        raise ValueError(f"--core must be one of {sorted(cores)}")
    os.sched_setaffinity(0, {core})  # before any library starts a thread
    try:
        rows = _measure(arguments)
    finally:
        os.sched_setaffinity(0, cores)

    if arguments.json:
        figures = {row.work: {row.unit: row.value, "met": row.is_met} for row in rows}
        print(json.dumps(figures, indent=2))
    else:
        print(f"One core of {_processor()}. A frame's time is the median CPU time, or the mean.")
        print_table([["work", "measured", "ratio", "target", ""], *map(_cells, rows)])
    return 0


def _measure(arguments: Namespace) -> "list[Row]":
    from itertools import islice
    from math import ceil

    from tqdm import trange

    from headpose_ros.evaluation.speed.benchmark import simulated, time_tracker
    from headpose_ros.evaluation.speed.commands import time_commands
    from headpose_ros.evaluation.speed.facemesh import facemesh_python, start_facemesh
    from headpose_ros.recordings.reader import read_recording

    settings = settings_from(arguments)
    if path := arguments.recording:
        face = list(islice(read_recording(path), _MAX_FRAMES))
        pictures = _colour_pictures(path / "color", *arguments.window)
    else:
        face = simulated(color=True)
        pictures = [frame.image.pixels[..., ::-1] for frame in face if frame.image]
    python = arguments.peer_python or (facemesh_python() if path or arguments.facemesh else None)
    with start_facemesh(python, pictures) if python else nullcontext() as peer:
        rounds = trange(ceil(arguments.rounds), desc="timing", leave=False, disable=None)
        rows = time_tracker(face, peer, rounds, settings)
    return rows + (time_commands(face) if arguments.commands else [])


def _colour_pictures(
    folder: Path, left: int, top: int, right: int, bottom: int
) -> "list[np.ndarray]":
    import cv2

    from headpose_ros.recordings.file_names import in_natural_order

    images = [cv2.imread(str(file)) for file in in_natural_order(folder.glob("*"))[:_MAX_FRAMES]]
    windows = [image[top:bottom, left:right, ::-1] for image in images if image is not None]
    if not (windows and windows[0].size):
        raise ValueError(f"FaceMesh needs colour images in {folder}, and a --window inside them")
    return [cv2.resize(window, (640, 480)) for window in windows]


def _cells(row: "Row") -> list[str]:
    ratio = f"{row.judged:.2f} of {row.baseline.work}" if row.baseline else ""
    target = f"≤ {row.at_most:.2f}" if row.at_most else ""
    verdict = {True: "met", False: "MISSED", None: ""}[row.is_met]
    return [row.work, f"{row.value:.2f} {row.unit}", ratio, target, verdict]


def _processor() -> str:
    name = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    return name[1] if name else os.uname().machine
