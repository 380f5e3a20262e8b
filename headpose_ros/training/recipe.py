"""What `headpose train` does. The defaults are those of the shipped models."""

import shutil
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import torch

from headpose_ros.simulation.anatomy import ANATOMY, load_anatomy
from headpose_ros.tracking import model_folder
from headpose_ros.training.bake_head_model import bake_head_model
from headpose_ros.training.detector_network import DetectorNetwork, detector_loss
from headpose_ros.training.examples import detector_example, pose_example
from headpose_ros.training.export import export
from headpose_ros.training.fit import drawing, fit, validate
from headpose_ros.training.pose_network import PoseNetwork, pose_loss
from headpose_ros.training.rendered_set import RenderedSet

VALIDATION_PATCHES = 3000


@dataclass(frozen=True)
class Recipe:
    seed: int = 0
    attention: str = "se"
    patches: int = 98_000
    stereo_patches: int = 40_000
    pose_steps: int = 19_000
    frames: int = 40_000
    detector_steps: int = 10_000
    heads: int = 400  # from which the head model is distilled

    def scaled(self, effort: float) -> "Recipe":
        """With that many times the samples and steps."""
        sizes = ("patches", "stereo_patches", "pose_steps", "frames", "detector_steps")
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

    frames = RenderedSet({"frames": recipe.frames}, recipe.seed, work, work, jobs)
    torch.manual_seed(recipe.seed)
    detector, draw = DetectorNetwork(), drawing(frames, detector_example)
    checkpoint = work / f"detector-{recipe.frames}-{recipe.detector_steps}.pt"
    fit(detector, detector_loss, draw, recipe.detector_steps, 32, recipe.seed, checkpoint)
    export(detector, folder / model_folder.DETECTOR)

    counts = {"patches": recipe.patches, "stereo-patches": recipe.stereo_patches}
    patches = RenderedSet(counts, recipe.seed, work, work, jobs)
    torch.manual_seed(recipe.seed)
    network, draw = PoseNetwork(recipe.attention), drawing(patches, pose_example)
    checkpoint = work / f"pose-{recipe.attention}-{recipe.patches}-{recipe.pose_steps}.pt"
    fit(network, pose_loss, draw, recipe.pose_steps, 128, recipe.seed, checkpoint)
    export(network, folder / model_folder.POSE_NETWORK)
    model_folder.write_manifest(folder, recipe=asdict(recipe))

    count = min(VALIDATION_PATCHES, recipe.patches)
    unseen = RenderedSet({"patches": count}, recipe.seed + 1, work, work, jobs)
    return validate(network, pose_loss, drawing(unseen, pose_example), min(4096, 2 * count))


def _provide_anatomy(work: Path, seed: int, keep_shipped: bool) -> None:
    if (work / ANATOMY).exists():
        return
    partial = work / f"partial-{ANATOMY}"
    if keep_shipped:
        shutil.copy(model_folder.SHIPPED / ANATOMY, partial)
    else:
        from headpose_ros.training.bake_anatomy import bake_anatomy  # Anny is slow to import

        bake_anatomy(partial, seed)
    partial.rename(work / ANATOMY)
