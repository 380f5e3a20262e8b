"""Runs every stage once, so that no real frame waits for a compiler."""

import numpy as np

from headpose_ros.geometry.camera import Camera
from headpose_ros.geometry.pose import STILL_CAMERA
from headpose_ros.geometry.virtual_camera import IMAGE_UP, DepthImage
from headpose_ros.tracking.angles import FACING
from headpose_ros.tracking.depth import pnp
from headpose_ros.tracking.depth.crop import crop_head
from headpose_ros.tracking.depth.detector import Detector
from headpose_ros.tracking.depth.regression import GRID_CELLS
from headpose_ros.tracking.filtering.estimate import Estimate
from headpose_ros.tracking.fusion import fuse
from headpose_ros.tracking.shape.head_model import KEYPOINT_COUNT
from headpose_ros.tracking.shape.surface import ShapeBasis
from headpose_ros.tracking.sighting import Sighter, Sighting
from headpose_ros.tracking.tracks.track import Track


def warm_up(detector: Detector, sighter: Sighter, basis: ShapeBasis) -> None:
    """On a wall that is passed off as a head, so that it does not matter what the networks say."""
    camera = Camera(fx=64, fy=64, cx=31.5, cy=23.5, width=64, height=48)
    centre, up = np.array([0.0, 0.0, 1.08]), IMAGE_UP
    for wall in (np.full((48, 64), 1000, np.uint16), np.ones((48, 64), np.float32)):
        image = DepthImage.wrap(wall, 1 / wall[0, 0], camera.lens)
        detector.propose(image, camera, up)
    sighter.look(image, centre, up, "fusion", -np.inf, acquiring=True)

    pose = Estimate(centre, FACING.copy(), 1e-5 * np.eye(6))
    votes = pnp.gather_votes(np.zeros((3, KEYPOINT_COUNT, GRID_CELLS, GRID_CELLS), np.float32))
    pnp.refine(pose, pnp.consensus(votes), basis.model.keypoints_m, 1.0, 1.0)

    sighting = Sighting(crop_head(image, centre, up), 0.0, pose)
    track = Track(basis)
    track.start(sighting, 0.0, STILL_CAMERA, "fusion")
    track.follow(sighting, track.predict(0.1, STILL_CAMERA), 0.1, STILL_CAMERA, "fusion")
    track.shape.learn(fuse(sighting, track.shape, pose, depth_alone=False), pose, 1.0)
