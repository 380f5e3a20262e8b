"""Hard negatives for the pose network: patches of what the detector takes for a head."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from numpy.random import Generator

from headpose_ros.geometry.virtual_camera import IMAGE_UP, DepthImage
from headpose_ros.simulation.anatomy import Anatomy
from headpose_ros.simulation.random_sensor import random_capture
from headpose_ros.simulation.scenes import random_scene
from headpose_ros.tracking.depth.detector import Detector
from headpose_ros.tracking.shape.head_model import centre_of
from headpose_ros.training.samples import HEADLESS, casts, cut_patch

LEAST_SCORE = 0.05
CLEAR_OF_HEADS_M = 0.3


def false_leads(detector_path: Path, anatomy: Anatomy, rng: Generator) -> Iterator[tuple]:
    """Records of type `PATCH`. The view is as narrow as still holds a few of them."""
    detector = Detector(detector_path, LEAST_SCORE)
    for people in casts(anatomy, rng):
        range_m = float(np.exp(rng.uniform(np.log(0.35), np.log(3.2))))
        cast = people[: int(range_m > 1 and rng.random() < 0.3)]
        scene = random_scene(anatomy, cast, range_m, 0.3, rng)
        half_view = 0.3 + 0.15 / range_m
        depth, camera = random_capture(scene.mesh, (half_view, half_view), 150 / half_view, rng)
        image = DepthImage.wrap(depth, 0.001, camera.lens)
        heads = [centre_of(*head) for head in scene.heads]
        # A good detector, or an untrained one, proposes little, and must not stall the search.
        leads = [lead.centre for lead in detector.propose(image, camera, IMAGE_UP)[:3]]
        for lead in leads or [np.array([0, 0, range_m])] * (rng.random() < 0.25):
            lead_m = float(np.linalg.norm(lead))
            if lead_m > 0.2 and all(
                np.linalg.norm(lead - h) > CLEAR_OF_HEADS_M * max(lead_m / 2, 1) for h in heads
            ):
                yield *cut_patch(image, lead, IMAGE_UP)[:2], *HEADLESS
