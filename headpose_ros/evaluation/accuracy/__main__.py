"""Measures every figure in docs/accuracy.md."""

from argparse import Namespace
from pathlib import Path

from tqdm import tqdm

from headpose_ros.evaluation.accuracy import scenes
from headpose_ros.evaluation.accuracy.real import RECORDINGS
from headpose_ros.evaluation.accuracy.runs import Run, film, track
from headpose_ros.evaluation.accuracy.scores import score
from headpose_ros.evaluation.accuracy.stages import StageScores, false_heads
from headpose_ros.evaluation.suite import (
    require_colour_models,
    run_suite,
    show,
    skipped_if_missing,
    suite_parser,
)
from headpose_ros.settings import DECLARATIONS, Settings
from headpose_ros.simulation.filming import COLOUR_CAMERA
from headpose_ros.tracking.tracker import HeadTracker

SETS = [*RECORDINGS, *scenes.SCENES, "empty"]
STAGE_SCENES = ("0.6 m", "1.0 m", "1.5 m", "far")


def measure(arguments: Namespace) -> None:
    trackers = {
        method: HeadTracker(COLOUR_CAMERA, Settings(method=method, model_folder=arguments.model))
        for method in arguments.methods
    }
    stages = StageScores(arguments.model)
    for name in arguments.sets:
        if name in RECORDINGS:
            with skipped_if_missing(name):
                for method, tracker in trackers.items():
                    figures = RECORDINGS[name](tracker, arguments.data)
                    require_colour_models()
                    show(f"{name}, {method}", figures)
        elif name == "empty":
            frames = scenes.empty_scenes(scenes.EMPTY_SCENES)
            progress = tqdm(frames, name, scenes.EMPTY_SCENES, leave=False, disable=None)
            show(name, false_heads(trackers[arguments.methods[0]], progress))
        else:
            with skipped_if_missing(name):
                measure_scene(name, trackers, stages, arguments)
    for name, figures in stages.by_distance().items():
        show(name, figures)


def measure_scene(
    name: str, trackers: dict[str, HeadTracker], stages: StageScores, arguments: Namespace
) -> None:
    runs: dict[str, list[Run]] = {method: [] for method in trackers}
    identities = scenes.identities_of(name, arguments.first, arguments.identities)
    for identity in tqdm(identities, name, leave=False, disable=None):
        clip = film(name, identity, arguments.data, arguments.cache)
        if clip[0].image:
            require_colour_models()
        for method, tracker in trackers.items():
            runs[method].append(track(tracker, clip))
        for frame in clip[::5] if name in STAGE_SCENES else []:
            stages.add(frame)
    for method in trackers:
        show(f"{name}, {method}", score(name, runs[method]))


if __name__ == "__main__":
    parser = suite_parser("accuracy", __doc__)
    add = parser.add_argument
    add("--sets", nargs="+", choices=SETS, default=SETS)
    add("--methods", nargs="+", choices=DECLARATIONS["method"].choices, default=["fusion"])
    add("--model", default="", help="a model folder, in place of the shipped one")
    add("--cache", type=Path, help="keep the rendered clips in this folder")
    run_suite(parser, measure)
