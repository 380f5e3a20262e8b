"""Rebuild every model from a seed, on rendered depth alone. A GPU is used if there is one.

An interrupted run goes on from its checkpoints when it is started again.
"""

import json
import math
import os
from argparse import ArgumentParser, Namespace
from dataclasses import replace
from pathlib import Path


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "-o", "--output", type=Path, default=Path("out/models"), help="default: %(default)s"
    )
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument(
        "--effort",
        type=float,
        default=1.0,
        help="samples and steps, as a share of the shipped ones",
    )
    parser.add_argument("--attention", choices=("none", "se", "eca"), help="of the pose network")
    parser.add_argument("--jobs", type=int, default=os.cpu_count(), help="processes that render")
    parser.add_argument(
        "--keep-anatomy", action="store_true", help="use the shipped meshes, and so not Anny"
    )


def run(arguments: Namespace) -> int:
    if not 0 < arguments.effort < math.inf or arguments.jobs < 1 or arguments.seed < 0:
        raise ValueError("--effort and --jobs must be positive, and --seed must not be negative")
    try:
        from headpose_ros.training.recipe import Recipe, train

        recipe = Recipe(seed=arguments.seed).scaled(arguments.effort)
        recipe = replace(recipe, attention=arguments.attention or recipe.attention)
        figures = train(recipe, arguments.output, arguments.jobs, arguments.keep_anatomy)
    except ModuleNotFoundError as error:
        raise ValueError(f"training needs {error.name}: pip install '.[train]'") from error
    print(f"Wrote {arguments.output}. On patches that it never saw: {json.dumps(figures)}")
    return 0
