"""Renders single training samples: patches for the pose network, frames for the detector."""

from collections import deque
from collections.abc import Iterator
from dataclasses import replace
from itertools import count, islice

import numpy as np
from numpy.random import Generator

from headpose_ros.geometry.camera import Camera
from headpose_ros.geometry.pose import Pose
from headpose_ros.geometry.virtual_camera import IMAGE_UP, DepthImage, look_at, resample
from headpose_ros.simulation.anatomy import Anatomy
from headpose_ros.simulation.lookalikes import random_lookalike
from headpose_ros.simulation.mesh import merge
from headpose_ros.simulation.person import Person, random_person
from headpose_ros.simulation.props import raised_arm, tilted
from headpose_ros.simulation.random_sensor import random_capture
from headpose_ros.simulation.random_smoothing import smooth_captures
from headpose_ros.simulation.scenes import Scene, Variety, random_scene, seen_from
from headpose_ros.simulation.sensors import to_millimetres
from headpose_ros.simulation.shapes import panel
from headpose_ros.tracking.depth.detector import FOCAL_PX
from headpose_ros.tracking.shape.head_model import CENTRE_M, centre_of

# A patch is wider than a crop, so that each epoch can crop it elsewhere.
PATCH_M, PATCH_PX = 0.44, 144
FRAME_SHAPE = (96, 128)
MOST_HEADS = 4
VIEWS_PER_PERSON = 7
CAPTURES_PER_SCENE = 2
ROUND_A_ROBOT = Variety(facing_share=0.76, elevation_rad=0.34, any_turn_share=0.35)
# Where a blob tells little, the network answers with what is usual, so that must be lifelike.
AT_EASE = Variety(facing_share=0.84, elevation_rad=0.24, any_turn_share=0.15)

PATCH = np.dtype(
    [
        ("depth_mm", np.int16, (PATCH_PX, PATCH_PX)),
        ("range_m", np.float32),  # of the point that the patch is centred on
        ("present", np.bool_),
        ("centre", np.float32, 3),
        ("rotation", np.float32, (3, 3)),
        ("landmarks", np.float32, (5, 3)),  # in the head frame, from the centre
    ],
    align=True,
)
FRAME = np.dtype(
    [
        ("depth_mm", np.int16, FRAME_SHAPE),
        ("centres", np.float32, (MOST_HEADS, 3)),  # zeros for no head
        ("rotations", np.float32, (MOST_HEADS, 3, 3)),
        ("shown", np.float32, MOST_HEADS),  # see visible_share
    ]
)

HEADLESS = (False, 0, np.eye(3), 0)  # a patch's fields from "present" on


def patches(anatomy: Anatomy, rng: Generator, small_stereo: bool = False) -> Iterator[tuple]:
    """Records of type `PATCH`. One in eight shows no head: an object, or a part of a body.

    `small_stereo` gives the hardest case alone: cameras like the D435, and more distant heads.
    """
    typical_m = 1.25 if small_stereo else 0.95
    for people in casts(anatomy, rng):
        range_m = float(np.clip(rng.lognormal(np.log(typical_m), 0.55), 0.3, rng.uniform(2.5, 3.4)))
        kind = rng.random()
        cast = [] if kind < 0.07 else people[: 1 + (rng.random() < 0.12 * range_m)]
        scene = random_scene(anatomy, cast, range_m, 0.0, rng)
        present = kind > 0.125
        if cast and not present:
            scene, range_m = _aimed_at_body(scene, rng)
        half_view = PATCH_M / 2 / range_m
        most_focal_px = rng.choice([200, 270] if small_stereo else [150, 200, 270]) / 2 / half_view
        capture = random_capture(
            scene.mesh, (half_view, half_view), most_focal_px, rng, small_stereo
        )
        depth = _resampled(*capture, PATCH_PX / 2 / half_view, (PATCH_PX, PATCH_PX))
        yield from _labelled(depth, range_m, scene, cast[0] if present else None)


def smooth_patches(anatomy: Anatomy, rng: Generator, faceless: bool = False) -> Iterator[tuple]:
    """Records of type `PATCH`, by stereo that smooths heavily, of the scenes that a robot meets.

    A quarter show no head. A scene costs more than a capture, so each is captured a few times.
    `faceless` gives the hardest case alone: distant heads of which only a blob is left.
    """
    typical_m, spread = (1.9, 0.35) if faceless else (1.35, 0.6)
    variety = AT_EASE if faceless else ROUND_A_ROBOT
    for people in casts(anatomy, rng):
        range_m = float(rng.lognormal(np.log(typical_m), spread))
        range_m = float(np.clip(range_m, 0.27, rng.uniform(2.5, 3.5)))
        kind = rng.random()
        cast = [] if kind < 0.19 else people[: 1 + (rng.random() < 0.06 * range_m)]
        cast = [_craning(person, rng) for person in cast]
        if not cast:  # only from afar is a thing hard to tell from a head
            range_m = max(range_m, rng.uniform(0.5, 2.8))
        instead = random_lookalike(rng) if kind < 0.14 else None
        scene = random_scene(anatomy, cast, range_m, 0.0, rng, variety, instead)
        present = kind > 0.24
        if cast and not present:
            scene, range_m = _aimed_at_body(scene, rng)
        parts = [scene.mesh]
        if present and rng.random() < 0.1:
            parts.append(raised_arm(anatomy, rng).placed(centre_of(*scene.heads[0])))
        if rng.random() < 0.5:  # the nearer the background, the more it rounds the outline off
            behind = np.array([0, 0, range_m + rng.uniform(0.25, 1.3)])
            parts.append(panel(9, 9, rng.uniform(0.2, 0.8)).placed(behind, tilted(rng, 0.2)))
        captures = smooth_captures(merge(parts), patch_camera(range_m), rng, faceless)
        for depth in islice(captures, CAPTURES_PER_SCENE):
            yield from _labelled(depth, range_m, scene, cast[0] if present else None)


def frames(anatomy: Anatomy, rng: Generator) -> Iterator[tuple]:
    """Records of type `FRAME`, as the detector's own virtual camera sees them."""
    half_view = (FRAME_SHAPE[1] / 2 / FOCAL_PX, FRAME_SHAPE[0] / 2 / FOCAL_PX)
    for people in casts(anatomy, rng):
        cast = people[: rng.choice(5, p=[0.2, 0.4, 0.2, 0.1, 0.1])]
        range_m = float(np.exp(rng.uniform(np.log(0.3), np.log(3.3))))
        scene = random_scene(anatomy, cast, range_m, 0.45, rng)
        capture = random_capture(scene.mesh, half_view, 1.8 * FOCAL_PX, rng)
        centres, rotations = np.zeros((MOST_HEADS, 3)), np.zeros((MOST_HEADS, 3, 3))
        for i, head in enumerate(scene.heads):
            centres[i], rotations[i] = centre_of(*head), head.rotation
        depth = _resampled(*capture, FOCAL_PX, FRAME_SHAPE)
        shown = [visible_share(depth, FOCAL_PX, centre) for centre in centres]
        yield to_millimetres(depth), centres, rotations, shown


def patch_camera(range_m: float) -> Camera:
    focal_px, middle = PATCH_PX * range_m / PATCH_M, (PATCH_PX - 1) / 2
    return Camera(focal_px, focal_px, middle, middle, PATCH_PX, PATCH_PX)


def cut_patch(
    image: DepthImage, target: np.ndarray, up: np.ndarray
) -> tuple[np.ndarray, float, np.ndarray]:
    """What a virtual camera sees of the target, how far off that is, and the camera's axes."""
    axes, range_m = look_at(target, up), float(np.linalg.norm(target))
    depth = resample(*image, axes, PATCH_PX * range_m / PATCH_M, PATCH_PX, PATCH_PX)
    return to_millimetres(depth), range_m, axes


def visible_share(depth: np.ndarray, focal_px: float, centre: np.ndarray) -> float:
    """How much of a head shows, in the image of a virtual camera."""
    if centre[2] < 0.15:
        return 0.0
    scale = focal_px / centre[2]
    u, v = centre[:2] * scale + np.array(depth.shape[::-1]) / 2
    sides = [
        round(x) for x in (v - 0.08 * scale, v + 0.08 * scale, u - 0.06 * scale, u + 0.06 * scale)
    ]
    top, bottom, left, right = (max(side, 0) for side in sides)
    shown = np.abs(depth[top:bottom, left:right] - centre[2] + 0.04) < 0.1 + 0.03 * centre[2]
    return shown.sum() / max((sides[1] - sides[0]) * (sides[3] - sides[2]), 1)


def casts(anatomy: Anatomy, rng: Generator) -> Iterator[list[Person]]:
    """Making a person costs as much as a view of one, so each is seen a few times."""
    newcomers = (random_person(anatomy, rng, anatomy.unusual_face(rng)) for _ in count())
    people = deque(islice(newcomers, MOST_HEADS - 1), MOST_HEADS)
    for person in newcomers:
        people.appendleft(person)
        yield from [list(people)] * VIEWS_PER_PERSON


def _labelled(
    depth: np.ndarray, range_m: float, scene: Scene, person: Person | None
) -> Iterator[tuple]:
    """The patch's record, unless its person's head is too well hidden."""
    if person is None:
        yield to_millimetres(depth), _behind_surface(depth, range_m), *HEADLESS
        return
    head, face = scene.heads[0], person.face
    centre = centre_of(*head)
    if visible_share(depth, PATCH_PX * range_m / PATCH_M, centre) > 0.25:
        landmarks = face.vertices[face.landmarks] - CENTRE_M
        yield to_millimetres(depth), range_m, True, centre, head.rotation, landmarks


def _craning(person: Person, rng: Generator) -> Person:
    """The neck longer or further forward: on a blob, the network would read that as a pose."""
    shift_m = rng.normal((-0.004, 0, -0.006), (0.011, 0.003, 0.008))
    return replace(person, body=person.body.placed(shift_m))


def _aimed_at_body(scene: Scene, rng: Generator) -> tuple[Scene, float]:
    """The camera turned to a shoulder, a knee, a hand or whatever else is well clear of a head."""
    points = scene.mesh.vertices
    gaps = [np.linalg.norm(points - centre_of(*head), axis=1) for head in scene.heads]
    odds = (np.min(gaps, axis=0) > 0.24) * (points[:, 2] > 0.2) / (gaps[0] + 0.01) ** 2 + 1e-12
    target = points[rng.choice(len(points), p=odds / odds.sum())]
    turned = seen_from(Pose(np.zeros(3), look_at(target, IMAGE_UP)), [scene.mesh], [])
    return turned, max(float(np.linalg.norm(target)), 0.3)


def _behind_surface(depth: np.ndarray, range_m: float) -> float:
    """Where a head's centre would be, if the middle of the patch were a face."""
    middle = depth[PATCH_PX // 2 - 12 : PATCH_PX // 2 + 12, PATCH_PX // 2 - 12 : PATCH_PX // 2 + 12]
    near = middle[np.abs(middle - range_m) < 0.2]
    return float(np.median(near)) + 0.07 if near.size else range_m


def _resampled(
    depth_mm: np.ndarray, camera: Camera, focal_px: float, shape: tuple[int, int]
) -> np.ndarray:
    return resample(*DepthImage.wrap(depth_mm, 0.001, camera.lens), np.eye(3), focal_px, *shape)
