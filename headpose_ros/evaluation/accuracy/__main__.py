"""Measures every figure in docs/accuracy.md."""

from argparse import ArgumentParser
from pathlib import Path

from tqdm import tqdm

from headpose_ros.evaluation.accuracy import scenes
from headpose_ros.evaluation.accuracy.real import RECORDINGS
from headpose_ros.evaluation.accuracy.runs import Run, film, track, with_median
from headpose_ros.evaluation.accuracy.scores import Figures, score
from headpose_ros.evaluation.accuracy.stages import StageScores, false_heads
from headpose_ros.settings import DECLARATIONS, Settings
from headpose_ros.simulation.filming import COLOUR_CAMERA
from headpose_ros.tracking.tracker import HeadTracker

SETS = [*RECORDINGS, *scenes.SCENES, "empty"]
STAGE_SCENES = ("0.6 m", "1.0 m", "1.5 m", "far")


def main() -> None:
    parser = ArgumentParser("python -m headpose_ros.evaluation.accuracy", description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of evaluation data")
    parser.add_argument("--sets", nargs="+", choices=SETS, default=SETS)
    parser.add_argument(
        "--methods", nargs="+", choices=DECLARATIONS["method"].choices, default=["fusion"]
    )
    parser.add_argument("--model", default="", help="a model folder, in place of the shipped one")
    parser.add_argument("--cache", type=Path, help="keep the rendered clips in this folder")
    parser.add_argument("--identities", type=int, default=scenes.IDENTITIES)
    parser.add_argument("--first", type=int, default=0, help="to tune, take identities from 100 on")
    parser.add_argument("--median", type=int, default=1, help="of so many frames of each clip")
    arguments = parser.parse_args()

    trackers = {
        method: HeadTracker(COLOUR_CAMERA, Settings(method=method, model_folder=arguments.model))
        for method in arguments.methods
    }
    stages = StageScores(arguments.model)
    for name in arguments.sets:
        if name in RECORDINGS:
            for method, tracker in trackers.items():
                _show(f"{name}, {method}", RECORDINGS[name](tracker, arguments.data))
        elif name == "empty":
            frames = scenes.empty_scenes(scenes.EMPTY_SCENES)
            progress = tqdm(frames, name, scenes.EMPTY_SCENES, leave=False, disable=None)
            _show(name, false_heads(trackers[arguments.methods[0]], progress))
        else:
            runs: dict[str, list[Run]] = {method: [] for method in trackers}
            identities = scenes.identities_of(name, arguments.first, arguments.identities)
            for identity in tqdm(identities, name, leave=False, disable=None):
                clip = with_median(
                    film(name, identity, arguments.data, arguments.cache), arguments.median
                )
                for method, tracker in trackers.items():
                    runs[method].append(track(tracker, clip))
                for frame in clip[::5] if name in STAGE_SCENES else []:
                    stages.add(frame)
            for method in trackers:
                _show(f"{name}, {method}", score(name, runs[method]))
    for name, figures in stages.by_distance().items():
        _show(name, figures)


def _show(name: str, figures: Figures) -> None:
    print(f"{name}:", "; ".join(f"{key} {value:.4g}" for key, value in figures.items()), flush=True)


if __name__ == "__main__":
    main()
