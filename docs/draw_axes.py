"""Draws axes.png, with the same functions that define the angles and draw the overlays."""

from pathlib import Path

import cv2
import numpy as np

from headpose_ros import Camera
from headpose_ros.drawing import AXIS_LENGTH_M, draw_axes, draw_text, project, shade_depth
from headpose_ros.geometry.pose import Pose
from headpose_ros.simulation.anatomy import load_anatomy
from headpose_ros.simulation.mesh import Mesh
from headpose_ros.simulation.renderer import render
from headpose_ros.tracking.angles import head_rotation

CAMERA = Camera(fx=760, fy=760, cx=125, cy=150, width=250, height=330)
TURNS_DEG = {
    "facing the camera": (0, 0, 0),
    "yaw +30: to their left": (30, 0, 0),
    "pitch +30: down": (0, 30, 0),
    "roll +30: to their right": (0, 0, 30),
}

face = load_anatomy().random_face(np.random.default_rng(2))
panels = []
for caption, angles in TURNS_DEG.items():
    rotation = head_rotation(*np.radians(angles))
    pose = Pose(np.array([0, 0, 0.9]) + rotation @ (0.07 * np.any(angles[:2]), 0, 0), rotation)
    depth, _ = render(Mesh.plain(face.vertices, face.triangles, 1).placed(*pose), CAMERA)
    picture = shade_depth(depth, CAMERA) // 3 * 2
    draw_axes(picture, CAMERA, pose, thickness=3)
    tips = project(CAMERA, pose.position + 1.1 * AXIS_LENGTH_M * rotation.T).astype(int)
    for name, (column, row) in zip("xyz", tips.tolist(), strict=True):
        draw_text(picture, name, (column + 3, row + 12 * (name == "x")))
    draw_text(picture, caption, (40, 320))
    panels.append(picture)
cv2.imwrite(str(Path(__file__).with_name("axes.png")), np.hstack(panels))
