"""Things round a person: seats, hands, steering wheels, tables and clutter."""

from dataclasses import replace

import numpy as np
from numpy.random import Generator
from scipy.spatial.transform import Rotation

from headpose_ros.geometry.virtual_camera import look_at
from headpose_ros.simulation.anatomy import Anatomy
from headpose_ros.simulation.mesh import Mesh, merge, ripple
from headpose_ros.simulation.shapes import blob, lathe, panel, ring


def tilted(rng: Generator, spread_rad: float) -> np.ndarray:
    return Rotation.from_rotvec(rng.normal(0, spread_rad, 3)).as_matrix()


def seat(rng: Generator) -> Mesh:
    """A back and a headrest, for a person whose neck is at the origin and who faces along x."""
    shade, behind_m = rng.uniform(0.1, 0.6), rng.uniform(0.17, 0.27)
    half_size = rng.uniform((0.04, 0.09, 0.07), (0.065, 0.15, 0.14))
    headrest = blob(half_size, shade, rng.uniform(0.4, 0.95))
    back = blob((0.07, rng.uniform(0.2, 0.28), 0.36), shade, rng.uniform(0.3, 0.7))
    return merge(
        [
            headrest.placed(np.array([-behind_m, 0, rng.uniform(0.0, 0.09)])),
            back.placed(np.array([-behind_m - 0.02, 0, rng.uniform(-0.48, -0.4)])),
        ]
    )


def hand(anatomy: Anatomy, rng: Generator) -> Mesh:
    """Either hand, its palm at the origin and facing along x, the forearm hanging below."""
    vertices = anatomy.hands[rng.integers(len(anatomy.hands))] * (1, rng.choice([-1, 1]), 1)
    return Mesh.plain(vertices * rng.uniform(0.95, 1.2), anatomy.hand_triangles, 0.5)


def raised_arm(anatomy: Anatomy, rng: Generator) -> Mesh:
    """From a shoulder towards the camera, in the optical frame, for a head at the origin."""
    shoulder = np.array([rng.choice([-1, 1]) * rng.uniform(0.14, 0.2), 0.21, 0.02])
    wrist = rng.normal((0, 0.07, -0.3), (0.14, 0.1, 0.07))
    length_m = np.linalg.norm(wrist - shoulder)
    along = look_at(wrist - shoulder, rng.normal(size=3))
    radii = np.array([0, 0.055, 0.045, 0.03, 0]) * rng.uniform(0.8, 1.3)
    sleeve = lathe(radii, np.array([0, 0, 0.5, 1, 1]) * length_m, rng.uniform(0.1, 0.8))
    palm = np.array([0, 0, length_m + 0.05])
    return merge([sleeve, hand(anatomy, rng).placed(palm)]).placed(shoulder, along)


def steering_wheel(rng: Generator) -> Mesh:
    """About z."""
    shade = rng.uniform(0.05, 0.4)
    rim = ring(rng.uniform(0.15, 0.19), rng.uniform(0.025, 0.04), shade)
    return merge([rim, blob((0.17, 0.025, 0.012), shade, 0.4), blob((0.06, 0.06, 0.03), shade)])


def thing(rng: Generator, size_m: float) -> Mesh:
    """A ball, box, bottle, cup, bowl, bag or lamp, about `size_m` across and upright along z."""
    shade, kind = rng.uniform(0.05, 0.9), rng.random()
    if kind < 0.35:
        profile = np.interp(np.linspace(0, 3, 9), range(4), rng.uniform(0.15, 0.6, 4))
        heights = np.linspace(-0.5, 0.5, 9) * rng.uniform(0.4, 1.8)
        lid = [0.0] if rng.random() < 0.5 else [profile[-1]]
        radii, heights = np.r_[0, profile, lid], np.r_[heights[0], heights, heights[-1]]
        return lathe(radii * size_m, heights * size_m, shade)
    if kind < 0.6:
        return blob(rng.uniform(0.12, 0.7, 3) * size_m, shade, 0.1)
    mesh = blob(rng.uniform(0.33, 0.6, 3) * size_m, shade, rng.uniform(0.5, 1.1))
    dents = 1 + rng.choice([0, 0.05, 0.12]) * ripple(mesh.vertices, size_m * 0.7, rng)
    mesh = replace(mesh, vertices=mesh.vertices * dents[:, None])
    if kind < 0.85:
        return mesh
    stem = blob(np.array([1, 1, 0]) * rng.uniform(0.04, 0.25) * size_m + (0, 0, size_m), shade, 0.3)
    return merge([mesh, stem.placed(np.array([0, 0, -size_m]))])


def laid_table(rng: Generator) -> Mesh:
    """Things on and piled above a table top that lies in the xy plane."""
    parts = [panel(rng.uniform(0.3, 0.8), rng.uniform(0.3, 0.8), rng.uniform(0.2, 0.8))]
    for _ in range(rng.integers(2, 10)):
        item = thing(rng, rng.uniform(0.06, 0.26))
        item = item.placed(np.zeros(3), tilted(rng, rng.choice([0.0, 1.5])))
        lift_m = -item.vertices[:, 2].min() * rng.uniform(0.6, 1.2)
        parts.append(item.placed(np.array([*rng.normal(0, 0.17, 2), lift_m])))
    return merge(parts)
