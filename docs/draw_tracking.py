"""Draws tracking.jpg: what the tracker makes of a simulated D435's colour and depth."""

from functools import partial
from pathlib import Path

import cv2
import numpy as np

from headpose_ros import HeadTracker
from headpose_ros.drawing import draw_axes, draw_text, in_degrees, shade_depth
from headpose_ros.simulation.clips import demo_clip
from headpose_ros.simulation.filming import COLOUR_CAMERA

SHOWN_FRAMES = (25, 70, 95, 125)
WINDOW = np.s_[95:385, 170:470]
WALL_MM, WALL_BGR = 1200, (70, 58, 50)

film = partial(demo_clip, distance_m=0.65, seconds=4.2, seed=3)
tracker, columns = HeadTracker(COLOUR_CAMERA), []
for number, (frame, exact) in enumerate(zip(film(color=True), film("ideal"), strict=True)):
    (head,) = tracker.update(frame.depth, frame.stamp, image=frame.image)
    if number in SHOWN_FRAMES:
        colour, depth = frame.image.pixels.copy(), shade_depth(frame.depth, frame.camera) // 4 * 3
        colour[exact.depth > WALL_MM] = WALL_BGR  # the simulator paints the wall like skin
        for picture in (colour, depth):
            draw_axes(picture, frame.camera, head, thickness=3)
        column = np.vstack([colour[WINDOW], np.zeros_like(depth[WINDOW][:26]), depth[WINDOW]])
        draw_text(column, in_degrees(head.angles), (36, len(column) // 2 + 4))
        columns.append(column)
cv2.imwrite(str(Path(__file__).with_name("tracking.jpg")), np.hstack(columns))
