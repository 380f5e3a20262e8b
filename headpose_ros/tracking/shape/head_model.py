"""The generic head: its surface, the ways in which people differ from it, and its keypoints."""

from dataclasses import dataclass
from itertools import product
from pathlib import Path
from zipfile import BadZipFile

import numpy as np

# In the head frame. The pipeline turns the head about its centre, where errors of rotation and of
# position are nearly independent, and moves to the sellion only to report.
CENTRE_M = np.array([-0.08, 0.0, -0.02])
NECK_PIVOT_M = np.array([-0.095, 0.0, -0.075])
HALF_SIZE_M = np.array([0.10, 0.08, 0.115])

# The nine control points, from the centre: itself and the corners of the head's box.
CONTROL_POINTS_M = np.array([(0, 0, 0), *product((-1, 1), repeat=3)]) * HALF_SIZE_M
LANDMARK_NAMES = ("right eye", "left eye", "nose tip", "right mouth corner", "left mouth corner")
KEYPOINT_COUNT = len(LANDMARK_NAMES) + len(CONTROL_POINTS_M)


def centre_of(position: np.ndarray, rotation: np.ndarray) -> np.ndarray:
    """Of a head with this pose."""
    return position + rotation @ CENTRE_M


def neck_of(position: np.ndarray, rotation: np.ndarray) -> np.ndarray:
    """The pivot of a head with this pose."""
    return position + rotation @ NECK_PIVOT_M


@dataclass(frozen=True)
class HeadModel:
    """A surface given by its distance from the head's centre along N fixed directions."""

    directions: np.ndarray  # (N, 3) unit vectors, densest on the face
    triangles: np.ndarray  # (M, 3), anticlockwise from outside
    radii_m: np.ndarray  # (N,) the mean head, with the mean hair
    modes_m: np.ndarray  # (N, K) principal components of the radii, one standard deviation each
    spread_m: np.ndarray  # (N,) what the modes leave unexplained: hair, above all
    mobility_m: np.ndarray  # (N,) how far expressions move each point
    landmarks_m: np.ndarray  # (5, 3) from the centre

    @classmethod
    def load(cls, path: Path) -> "HeadModel":
        try:
            with path.open("rb") as file:
                return cls(**np.load(file))
        except (BadZipFile, EOFError, TypeError, ValueError) as error:
            raise ValueError(f"{path} is not a usable head model: {error}") from error

    @property
    def keypoints_m(self) -> np.ndarray:
        """The landmarks and then the control points, from the centre."""
        return np.vstack([self.landmarks_m, CONTROL_POINTS_M])
