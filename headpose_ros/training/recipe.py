"""What `headpose train` does. The defaults are those of the shipped models."""

import shutil
from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from functools import partial
from pathlib import Path

import torch

from headpose_ros.simulation.anatomy import ANATOMY, load_anatomy
from headpose_ros.tracking import model_folder
from headpose_ros.training.bake_head_model import bake_head_model
from headpose_ros.training.detector_network import DetectorNetwork, detector_loss
from headpose_ros.training.examples import detector_example, pose_example, rarity
from headpose_ros.training.export import export
from headpose_ros.training.fit import drawing, favouring, fit, mixing, validate
from headpose_ros.training.pose_network import PoseNetwork, pose_loss
from headpose_ros.training.rendered_set import MINING_DETECTOR, RenderedSet

VALIDATION_PATCHES = 3000
FIRST_ROUND = 11 / 19  # of the pose network's steps

Renderer = Callable[[dict[str, int]], RenderedSet]


@dataclass(frozen=True)
class Recipe:
    seed: int = 0
    attention: str = "se"
    patches: int = 98_000
    stereo_patches: int = 40_000
    false_leads: int = 14_000
    pose_steps: int = 19_000
    frames: int = 40_000
    detector_steps: int = 10_000  # in each cycle
    heads: int = 400  # from which the head model is distilled

    def scaled(self, effort: float) -> "Recipe":
        """With that many times the samples and steps."""
        sizes = (
            "patches",
            "stereo_patches",
            "false_leads",
            "pose_steps",
            "frames",
            "detector_steps",
        )
        scaled: dict = {name: max(round(getattr(self, name) * effort), 2) for name in sizes}
        return replace(self, heads=min(max(round(self.heads * effort), 30), self.heads), **scaled)


def train(recipe: Recipe, folder: Path, jobs: int = 1, keep_anatomy: bool = False) -> dict:
    """Writes a model folder, and returns the pose network's errors on patches it never saw.

    Samples and checkpoints go to `work` inside it. Run again, it goes on from them.
    """
    work = folder / "work" / f"seed-{recipe.seed}"
    work.mkdir(parents=True, exist_ok=True)
    _provide_anatomy(work, recipe.seed, keep_anatomy)
    shutil.copy(work / ANATOMY, folder)
    bake_head_model(load_anatomy(work), folder / model_folder.HEAD_MODEL, recipe.seed, recipe.heads)

    def rendered(counts: dict[str, int]) -> RenderedSet:
        return RenderedSet(counts, recipe.seed, work, work, jobs)

    export(_train_detector(recipe, rendered, work), folder / model_folder.DETECTOR)
    network = _train_pose_network(recipe, rendered, work)
    export(network, folder / model_folder.POSE_NETWORK)
    model_folder.write_manifest(folder, recipe=asdict(recipe))

    count = min(VALIDATION_PATCHES, recipe.patches)
    unseen = RenderedSet({"patches": count}, recipe.seed + 1, work, work, jobs)
    return validate(network, pose_loss, drawing(unseen, pose_example), min(4096, 2 * count))


def _train_detector(recipe: Recipe, rendered: Renderer, work: Path) -> DetectorNetwork:
    """In two cycles. The mistakes after the first are what the pose network learns to refuse."""
    torch.manual_seed(recipe.seed)
    network, steps = DetectorNetwork(), recipe.detector_steps
    draw = drawing(rendered({"frames": recipe.frames}), detector_example)
    for cycle, rate in enumerate((0.004, 0.003)):
        checkpoint = work / f"detector-{recipe.frames}-{steps}-{cycle}.pt"
        fit(network, detector_loss, draw, steps, 32, recipe.seed + cycle, checkpoint, rate)
        if cycle == 0:
            export(network, work / MINING_DETECTOR)
    return network


def _train_pose_network(recipe: Recipe, rendered: Renderer, work: Path) -> PoseNetwork:
    """First on all patches alike; then on more stereo, more far-turned faces, and false leads."""
    torch.manual_seed(recipe.seed)
    network, steps = PoseNetwork(recipe.attention), recipe.pose_steps
    checkpoint = work / f"pose-{recipe.attention}-{recipe.patches}-{steps}.pt"
    general, stereo = {"patches": recipe.patches}, {"stereo-patches": recipe.stereo_patches}
    draw, until = drawing(rendered(general | stereo), pose_example), round(FIRST_ROUND * steps)
    fit(network, pose_loss, draw, steps, 128, recipe.seed, checkpoint, until=until)
    draw = mixing(
        (0.52, favouring(rendered(general), pose_example, rarity)),
        (0.31, favouring(rendered(stereo), pose_example, rarity)),
        (0.17, drawing(rendered({"false-leads": recipe.false_leads}), pose_example)),
    )
    fit(network, partial(pose_loss, presence_weight=4.0), draw, steps, 128, recipe.seed, checkpoint)
    return network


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
