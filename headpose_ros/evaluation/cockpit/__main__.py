"""Measures every figure in docs/cockpit.md."""

from argparse import ArgumentParser
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np

from headpose_ros.evaluation.accuracy.scenes import IDENTITIES, Take
from headpose_ros.evaluation.accuracy.scores import Figures
from headpose_ros.evaluation.cockpit import centring, fallback, landmarks, torso

PARTS = ("centring", "torso", "fallback")


def measure(part: str, data: Path, takes: list[Take]) -> Iterator[tuple[str, Figures]]:
    if part == "centring":
        yield from centring.centring(takes)
    elif part == "torso":
        yield "turning-round", torso.turning_round(data)
        yield from torso.headings(takes)
    else:
        clips = [list(fallback.rendered_turn(take)) for take in takes]
        for name, color in (("the mesh", True), ("five landmarks", False)):
            settings = fallback.fallback_settings(data).changed({"color": color})
            yield f"{name}, hand-over", fallback.hand_over(data, settings)
            yield f"{name}, no depth", fallback.without_depth(data, settings)
            yield f"{name}, rendered", fallback.rendered(clips, settings)
        errors = np.array([landmarks.turning_errors_deg(take.identity) for take in takes])
        shares = {"mean °": errors.mean(), "within 5° %": 100 * (errors < 5).mean()}
        yield "landmarks", shares | {"worst °": errors.max()}


def main() -> None:
    parser = ArgumentParser("python -m headpose_ros.evaluation.cockpit", description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of evaluation data")
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--identities", type=int, default=IDENTITIES)
    parser.add_argument("--first", type=int, default=0, help="to tune, take identities from 100 on")
    arguments = parser.parse_args()
    cv2.setNumThreads(1)
    for part in arguments.parts:
        takes = [Take(arguments.data, arguments.first + n) for n in range(arguments.identities)]
        for name, figures in measure(part, arguments.data, takes):
            listed = "; ".join(f"{key} {value:.4g}" for key, value in figures.items())
            print(f"{part}, {name}: {listed}", flush=True)


if __name__ == "__main__":
    main()
