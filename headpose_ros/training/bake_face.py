"""Finds where the face mesh puts its points on our own heads, which sets "level" for colour.

Run as `python -m headpose_ros.training.bake_face`, after `headpose setup`.
"""

import numpy as np

from headpose_ros.geometry.camera import Camera
from headpose_ros.geometry.pose import Pose
from headpose_ros.simulation.anatomy import Anatomy, load_anatomy
from headpose_ros.simulation.mesh import Mesh
from headpose_ros.simulation.portrait import portrait
from headpose_ros.tracking.angles import head_rotation
from headpose_ros.tracking.colour.face_crop import window_round
from headpose_ros.tracking.colour.face_mesh import GENERIC_FACE, FaceMesh
from headpose_ros.tracking.colour.model_files import FACE_MESH
from headpose_ros.tracking.shape.head_model import CENTRE_M

CAMERA = Camera(fx=1000, fy=1000, cx=159.5, cy=159.5, width=320, height=320)
MOST_TURN_RAD = np.radians([35, 20, 5])
MESH_LANDMARKS = [(33, 133), (263, 362), (1, 1), (61, 61), (291, 291)]  # each between two points


def generic_face(anatomy: Anatomy, mesh: FaceMesh, seed: int = 0, count: int = 300) -> np.ndarray:
    """The mean of the mesh's points over random heads and turns, from the head's centre."""
    rng, views = np.random.default_rng(seed), []
    for _ in range(count):
        face, angles = anatomy.random_face(rng), rng.uniform(-1, 1, 3) * MOST_TURN_RAD
        head = Pose(np.array([0, -0.03, 1.2]), head_rotation(*angles))
        shown = Mesh.plain(face.vertices, face.triangles, 1.0).placed(*head)
        image = np.broadcast_to(portrait(shown, [(face, head)], CAMERA), (320, 320, 3))
        points = shown.vertices[anatomy.face_weights > 0]
        for _ in range(3):
            window = window_round(points, head.rotation[:, 2].copy())
            points = mesh.read(image, CAMERA.lens, window).points
        # The mesh knows no range, so its landmarks are put at that of the true ones.
        points *= shown.vertices[face.landmarks, 2].mean() / points[MESH_LANDMARKS, 2].mean()
        views.append((points - head.position) @ head.rotation - CENTRE_M)
    return np.mean(views, 0).astype(np.float32)


if __name__ == "__main__":
    np.save(GENERIC_FACE, generic_face(load_anatomy(), FaceMesh(FACE_MESH.path)))
