"""Where YuNet's five landmarks lie on one person's head, learned while depth gives the pose."""

import numpy as np

from headpose_ros.tracking.filtering.estimate import Estimate

# Each memory: how much of it a new view leaves, and how many views its starting points are worth.
LASTING, RECENT = (0.998, 0.3), (0.75, 0.1)


class PersonalLandmarks:
    """Each view gives a ray through each landmark, and the point nearest to them all is taken.

    The lasting memory triangulates as the head turns. YuNet's points also slide over the face as
    it turns, so a short memory then moves them onto the latest rays: the hand-over has no jump.
    """

    def __init__(self, generic_m: np.ndarray) -> None:
        self.points_m = self._generic_m = generic_m  # (5, 3) from the head's centre
        self.views = 0
        self._normals = np.zeros((2, len(generic_m), 3, 3))
        self._pulls = np.zeros((2, len(generic_m), 3))

    def learn(self, slopes: np.ndarray, pose: Estimate) -> None:
        rays = np.column_stack([slopes, np.ones(len(slopes))]) @ pose.rotation
        rays /= np.linalg.norm(rays, axis=1, keepdims=True)
        across = np.eye(3) - rays[:, :, None] * rays[:, None]
        camera = -pose.centre @ pose.rotation
        points = self._generic_m
        for memory, (kept, start_views) in enumerate((LASTING, RECENT)):
            self._normals[memory] = kept * self._normals[memory] + across
            self._pulls[memory] = kept * self._pulls[memory] + across @ camera
            normal = self._normals[memory] + start_views * np.eye(3)
            pull = self._pulls[memory] + start_views * points
            points = np.linalg.solve(normal, pull[..., None])[..., 0]
        self.points_m = points
        self.views += 1
