"""YuNet as a measurement source: it confirms a head that depth doubts, by finding its face.

It sees profiles and covered faces that the mesh does not, in a third of the time, but it tells
hardly more of the pose than that the face is towards the camera.
"""

import math

import numpy as np

from headpose_ros.geometry.pose import Pose
from headpose_ros.geometry.virtual_camera import look_at
from headpose_ros.tracking import tuning
from headpose_ros.tracking.angles import FACING
from headpose_ros.tracking.colour.face_crop import FaceWindow, crop_face
from headpose_ros.tracking.colour.face_depth import face_depth
from headpose_ros.tracking.colour.yunet import LEAST_SCORE, YuNet
from headpose_ros.tracking.depth.crop import WINDOW_M
from headpose_ros.tracking.filtering.estimate import UNINFORMATIVE, Estimate
from headpose_ros.tracking.filtering.measurement import Measurement
from headpose_ros.tracking.observation import Observation
from headpose_ros.tracking.shape.head_model import CENTRE_M
from headpose_ros.tracking.shape.person import Person
from headpose_ros.tracking.source import Prior, Source

NAME = "face check"
SIDE_PX = 64
CLEAR_SCORE = 0.8
EYES_TO_MOUTH_M = (0.035, 0.095)  # of any face, also a child's that looks down


class FaceCheckSource(Source):
    def __init__(self, yunet: YuNet) -> None:
        self._yunet = yunet

    def measure(self, seen: Observation, prior: Prior, person: Person) -> Measurement | None:
        enough = tuning.CLUTTER_LOGIT + tuning.CONFIRM_SCORE if prior.is_new else tuning.KEEP_LOGIT
        image, centre = seen.image, (prior.measured or prior.predicted).centre
        if prior.evidence > enough or not (image and image.is_usable) or image.is_frozen:
            return None
        aim, axes = Pose(centre, look_at(centre, seen.up)).placed_by(image.pose.inverse())
        range_m = math.hypot(*aim.tolist())
        window = FaceWindow(look_at(aim, -axes[:, 1]), WINDOW_M / range_m)
        rgb = np.empty((SIDE_PX, SIDE_PX, 3), np.float32)
        crop_face(image.pixels, image.camera.lens, window, rgb)
        if not (faces := self._yunet.faces(255 * rgb[..., ::-1])):
            return None

        points_m = (faces[0].pixels / SIDE_PX - 0.5) * WINDOW_M
        size_m = math.dist(points_m[:2].mean(0), points_m[3:].mean(0))
        middle_m = points_m.mean(0)
        face = image.pose.position + image.pose.rotation @ window.rotation @ (*middle_m, range_m)
        surface = face_depth(seen.depth, face, seen.up)
        behind_m = math.hypot(*centre.tolist()) - surface.range_m
        is_on_the_head = max(math.hypot(*middle_m), abs(behind_m)) < tuning.ONE_HEAD_M
        is_head_sized = EYES_TO_MOUTH_M[0] < size_m < EYES_TO_MOUTH_M[1]
        if not (surface.is_there and is_on_the_head and is_head_sized) or surface.is_flat:
            return None
        centre = face * (surface.range_m - CENTRE_M[0]) / math.hypot(*face)
        estimate = Estimate(centre, look_at(centre, seen.up) @ FACING, UNINFORMATIVE / 2)
        clearness = min((faces[0].score - LEAST_SCORE) / (CLEAR_SCORE - LEAST_SCORE), 1.0)
        return Measurement(NAME, estimate, clearness * tuning.MOST_FACE_LOGIT, from_image=True)
