"""What the accuracy, cockpit and people suites share: options, output, and missing data."""

import os
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import cv2

from headpose_ros.evaluation.accuracy.scenes import IDENTITIES
from headpose_ros.evaluation.accuracy.scores import Figures
from headpose_ros.recordings.reader import NoSuchRecording
from headpose_ros.tracking.colour.model_files import MODEL_FILES


def suite_parser(name: str, description: str | None) -> ArgumentParser:
    parser = ArgumentParser(f"python -m headpose_ros.evaluation.{name}", description=description)
    parser.add_argument(
        "data",
        nargs="?",
        type=Path,
        default=os.environ.get("HEADPOSE_DATA", ""),
        help="the folder of real recordings (default: $HEADPOSE_DATA); missing ones are skipped",
    )
    parser.add_argument("--identities", type=int, default=IDENTITIES, help="simulated people")
    parser.add_argument("--first", type=int, default=0, help="to tune, take identities from 100 on")
    return parser


def run_suite(parser: ArgumentParser, measure: Callable[[Namespace], None]) -> None:
    """A fault ends the program with one line."""
    arguments = parser.parse_args()
    if not arguments.data.is_dir():
        parser.error(f"there is no folder {arguments.data}")
    if arguments.identities < 1 or arguments.first < 0:
        parser.error("--identities must be 1 or more, and --first 0 or more")
    cv2.setNumThreads(1)
    try:
        measure(arguments)
    except (OSError, ValueError) as error:
        parser.exit(2, f"{parser.prog}: {error}\n")
    except KeyboardInterrupt:
        sys.exit(130)


def show(name: str, figures: Figures) -> None:
    print(f"{name}:", "; ".join(f"{key} {value:.4g}" for key, value in figures.items()), flush=True)


@contextmanager
def skipped_if_missing(name: str) -> Iterator[None]:
    """For a block that reads real recordings, or needs the colour models."""
    try:
        yield
    except (FileNotFoundError, NoSuchRecording) as error:
        is_model = Path(error.filename) in (model.path for model in MODEL_FILES)
        remedy = "run `headpose setup`" if is_model else "see docs/data.md"
        print(f"{name}: skipped, since there is no {error.filename}; {remedy}", flush=True)


def require_colour_models() -> None:
    """Without them, the tracker would give the figures of depth alone under another name."""
    for model in MODEL_FILES:
        model.path.stat()
