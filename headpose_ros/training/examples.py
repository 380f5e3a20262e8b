"""Turns a stored sample into a network's input and truth, differently each time."""

import math

import cv2
import numpy as np

from headpose_ros.tracking.angles import head_angles
from headpose_ros.tracking.crop import CROP_PX, WINDOW_M, crop_head, normalise
from headpose_ros.tracking.detector import FOCAL_PX, describe
from headpose_ros.tracking.head_model import CONTROL_POINTS_M, HALF_SIZE_M
from headpose_ros.tracking.virtual_camera import DepthImage
from headpose_ros.training.samples import PATCH_M, PATCH_PX, visible_share

Example = dict[str, np.ndarray]
Random = np.random.Generator

MIRROR_IMAGE, MIRROR_HEAD = np.array([-1.0, 1, 1]), np.array([1.0, -1, 1])
MIRRORED_LANDMARKS = [1, 0, 2, 4, 3]
AIM_ERRORS_M = ((0.006, 0.006, 0.008), (0.012, 0.012, 0.02), (0.025, 0.025, 0.045))


def pose_example(patch: np.void, rng: Random) -> Example:
    """Mirrored, scaled, rolled, covered or cut by an edge, and cropped a little off centre."""
    depth_mm, centre, rotation = patch["depth_mm"], patch["centre"], patch["rotation"]
    landmarks, range_m = patch["landmarks"], float(patch["range_m"])
    if rng.random() < 0.5:
        depth_mm, centre = depth_mm[:, ::-1], centre * MIRROR_IMAGE
        rotation = MIRROR_IMAGE[:, None] * rotation * MIRROR_HEAD
        landmarks = landmarks[MIRRORED_LANDMARKS] * MIRROR_HEAD
    scale = rng.normal(1, 0.02)
    lens = np.zeros(12)
    lens[:2], lens[2:4] = PATCH_PX * range_m / PATCH_M, (PATCH_PX - 1) / 2
    image = DepthImage.wrap(depth_mm, 0.001 * scale, lens)

    aim = np.array([0, 0, range_m * scale]) + rng.standard_normal(3) * AIM_ERRORS_M[rng.integers(3)]
    present = bool(patch["present"])
    if rng.random() < 0.04:  # where a head was before it was hidden, or before it left
        aim[2], present = max(aim[2] + rng.choice([-1, 1, 1]) * rng.uniform(0.25, 0.6), 0.1), False
    roll = rng.normal(0, 0.12)
    crop = crop_head(image, aim, np.array([math.sin(roll), -math.cos(roll), 0]))
    if rng.random() < 0.2:
        _cut(crop.depth, round((WINDOW_M / 2 - rng.uniform(0.02, 0.17)) / WINDOW_M * CROP_PX), rng)

    if rng.random() < 0.1:
        _cover(crop.depth, crop.range_m, rng)

    rotation, centre = crop.rotation.T @ rotation, centre * scale @ crop.rotation
    points = np.vstack([landmarks * scale, CONTROL_POINTS_M]) @ rotation.T + centre
    return {
        "channels": normalise(crop.depth, crop.range_m)[0],
        "present": np.array(present),
        "offset": centre - (0, 0, crop.range_m),
        "rotation": rotation,
        "keypoints": points[:, :2] / points[:, 2:].clip(0.1) * crop.range_m,
    }


def rarity(patch: np.void) -> float:
    """How much to favour a patch, up to 1, so that far-turned faces count as much as frontal ones.

    Otherwise the network, when unsure, leans towards a frontal pose, and no filter can undo that.
    """
    yaw, pitch, _ = head_angles(patch["rotation"])
    if not patch["present"] or abs(yaw) > 1.5:
        return 0.4
    return min(0.28 * math.exp((yaw / 1.0) ** 2 + (pitch / 0.72) ** 2), 1.0)


def detector_example(frame: np.void, rng: Random) -> Example:
    """Mirrored, scaled, cut by an edge, and at times without its background."""
    scale = rng.normal(1, 0.03)
    depth = frame["depth_mm"] * np.float32(0.001 * scale)
    centres, rotations = frame["centres"] * scale, frame["rotations"]
    if rng.random() < 0.5:
        depth, centres = np.ascontiguousarray(depth[:, ::-1]), centres * MIRROR_IMAGE
    if rng.random() < 0.2:
        depth[depth > max(centres[0, 2], 0.5) + rng.uniform(0.2, 1.5)] = 0
    for _ in range(rng.integers(3)):
        _cut(depth, int(rng.exponential(14)), rng)

    focal = FOCAL_PX / centres[:, 2:].clip(0.1)
    middles = centres[:, :2] * focal + np.array(depth.shape[::-1]) / 2
    sizes = 2 * np.linalg.norm(rotations[:, :2] * HALF_SIZE_M, axis=2) * focal
    if rng.random() < 0.08:  # a head just above the image's lower edge
        depth[max(int(middles[0, 1] + sizes[0, 1] * rng.uniform(0.4, 1)), 0) :] = 0
    return {
        "channels": describe(depth)[0],
        "boxes": np.hstack([middles, sizes]),
        "shown": np.array([visible_share(depth, FOCAL_PX, centre) for centre in centres]),
    }


def _cover(depth: np.ndarray, range_m: float, rng: Random) -> None:
    """Puts a flat thing, with its shadow, over a part of the head."""
    px_per_m, bearing = CROP_PX / WINDOW_M, rng.uniform(0, 2 * np.pi)
    middle = CROP_PX / 2 + rng.uniform(0.05, 0.11) * px_per_m * np.array(
        [np.cos(bearing), np.sin(bearing)]
    )
    size = rng.uniform((0.04, 0.08), (0.11, 0.26)) * px_per_m
    angle_deg = np.degrees(bearing + rng.normal(0, 0.5))
    thing_m = max(range_m - 0.12 - rng.exponential(0.06), 0.06)
    for shift_px, depth_m in ((rng.normal(0, 5), 0.0), (0.0, thing_m)):
        corners = cv2.boxPoints(((middle[0] + shift_px, middle[1]), tuple(size), angle_deg))
        cv2.fillConvexPoly(depth, corners.astype(np.int32), (depth_m,))


def _cut(depth: np.ndarray, margin_px: int, rng: Random) -> None:
    """Blanks one side, as the edge of the real image would."""
    side = rng.choice(4, p=[0.3, 0.15, 0.4, 0.15])
    np.rot90(depth, side)[:margin_px] = 0
