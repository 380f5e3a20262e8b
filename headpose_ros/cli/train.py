"""Rebuild every model from a seed, on rendered depth alone. A GPU is used if there is one.

An interrupted run goes on from its checkpoints when it is started again.
With --fine-tune, adapt the pose network to your own camera instead.
"""

import json
import math
import os
from argparse import ArgumentParser, Namespace
from collections.abc import Iterable
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

from headpose_ros.cli import options

if TYPE_CHECKING:
    from headpose_ros.recordings.frame import Frame


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "-o", "--output", type=Path, default=Path("out/models"), help="default: %(default)s"
    )
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument(
        "--effort",
        type=float,
        default=1.0,
        help="the training examples, as a share of the usual number",
    )
    words = "the kind of channel attention in the pose network"
    parser.add_argument("--attention", choices=("none", "se", "eca"), help=words)
    parser.add_argument("--jobs", type=int, default=os.cpu_count(), help="processes that render")
    parser.add_argument(
        "--keep-anatomy", action="store_true", help="use the shipped meshes instead of rebuilding"
    )
    add = parser.add_argument_group("fine-tuning, which takes the options below too").add_argument
    words = "labelled recordings, in one folder for each person"
    add("--fine-tune", type=Path, metavar="FOLDER", help=words)
    add(
        "--hold-out",
        nargs="+",
        default=[],
        metavar="PERSON",
        help="who is tested on and not trained on (default: a quarter of the people)",
    )
    options.add_recording_options(parser)
    options.add_settings_options(parser)


def run(arguments: Namespace) -> int:
    if not 0 < arguments.effort < math.inf or arguments.jobs < 1 or arguments.seed < 0:
        raise ValueError("--effort and --jobs must be positive, and --seed must not be negative")
    try:
        (_fine_tune if arguments.fine_tune else _rebuild)(arguments)
    except ModuleNotFoundError as error:
        raise ValueError(f"training needs {error.name}: pip install '.[train]'") from error
    return 0


def _rebuild(arguments: Namespace) -> None:
    if arguments.hold_out or arguments.params or arguments.model_folder:
        raise ValueError("--hold-out, --params and --model-folder need --fine-tune")
    from headpose_ros.training.recipe import Recipe, train

    recipe = Recipe(seed=arguments.seed).scaled(arguments.effort)
    recipe = replace(recipe, attention=arguments.attention or recipe.attention)
    figures = train(recipe, arguments.output, arguments.jobs, arguments.keep_anatomy)
    print(f"Wrote {arguments.output}. On patches that it never saw: {json.dumps(figures)}")


def _fine_tune(arguments: Namespace) -> None:
    from headpose_ros.evaluation.rig import Rig
    from headpose_ros.formats.output import whole_or_nothing
    from headpose_ros.training.fine_tune import STEPS, fine_tune

    output, settings = arguments.output, options.settings_from(arguments)
    if arguments.attention:
        raise ValueError("--fine-tune keeps the network's layers, so it takes no --attention")
    if output.exists():
        raise ValueError(f"{output} exists already; choose another --output")

    def read(path: Path) -> "Iterable[Frame]":
        recording = options.open_recording(path, arguments, settings)
        return options.with_progress(recording.readable(), recording.frame_count, str(path))

    rig = Rig(arguments.fine_tune, read)
    tuned_on, held_out = rig.split(arguments.hold_out, arguments.seed)
    print(f"Tuning on {', '.join(tuned_on)}; testing on {', '.join(held_out)}.", flush=True)
    before = rig.errors(held_out, settings)
    output.parent.mkdir(parents=True, exist_ok=True)
    with whole_or_nothing(output) as folder:
        frames = rig.labelled_frames(tuned_on, settings.fixed_frame)
        steps = math.ceil(STEPS * arguments.effort)
        fine_tune(frames, settings, folder, steps, arguments.seed, arguments.jobs)
    after = rig.errors(held_out, replace(settings, model_folder=str(output)))

    reference = "their truth" if rig.has_truth(held_out) else "their labels"
    print(f"Wrote {output}. Mean geodesic error on the people held out, against {reference}:")
    rows = [["", "before", "misses", "after", "misses"]]
    for trial in before:
        cells = ((f"{error:.2f}°", str(misses)) for error, misses in (before[trial], after[trial]))
        rows.append([trial, *chain(*cells)])
    options.print_table(rows)
