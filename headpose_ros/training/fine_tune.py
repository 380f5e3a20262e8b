"""Trains the pose network further, on labelled frames of one camera mixed with rendered ones."""

import shutil
from collections.abc import Iterable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from numpy.random import Generator

from headpose_ros.geometry.virtual_camera import DepthImage
from headpose_ros.recordings.frame import Frame
from headpose_ros.settings import Settings
from headpose_ros.tracking import model_folder
from headpose_ros.tracking.shape.head_model import HeadModel, centre_of
from headpose_ros.tracking.up import up_in_view
from headpose_ros.training.draws import drawing, halves, streaming
from headpose_ros.training.export import export, load_pose_network
from headpose_ros.training.fit import fit
from headpose_ros.training.pose_examples import pose_examples
from headpose_ros.training.pose_network import pose_loss
from headpose_ros.training.rendered_set import RenderedSet
from headpose_ros.training.samples import HEADLESS, PATCH, cut_patch

STEPS = 600
BATCH_SIZE = 64
RATE = 0.0005
TUNED_LAYERS = 2  # the first, which see the sensor's faults; later ones would learn these few faces
RENDERED_PER_STEP = 6  # they keep up what the recordings lack: profiles, hands, hats
HEADLESS_SHARE = 0.25  # or the network would learn that this camera's noise means a head
CLEAR_OF_HEAD_M = 0.3


def fine_tune(
    frames: Iterable[Frame], settings: Settings, output: Path, steps: int, seed: int, jobs: int = 1
) -> None:
    """Write a new model folder, starting from that of `settings`.

    Each frame's `truth` holds the label of its only head.
    """
    start = model_folder.open_model_folder(settings.model_folder)
    landmarks = HeadModel.load(start / model_folder.HEAD_MODEL).landmarks_m
    names = (model_folder.POSE_NETWORK, model_folder.BLOB_NETWORK)
    networks = {name: load_pose_network(start / name) for name in names if (start / name).exists()}
    with TemporaryDirectory() as work:
        stored = Path(work, "own")  # on disk, since each hour of recordings gives 6 GB
        with stored.open("wb") as file:
            for patch in labelled_patches(frames, settings, landmarks, np.random.default_rng(seed)):
                file.write(np.array(patch, PATCH).tobytes())
        own, count = np.memmap(stored, PATCH, "r+"), RENDERED_PER_STEP * steps
        with RenderedSet(
            "patches", count, seed, model_folder.SHIPPED, Path(work), jobs
        ) as rendered:
            draw = halves(drawing(own, pose_examples), streaming(rendered, pose_examples))
            for network in networks.values():
                network.requires_grad_(False).fine[:TUNED_LAYERS].requires_grad_(True)
                fit(network, pose_loss, draw, steps, BATCH_SIZE, seed, rate=RATE)

    output.mkdir()
    for name in (model_folder.DETECTOR, model_folder.HEAD_MODEL):
        shutil.copyfile(start / name, output / name)
    for name, network in networks.items():
        export(network, output / name)
    labelled = int(own["present"].sum())
    model_folder.write_manifest(
        output, fine_tuned={"frames": labelled, "steps": steps, "seed": seed}
    )


def labelled_patches(
    frames: Iterable[Frame], settings: Settings, landmarks: np.ndarray, rng: Generator
) -> Iterator[tuple]:
    """Records of type `PATCH`: each frame's head and, now and then, some other part of it."""
    for frame in frames:
        lens = frame.camera.mirrored_if(settings.mirrored).lens
        image = DepthImage.wrap(frame.depth, settings.depth_unit_m(frame.depth), lens)
        up = up_in_view(settings, frame.camera_pose)
        for position, rotation in frame.truth or ():
            centre = centre_of(position, rotation)
            depth_mm, range_m, axes = cut_patch(image, centre, up)
            yield depth_mm, range_m, True, (0, 0, range_m), axes.T @ rotation, landmarks

            elsewhere = _somewhere_else(image, frame, centre, rng)
            if elsewhere is not None and rng.random() < HEADLESS_SHARE:
                depth_mm, range_m, _ = cut_patch(image, elsewhere, up)
                yield depth_mm, range_m, *HEADLESS


def _somewhere_else(
    image: DepthImage, frame: Frame, centre: np.ndarray, rng: Generator
) -> np.ndarray | None:
    """Where a head's centre would be if a random pixel, clear of the real head, were a face."""
    row, column = rng.integers(image.pixels.shape)
    depth_m = float(image.pixels[row, column]) * image.unit_m
    if not 0.25 < depth_m < 3.5:
        return None
    point = np.linalg.solve(frame.camera.matrix, (column, row, 1)) * (depth_m + 0.07)
    return point if np.linalg.norm(point - centre) > CLEAR_OF_HEAD_M else None
