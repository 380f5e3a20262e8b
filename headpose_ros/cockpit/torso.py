"""The body's heading, from the outline of its shoulders as seen from above."""

import math
from typing import NamedTuple

import numpy as np

from headpose_ros.cockpit.torso_points import BELOW_NECK_M, level_axes, torso_points
from headpose_ros.geometry.camera import Camera
from headpose_ros.geometry.pose import Pose
from headpose_ros.geometry.projection import are_in_image, project
from headpose_ros.geometry.virtual_camera import DepthImage
from headpose_ros.settings import Settings
from headpose_ros.tracking.head import Head
from headpose_ros.tracking.shape.head_model import neck_of
from headpose_ros.tracking.up import up_in_view

MOST_ASIDE_RAD = math.radians(55)  # turned further, the body hides its far shoulder
FARTHEST_CHEST_M = 0.135  # before the neck; what is further is an arm, seen from the side
CELL_M, CELL_ROWS, CELLS_A_SIDE = 0.03, 7, 6
LEAST_PAIRS, CORRECTIONS = 12, 3
NARROWEST_M, MOST_LOPSIDED_M = 0.28, 0.04
THICKNESS_M = 0.22  # the far side is never seen
EDGE_MARGIN_M = 0.04


class Torso(NamedTuple):
    """An upright box round the shoulders and the chest."""

    pose: Pose  # of its centre, in the optical frame: x is the heading, y to the left, z up
    size_m: np.ndarray  # (3,)


def find_torso(
    depth: np.ndarray,
    camera: Camera,
    head: Head,
    settings: Settings,
    camera_pose: Pose | None = None,
) -> Torso | None:
    """The torso under a head that the tracker found in this depth, if both shoulders show."""
    neck, camera = neck_of(*head.pose), camera.mirrored_if(settings.mirrored)
    axes = level_axes(neck, up_in_view(settings, camera_pose))
    image = DepthImage.wrap(depth, settings.depth_unit_m(depth), camera.lens)
    points = torso_points(image, neck, axes)
    if len(points) < 2 * LEAST_PAIRS:
        return None
    # Seen from above, the outline's extreme points span its long side.
    forth, left, _ = points[points[:, 1].argmax()] - points[points[:, 1].argmin()]
    heading = math.atan2(-forth, left)
    for _ in range(CORRECTIONS):
        if (skew := _skew(points @ _about_up(heading))) is None:
            return None
        heading += skew
    points = points @ _about_up(heading)
    if abs(heading) > MOST_ASIDE_RAD or np.median(points[:, 0]) > FARTHEST_CHEST_M:
        return None

    axes = axes @ _about_up(heading)
    centre, size_m = _box(points)
    centre = neck + axes @ centre
    shoulders = centre + np.outer([-1, 1], axes[:, 1]) * (size_m[1] / 2 + EDGE_MARGIN_M)
    if size_m[1] < NARROWEST_M or not are_in_image(camera, project(camera, shoulders)):
        return None
    # The outline does not tell the chest from the back, but a neck turns a quarter at most.
    if head.rotation[:, 0] @ axes[:, 0] < 0:
        axes = axes * (-1, -1, 1)
    return Torso(Pose(centre, axes), size_m)


def _skew(points: np.ndarray) -> float | None:
    """How far the shoulder line lies off y, as it does when an arm or a seat displaces an end.

    A body is symmetric, so each place on it pairs with one across the neck. Most pairs are true.
    """
    rows = ((-points[:, 2] - BELOW_NECK_M[0]) / CELL_M).astype(int)
    columns = np.floor(points[:, 1] / CELL_M).astype(int) + CELLS_A_SIDE
    kept = (columns >= 0) & (columns < 2 * CELLS_A_SIDE)
    cells = (rows * 2 * CELLS_A_SIDE + columns)[kept]
    counts, *sums = (
        np.bincount(cells, weights, CELL_ROWS * 2 * CELLS_A_SIDE).reshape(CELL_ROWS, -1)
        for weights in (None, points[kept, 0], points[kept, 1])
    )
    paired = (counts * counts[:, ::-1] > 0)[:, CELLS_A_SIDE + 1 :]
    if paired.sum() < LEAST_PAIRS:
        return None
    means = np.array(sums) / counts.clip(1)
    forth, left = (means - means[..., ::-1])[..., CELLS_A_SIDE + 1 :][:, paired]
    return float(np.median(np.arctan2(-forth, left)))


def _box(points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Its centre and size. A side that sticks out further than the other ends in an arm."""
    front_m = np.sort(points[:, 0])[len(points) * 4 // 5]
    sideways = points[(points[:, 0] <= front_m) & (points[:, 0] > front_m - THICKNESS_M), 1]
    shorter_m, longer_m = sorted([sideways.max(), -sideways.min()])
    width_m = shorter_m + min(longer_m, shorter_m + MOST_LOPSIDED_M)
    centre = np.array([front_m - THICKNESS_M / 2, 0, -sum(BELOW_NECK_M) / 2])
    return centre, np.array([THICKNESS_M, width_m, BELOW_NECK_M[1] - BELOW_NECK_M[0]])


def _about_up(angle: float) -> np.ndarray:
    cos, sin = math.cos(angle), math.sin(angle)
    return np.array([[cos, -sin, 0.0], [sin, cos, 0.0], [0.0, 0.0, 1.0]])
