"""The pose in which a person spends most of a recording, found in bounded memory."""

import math
from collections.abc import Iterable

import numpy as np

from headpose_ros.cockpit.centre import Centre
from headpose_ros.geometry.pose import Pose

_MOST_KEPT = 1000
_LEAST_SHARE = 0.25  # of the time; a head that only sweeps to and fro spends less at each end
_ALIKE_RAD, _ALIKE_M = math.radians(8), 0.2


def usual_pose(poses: Iterable[Pose], up_is_known: bool) -> Centre | None:
    """The mean of the densest cluster. Unlike the mean of all, no glance aside moves it.

    None without poses. Raises ValueError if none of them is usual.
    """
    kept, stride = list[Pose](), 1
    for number, pose in enumerate(poses):
        if number % stride == 0:
            kept.append(pose)
        if len(kept) > _MOST_KEPT:
            kept, stride = kept[::2], 2 * stride
    if not kept:
        return None
    positions = np.array([pose.position for pose in kept])
    rotations = np.array([pose.rotation.ravel() for pose in kept])

    def alike(pose: Pose) -> np.ndarray:
        is_near = np.linalg.norm(positions - pose.position, axis=1) < _ALIKE_M
        cosines = (rotations @ pose.rotation.ravel() - 1) / 2
        return np.flatnonzero(is_near & (cosines > math.cos(_ALIKE_RAD)))

    def mean_round(pose: Pose) -> Centre:
        return Centre.mean_of([kept[index] for index in alike(pose)], up_is_known)

    # A second step moves the window from a member at the cluster's edge to its middle.
    usual = mean_round(mean_round(max(kept, key=lambda pose: len(alike(pose)))).pose)
    if (share := len(alike(usual.pose)) / len(kept)) < _LEAST_SHARE:
        raise ValueError(
            f"there is no usual pose to centre on: the head holds none for over {share:.0%} of the "
            "time; give the setting centre instead"
        )
    return usual
