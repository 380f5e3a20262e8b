"""What `headpose train` does. The defaults are those of the shipped models."""

import math
import shutil
from dataclasses import asdict, dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np
import torch

from headpose_ros.simulation.anatomy import ANATOMY, load_anatomy
from headpose_ros.tracking import model_folder
from headpose_ros.training.bake_head_model import bake_head_model
from headpose_ros.training.detector_examples import detector_examples
from headpose_ros.training.detector_network import DetectorNetwork, detector_loss
from headpose_ros.training.draws import Draw, drawing, streaming
from headpose_ros.training.export import export, load_pose_network
from headpose_ros.training.fit import Loss, fit, validate
from headpose_ros.training.pose_examples import pose_examples
from headpose_ros.training.pose_network import PoseNetwork, pose_loss
from headpose_ros.training.rehearsal import rehearsal_loss, rehearsing
from headpose_ros.training.rendered_set import RenderedSet
from headpose_ros.training.workspace import open_workspace

VALIDATION_PATCHES = 4000
REHEARSED_PER_SAMPLE = 1 / 16
DISTANT_M, NEAR_ONE_IN = 1.25, 6
SEEDS_PER_RUN = 10  # each cycle has its own, and validation the last


@dataclass(frozen=True)
class Cycle:
    """Fresh samples, and one rise and fall of the learning rate."""

    samples: int
    steps: int
    batch_size: int
    rate: float = 0.004

    def scaled(self, effort: float) -> "Cycle":
        """With that many times the examples, shared between the steps and their size."""
        sizes = (self.samples, self.steps, self.batch_size)
        samples, steps, batch_size = (max(round(size * effort**0.5), 2) for size in sizes)
        return Cycle(samples, steps, batch_size, self.rate)

    def run(self, network: torch.nn.Module, loss: Loss, draw: Draw, seed: int, stem: Path) -> None:
        checkpoint = Path(f"{stem}-{seed}-{self.samples}-{self.steps}-{self.batch_size}.pt")
        fit(network, loss, draw, self.steps, self.batch_size, seed, checkpoint, self.rate)


@dataclass(frozen=True)
class Recipe:
    seed: int = 0
    attention: str = "se"
    detector: Cycle = Cycle(140_000, 8_700, 1024)
    pose: tuple[Cycle, ...] = (Cycle(340_000, 14_000, 4096), Cycle(240_000, 10_500, 4096, 0.002))
    blobs: Cycle = Cycle(130_000, 4_000, 256, 0.0008)
    heads: int = 400  # from which the head model is distilled

    def scaled(self, effort: float) -> "Recipe":
        return replace(
            self,
            detector=self.detector.scaled(effort),
            pose=tuple(cycle.scaled(effort) for cycle in self.pose),
            blobs=self.blobs.scaled(effort),
            heads=min(max(round(self.heads * (100 * effort) ** 0.5), 30), self.heads),
        )


def train(recipe: Recipe, folder: Path, jobs: int = 1, keep_anatomy: bool = False) -> dict:
    """Writes a model folder, and returns the pose network's errors on patches it never saw.

    Samples and checkpoints go to `work` inside it. Run again, it goes on from them.
    """
    work = open_workspace(folder, recipe.seed)
    _provide_anatomy(work, recipe.seed, keep_anatomy)
    shutil.copy(work / ANATOMY, folder)
    bake_head_model(load_anatomy(work), folder / model_folder.HEAD_MODEL, recipe.seed, recipe.heads)

    # The detector's mistakes are what the pose network learns to refuse, so it comes first.
    export(train_detector(recipe, folder, work, jobs), folder / model_folder.DETECTOR)
    network = train_pose_network(recipe, folder, work, jobs)
    export(network, folder / model_folder.POSE_NETWORK)
    export(train_blob_network(recipe, folder, work, jobs), folder / model_folder.BLOB_NETWORK)
    model_folder.write_manifest(folder, recipe=asdict(recipe))

    count = min(VALIDATION_PATCHES, recipe.pose[0].samples)
    seed = SEEDS_PER_RUN * (recipe.seed + 1) - 1
    with RenderedSet("patches", count, seed, folder, work, jobs) as unseen:
        return validate(network, pose_loss, streaming(unseen, pose_examples), count)


def train_detector(recipe: Recipe, models: Path, work: Path, jobs: int) -> DetectorNetwork:
    torch.manual_seed(recipe.seed)
    network, cycle, seed = DetectorNetwork(), recipe.detector, SEEDS_PER_RUN * recipe.seed
    with RenderedSet("frames", cycle.samples, seed, models, work, jobs) as frames:
        draw = streaming(frames, detector_examples)
        cycle.run(network, detector_loss, draw, seed, work / "detector")
    return network


def train_pose_network(recipe: Recipe, models: Path, work: Path, jobs: int) -> PoseNetwork:
    torch.manual_seed(recipe.seed)
    network = PoseNetwork(recipe.attention)
    for seed, cycle in enumerate(recipe.pose, SEEDS_PER_RUN * recipe.seed):
        with RenderedSet("patches", cycle.samples, seed, models, work, jobs) as patches:
            draw = streaming(patches, pose_examples)
            cycle.run(network, pose_loss, draw, seed, work / f"pose-{recipe.attention}")
    return network


def train_blob_network(recipe: Recipe, models: Path, work: Path, jobs: int) -> PoseNetwork:
    """Goes on from the folder's pose network, in a cycle that is small enough for a CPU."""
    network = load_pose_network(models / model_folder.POSE_NETWORK)
    cycle, seed = recipe.blobs, SEEDS_PER_RUN * recipe.seed + len(recipe.pose)
    rehearsed = math.ceil(cycle.samples * REHEARSED_PER_SAMPLE)
    with RenderedSet("patches", rehearsed, seed, models, work, jobs) as patches:
        old = drawing(_mostly_distant(patches.finished()), pose_examples)
    with RenderedSet("smooth-patches", cycle.samples, seed, models, work, jobs) as patches:
        new = drawing(_mostly_distant(patches.finished()), partial(pose_examples, deep_cuts=True))
    draw = rehearsing(network, new, old)
    cycle.run(network, rehearsal_loss, draw, seed, work / f"blobs-{recipe.attention}")
    return network


def _mostly_distant(patches: np.ndarray) -> np.ndarray:
    """A near head seldom leaves the pose network unsure."""
    return patches[(patches["range_m"] > DISTANT_M) | (np.arange(len(patches)) % NEAR_ONE_IN == 0)]


def _provide_anatomy(work: Path, seed: int, keep_shipped: bool) -> None:
    if (work / ANATOMY).exists():
        return
    unfinished = work / f"partial-{ANATOMY}"
    if keep_shipped:
        shutil.copy(model_folder.SHIPPED / ANATOMY, unfinished)
    else:
        from headpose_ros.training.bake_anatomy import bake_anatomy  # Anny is slow to import

        bake_anatomy(unfinished, seed)
    unfinished.rename(work / ANATOMY)
