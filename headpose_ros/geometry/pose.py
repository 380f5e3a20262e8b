"""A rigid transform, with its inverse and its composition."""

from typing import NamedTuple

import numpy as np


class Pose(NamedTuple):
    """A frame in its parent: a point maps to `rotation @ point + position`."""

    position: np.ndarray  # (3,), metres
    rotation: np.ndarray  # (3, 3)

    def placed_by(self, parent: "Pose | None") -> "Pose":
        """This pose in the frame in which its parent has that one. None leaves it as it is."""
        if parent is None:
            return self
        origin, axes = parent
        return Pose(axes @ self.position + origin, axes @ self.rotation)

    def inverse(self) -> "Pose":
        """The parent's pose in this frame."""
        return Pose(-self.position @ self.rotation, self.rotation.T.copy())


STILL_CAMERA = Pose(np.zeros(3), np.eye(3))  # its optical frame is the fixed one
