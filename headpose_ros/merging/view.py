"""What one camera last said of one head, and what that is still worth a moment later."""

from dataclasses import replace

import cv2
import numpy as np

from headpose_ros.tracking.head import Head
from headpose_ros.tracking.shape.head_model import centre_of

STALE_S = 0.5  # an older view is not used
# How briskly a head may change its motion while no camera reports on it.
_ACCELERATION_M_S2, _ACCELERATION_RAD_S2 = 2.0, 3.0
_FASTEST_M_S = 3.0  # a longer step between two frames is a jump of the estimate
_POSITION, _ROTATION = np.diag([1.0, 1, 1, 0, 0, 0]), np.diag([0.0, 0, 0, 1, 1, 1])


class View:
    """`head` is in the fixed frame, and has its own tracker's id."""

    def __init__(self, head: Head, stamp: float, before: "View | None" = None) -> None:
        self.head, self.stamp = head, stamp
        # Unlike the sellion, the centre is in place also when a back is taken for a face.
        self.centre = centre_of(head.position, head.rotation)
        self.velocity, self._turn_rad_s, self._has_moved = np.zeros(3), 0.0, False
        if before is not None and 0 < (step_s := stamp - before.stamp) <= STALE_S:
            velocity = (self.centre - before.centre) / step_s
            if velocity @ velocity < _FASTEST_M_S**2:
                self.velocity = (before.velocity + velocity) / 2 if before._has_moved else velocity
                self._has_moved = True
            turn = rotation_vector(head.rotation @ before.head.rotation.T)
            self._turn_rad_s = float(turn @ turn) ** 0.5 / step_s

    def centre_at(self, stamp: float) -> np.ndarray:
        return self.centre + self.velocity * max(min(stamp - self.stamp, STALE_S), -STALE_S)

    def head_at(self, stamp: float) -> Head:
        """Carried on at its velocity, and less sure by as much as it may have moved or turned."""
        head, age_s = self.head, stamp - self.stamp
        if age_s <= 0:
            return head
        moved_m = _ACCELERATION_M_S2 * age_s**2 / 2
        turned_rad = self._turn_rad_s * age_s + _ACCELERATION_RAD_S2 * age_s**2 / 2
        covariance = head.covariance + moved_m**2 * _POSITION + turned_rad**2 * _ROTATION
        return replace(head, position=head.position + self.velocity * age_s, covariance=covariance)


def rotation_vector(rotation: np.ndarray) -> np.ndarray:
    """By OpenCV, since SciPy takes many times as long."""
    return cv2.Rodrigues(rotation)[0].ravel()
