"""Colour pictures of simulated people, with eyes, brows and lips painted on."""

from collections.abc import Sequence

import cv2
import numpy as np

from headpose_ros.geometry.camera import Camera
from headpose_ros.geometry.pose import Pose
from headpose_ros.simulation.anatomy import Face
from headpose_ros.simulation.mesh import Mesh
from headpose_ros.simulation.renderer import render

# BGR, from 0 to 1
SKIN, BACKGROUND = (0.52, 0.63, 0.85), 0.3
EYE_WHITE, IRIS, BROW = (0.75, 0.78, 0.8), (0.06, 0.08, 0.12), (0.14, 0.18, 0.25)
LIPS, MOUTH = (0.38, 0.4, 0.72), (0.15, 0.15, 0.35)


def portrait(mesh: Mesh, faces: Sequence[tuple[Face, Pose]], camera: Camera) -> np.ndarray:
    """A BGR image of the mesh, lit from the camera, in which each face has its pose."""
    depth, brightness = render(mesh, camera)
    rows, columns = np.nonzero(depth)
    rays = np.column_stack([(columns - camera.cx) / camera.fx, (rows - camera.cy) / camera.fy])
    points = np.column_stack([rays, np.ones(len(rays))]) * depth[rows, columns, None]
    colours = np.tile(SKIN, (len(points), 1))
    for face, head in faces:
        in_head = (points - head.position) @ head.rotation
        on_face = np.linalg.norm(in_head - (0, 0, -0.03), axis=1) < 0.09
        colours[on_face] = _painted(in_head[on_face], face.vertices[face.landmarks])

    facet_px = 0.0015 * camera.fx / faces[0][1].position[2]
    light = cv2.GaussianBlur(brightness, (0, 0), max(facet_px, 0.3))[rows, columns]
    picture = np.full((*depth.shape, 3), BACKGROUND, np.float32)
    picture[rows, columns] = colours * (0.35 + 0.65 * light / light.max(initial=1e-6))[:, None]
    return cv2.convertScaleAbs(cv2.GaussianBlur(picture, (0, 0), 0.6), alpha=255)


def _painted(points: np.ndarray, landmarks: np.ndarray) -> np.ndarray:
    """The colour of each point of a face. Both are in the head's frame."""
    eye, corner = np.abs(landmarks[1, 1]), np.abs(landmarks[4, 1])
    eye_z, mouth_z = landmarks[1, 2], landmarks[4, 2]
    colours = np.tile(SKIN, (len(points), 1))
    for colour, y, z, half_width, half_height, droop in (
        (EYE_WHITE, eye, eye_z, 0.013, 0.004, 0),
        (IRIS, eye, eye_z, 0.0058, 0.0052, 0),
        (BROW, eye + 0.002, eye_z + 0.019, 0.021, 0.004, 0.004),
        (LIPS, 0, mouth_z, corner, 0.008, 0),
        (MOUTH, 0, mouth_z, corner, 0.0012, 0),
    ):
        across = (np.abs(points[:, 1]) - y) / half_width
        upward = (points[:, 2] - z + droop * across**2) / half_height
        colours += np.exp(-((across**2 + upward**2) ** 2))[:, None] * (colour - colours)
    return colours
