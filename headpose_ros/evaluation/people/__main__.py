"""Measures the accuracy of facing, events and merging."""

from argparse import ArgumentParser
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np

from headpose_ros.evaluation.accuracy.referenced import RECORDINGS, read_reference
from headpose_ros.evaluation.accuracy.runs import Run
from headpose_ros.evaluation.accuracy.scenes import IDENTITIES, Take
from headpose_ros.evaluation.accuracy.scores import Figures
from headpose_ros.evaluation.people import events, facing, merging, scenes
from headpose_ros.recordings.frame import Frame
from headpose_ros.recordings.reader import read_recording
from headpose_ros.recordings.replay import track_frames
from headpose_ros.settings import Settings

PARTS = ("glances", "gestures", "far", "real", "merging")


def tracked(frames: Iterable[Frame]) -> Run:
    """Keeps no image, since these clips are long."""
    rows = [(f.stamp, heads, f.truth or ()) for f, heads in track_frames(frames, Settings())]
    stamps, heads, truths = map(list, zip(*rows, strict=True))
    return Run(np.array(stamps) - stamps[0], heads, truths)


def with_reference(data: Path) -> Iterator[Run]:
    """Each take of the recordings with colour. The model-labelled faces stand in for the truth."""
    for name, (rate_hz, take) in RECORDINGS.items():
        faces, recording = read_reference(data / name), read_recording(data / name, rate_hz=rate_hz)
        frames = [replace(frame, truth=tuple(faces[n])) for n, frame in enumerate(recording)]
        yield from (tracked(frames[start : start + take]) for start in range(0, len(frames), take))


def measure(
    part: str, data: Path, identities: range, cache: Path | None
) -> Iterator[tuple[str, Figures]]:
    def runs_of(scene: str) -> list[Run]:
        return [tracked(scenes.film(scene, Take(data, one), cache)) for one in identities]

    if part == "glances":
        runs = runs_of("glances")
        yield "zones", events.glances(runs)
        yield "away", events.away(runs)
        yield "no gesture made", events.false_gestures(runs)
    elif part == "gestures":
        scripts = list(map(scenes.gestures_of, identities))
        yield "simulated", events.gestures(runs_of("gestures"), scripts)
    elif part == "far":
        runs = runs_of("far off")
        yield "faces the camera", facing.faces_the_camera(runs)
        yield "no gesture made", events.false_gestures(runs)
    elif part == "real":
        yield "faces the camera", facing.faces_the_camera(with_reference(data), facing.BORDER_RAD)
        for name in ("biwi-restored/11", "people/turning-round"):
            yield name, events.false_gestures([tracked(read_recording(data / name))])
    else:
        for folder in sorted((data / "people" / "eight-views").iterdir()):
            yield f"person {folder.name}", merging.eight_views(folder)


def main() -> None:
    parser = ArgumentParser("python -m headpose_ros.evaluation.people", description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of evaluation data")
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--identities", type=int, default=IDENTITIES)
    parser.add_argument("--first", type=int, default=0, help="to tune, take identities from 100 on")
    parser.add_argument("--cache", type=Path, help="a folder to keep the rendered clips in")
    arguments = parser.parse_args()
    cv2.setNumThreads(1)
    identities = range(arguments.first, arguments.first + arguments.identities)
    for part in arguments.parts:
        for name, figures in measure(part, arguments.data, identities, arguments.cache):
            listed = "; ".join(f"{key} {value:.4g}" for key, value in figures.items())
            print(f"{part}, {name}: {listed}", flush=True)


if __name__ == "__main__":
    main()
