"""Measures every figure in docs/cockpit.md."""

from argparse import Namespace
from pathlib import Path

import numpy as np

from headpose_ros.evaluation.accuracy.scenes import Take
from headpose_ros.evaluation.cockpit import centring, fallback, landmarks, torso
from headpose_ros.evaluation.suite import (
    require_colour_models,
    run_suite,
    show,
    skipped_if_missing,
    suite_parser,
)
from headpose_ros.settings import Settings


def measure_centring(data: Path, takes: list[Take]) -> None:
    for name, figures in centring.centring(takes):
        show(f"centring, {name}", figures)


def measure_torso(data: Path, takes: list[Take]) -> None:
    with skipped_if_missing("torso, turning-round"):
        show("torso, turning-round", torso.turning_round(data))
    for name, figures in torso.headings(takes):
        show(f"torso, {name}", figures)


def measure_fallback(data: Path, takes: list[Take]) -> None:
    with skipped_if_missing("fallback"):
        require_colour_models()
        clips = [list(fallback.rendered_turn(take)) for take in takes]
        for kind, color in (("the mesh", True), ("five landmarks", False)):
            name, settings = f"fallback, {kind}", Settings(fallback=True, color=color)
            with skipped_if_missing(f"{name}, standing-still"):
                show(f"{name}, hand-over", fallback.hand_over(data, settings))
                show(f"{name}, no depth", fallback.without_depth(data, settings))
            show(f"{name}, rendered", fallback.rendered(clips, settings))
    errors = np.array([landmarks.turning_errors_deg(take.identity) for take in takes])
    shares = {"mean °": errors.mean(), "within 5° %": 100 * (errors < 5).mean()}
    show("fallback, landmarks", shares | {"worst °": errors.max()})


PARTS = {"centring": measure_centring, "torso": measure_torso, "fallback": measure_fallback}


def measure(arguments: Namespace) -> None:
    for part in arguments.parts:
        takes = [Take(arguments.data, arguments.first + n) for n in range(arguments.identities)]
        PARTS[part](arguments.data, takes)


if __name__ == "__main__":
    parser = suite_parser("cockpit", __doc__)
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    run_suite(parser, measure)
