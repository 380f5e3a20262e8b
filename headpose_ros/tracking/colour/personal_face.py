"""What is learned of one person's face in the image, while depth gives their pose."""

import math

import numpy as np

from headpose_ros.tracking import tuning
from headpose_ros.tracking.colour.face_template import FaceTemplate
from headpose_ros.tracking.colour.personal_landmarks import PersonalLandmarks


class PersonalFace:
    def __init__(self, generic_landmarks_m: np.ndarray) -> None:
        self.landmarks = PersonalLandmarks(generic_landmarks_m)
        self.size, self.views = 1.0, 0  # over the generic face's, and how often that was measured
        self.template: FaceTemplate | None = None  # how it looked in the last keyframe
        self.was_lost = False  # by its template, and not read by the mesh since
        self.looked_s = -math.inf  # when the image was last looked at

    def learn_size(self, size: float) -> None:
        self.views += 1
        self.size += (size - self.size) / min(self.views, tuning.REMEMBERED_VIEWS)
