"""A simulated person: a face, what they wear, and a body under it."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator
from scipy.spatial.transform import Rotation

from headpose_ros.geometry.pose import Pose
from headpose_ros.simulation.anatomy import Anatomy, Face
from headpose_ros.simulation.headwear import HEADWEAR, skull_radii
from headpose_ros.simulation.mesh import Mesh, merge, ripple
from headpose_ros.simulation.shapes import blob, ring
from headpose_ros.tracking.shape.head_model import NECK_PIVOT_M

ADULT_HEAD_LENGTH_M = 0.215
# x and z of a line from the nape to under the chin. Below it the neck follows the head ever less.
JAW_LINE_M = ((-0.17, -0.08, -0.055, -0.03), (-0.075, -0.11, -0.13, -0.19))


@dataclass(frozen=True)
class Person:
    """All in the head frame, with the head level."""

    face: Face
    skin: float  # reflectance
    headwear: list[Mesh]
    body: Mesh

    def posed(self, torso: Pose, turn: Rotation, expression: np.ndarray) -> tuple[Mesh, Pose]:
        """The whole person and the head's pose, for a torso given at the neck's pivot."""
        face = self.face
        moved = np.tensordot(expression.astype(np.float32), face.expressions, 1)
        vertices = face.vertices + moved - NECK_PIVOT_M
        below_m = np.interp(face.vertices[:, 0], *JAW_LINE_M) - face.vertices[:, 2]
        neck = below_m > 0
        lag = (below_m[neck] / 0.06).clip(0, 1)[:, None]
        vertices[neck] = Rotation.from_rotvec(-lag * turn.as_rotvec()).apply(vertices[neck])

        rotation = torso.rotation @ turn.as_matrix()
        head = Pose(torso.position - rotation @ NECK_PIVOT_M, rotation)
        parts = [
            Mesh.plain(vertices, face.triangles, self.skin).placed(torso.position, rotation),
            self.body.placed(torso.position - torso.rotation @ NECK_PIVOT_M, torso.rotation),
            *(piece.placed(*head) for piece in self.headwear),
        ]
        return merge(parts), head


def random_person(
    anatomy: Anatomy,
    rng: Generator,
    face: Face | None = None,
    wearing: Collection[str] | None = None,
    arms_down: bool = False,
) -> Person:
    face = face or anatomy.random_face(rng)
    if wearing is None:
        wearing = [name for name, (_, share) in HEADWEAR.items() if rng.random() < share]
    radii = skull_radii(face)
    headwear = [HEADWEAR[name][0](radii, rng) for name in wearing]
    bodies = anatomy.bodies
    if arms_down:
        shoulders_up = bodies[..., 2] > -0.35
        reach_m = np.linalg.norm((bodies - NECK_PIVOT_M)[..., :2] * (1.5, 1), axis=2)
        bodies = bodies[(reach_m * shoulders_up).max(1) < 0.3]
    # A small head is a child's, and a child's body is smaller still.
    size = min(np.ptp(face.vertices[:, 0]) / ADULT_HEAD_LENGTH_M, 1.0) ** 2
    body = _dressed(bodies[rng.integers(len(bodies))], anatomy.body_triangles, size, rng)
    return Person(face, rng.uniform(0.3, 0.7), headwear, body)


def random_expression(face: Face, rng: Generator) -> np.ndarray:
    count = len(face.expressions)
    return rng.uniform(0, 0.7, count) * (rng.random(count) < 0.2)


def _dressed(body: np.ndarray, triangles: np.ndarray, size: float, rng: Generator) -> Mesh:
    """Padded and creased below the neck, at times with a collar, a scarf or a hood."""
    a, b, c = body[triangles.T]
    facets = np.cross(b - a, c - a).repeat(3, axis=0)
    normals = np.column_stack([np.bincount(triangles.ravel(), n, len(body)) for n in facets.T])
    normals = normals / (np.linalg.norm(normals, axis=1, keepdims=True) + 1e-12)
    clothed = ((np.linalg.norm(body - NECK_PIVOT_M, axis=1) - 0.09) / 0.08).clip(0, 1)
    padding_m = rng.uniform(0.003, 0.035) + rng.uniform(0.001, 0.007) * ripple(body, 0.12, rng)
    padded = body + normals * (clothed * padding_m)[:, None]
    stretch = size * rng.uniform(0.9, 1.12, 3)
    shift_m = rng.normal((-0.006, 0, 0.006), (0.011, 0.002, 0.01))
    shade = rng.uniform(0.1, 0.8)
    parts = [
        Mesh.plain((padded - NECK_PIVOT_M) * stretch + NECK_PIVOT_M + shift_m, triangles, shade)
    ]
    if rng.random() < 0.35:
        collar = ring(rng.uniform(0.06, 0.085), rng.uniform(0.025, 0.07), shade)
        tilt = Rotation.from_euler("y", rng.uniform(0.2, 0.6)).as_matrix()
        parts.append(collar.placed(np.array([-0.115, 0, -0.15]), tilt))
    if rng.random() < 0.12:
        hood = blob(rng.uniform((0.04, 0.09, 0.06), (0.07, 0.14, 0.11)), shade, 0.8)
        parts.append(hood.placed(np.array([-0.22, 0, rng.uniform(-0.22, -0.15)])))
    return merge(parts)
