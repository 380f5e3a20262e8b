"""Runs every compiled kernel once, so that no real frame waits for a compiler."""

import numpy as np

from headpose_ros.geometry.camera import Camera
from headpose_ros.geometry.color_image import ColorImage
from headpose_ros.geometry.pose import STILL_CAMERA
from headpose_ros.geometry.virtual_camera import IMAGE_UP, DepthImage
from headpose_ros.tracking.angles import FACING
from headpose_ros.tracking.colour.face_crop import window_round
from headpose_ros.tracking.colour.face_mesh import FaceMesh, fit_face
from headpose_ros.tracking.colour.face_template import FaceTemplate
from headpose_ros.tracking.colour.placed_image import FreezeWatch, PlacedImage
from headpose_ros.tracking.depth import icp, network_source, regression
from headpose_ros.tracking.depth.detector import Detector
from headpose_ros.tracking.depth.regression import PoseRegressor
from headpose_ros.tracking.filtering.estimate import (
    UNINFORMATIVE,
    Estimate,
    about_point,
    rotated,
    step_between,
    step_rotation,
)
from headpose_ros.tracking.filtering.fusion import fuse
from headpose_ros.tracking.filtering.gating import gate, mahalanobis_squared
from headpose_ros.tracking.filtering.measurement import Measurement
from headpose_ros.tracking.observation import Observation
from headpose_ros.tracking.shape.person import Person
from headpose_ros.tracking.shape.surface import ShapeBasis
from headpose_ros.tracking.tracks.track import Track


def warm_up(
    detector: Detector, regressor: PoseRegressor, basis: ShapeBasis, mesh: FaceMesh | None
) -> None:
    """On a wall that is passed off as a head, so that it does not matter what the networks say."""
    camera = Camera(fx=64, fy=64, cx=31.5, cy=23.5, width=64, height=48)
    for wall in (np.full((48, 64), 1000, np.uint16), np.ones((48, 64), np.float32)):
        depth = DepthImage.wrap(wall, 1 / wall[0, 0], camera.lens)
        detector.propose(depth, camera, IMAGE_UP)
    pose = Estimate(np.array([0.0, 0.0, 1.08]), FACING.copy(), UNINFORMATIVE / 1e4)
    track = Track(pose, 0.0, Person(basis))
    for time_s in (0.0, 0.1):
        seen = Observation(time_s, depth, camera, IMAGE_UP, STILL_CAMERA)
        crop = seen.crop_at(pose.centre)
        _, summary, votes = regressor.read(crop)
        regression.mixture(summary, summary, 0.0)
        network_source.decode(summary, votes, crop.rotation, 1.0, basis.model.keypoints_m, 1.0)
        measurements = [track.person.without_offset(Measurement("wall", pose))] * 2
        track.correct(seen, track.predict(seen), fuse(gate(measurements)))
        track.add_evidence(0.0, seen)
        track.person.learn(icp.align(basis.generic, crop, pose, pose, 0.01), measurements, time_s)
        track.person.bias(track.head().rotation)
    mahalanobis_squared(pose, pose)
    step_rotation(pose.rotation)
    step_between(pose, pose)
    if mesh:
        about_point(pose, pose.centre)
        rotated(pose, pose.rotation)
        points_m = basis.model.keypoints_m
        window = window_round(points_m + pose.centre, IMAGE_UP)
        for shape in ((48, 64), (48, 64, 3)):
            image = PlacedImage(
                ColorImage(np.zeros(shape, np.uint8)), wall, camera, 0.0, FreezeWatch()
            )
            face = mesh.read(image.pixels, camera.lens, window)
        fit_face(face.points, face.points)
        FaceTemplate(image, pose, points_m).step_in(image, np.zeros(6), np.zeros(6))
