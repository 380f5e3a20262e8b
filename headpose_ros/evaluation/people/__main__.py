"""Measures the accuracy of facing, events and merging."""

from argparse import Namespace
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from headpose_ros.evaluation.accuracy.referenced import RECORDINGS, read_reference
from headpose_ros.evaluation.accuracy.runs import Run
from headpose_ros.evaluation.accuracy.scenes import Take
from headpose_ros.evaluation.accuracy.scores import Figures
from headpose_ros.evaluation.people import events, facing, merging, scenes
from headpose_ros.evaluation.suite import (
    require_colour_models,
    run_suite,
    show,
    skipped_if_missing,
    suite_parser,
)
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


def figures_of(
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
        require_colour_models()
        yield "faces the camera", facing.faces_the_camera(with_reference(data), facing.BORDER_RAD)
        for name in ("biwi-restored/11", "people/turning-round"):
            yield name, events.false_gestures([tracked(read_recording(data / name))])
    else:
        for folder in sorted((data / "people" / "eight-views").iterdir()):
            yield f"person {folder.name}", merging.eight_views(folder)


def measure(arguments: Namespace) -> None:
    identities = range(arguments.first, arguments.first + arguments.identities)
    for part in arguments.parts:
        with skipped_if_missing(part):
            for name, figures in figures_of(part, arguments.data, identities, arguments.cache):
                show(f"{part}, {name}", figures)


if __name__ == "__main__":
    parser = suite_parser("people", __doc__)
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--cache", type=Path, help="a folder to keep the rendered clips in")
    run_suite(parser, measure)
