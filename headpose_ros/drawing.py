"""Pictures of depth, with each head's axes drawn on."""

from collections.abc import Iterable, Sequence

import cv2
import numpy as np

from headpose_ros.geometry.camera import Camera
from headpose_ros.geometry.pose import Pose
from headpose_ros.geometry.projection import project
from headpose_ros.tracking.angles import Angles
from headpose_ros.tracking.head import Head

AXIS_LENGTH_M = 0.1
AXIS_COLOURS = ((60, 60, 255), (60, 220, 60), (255, 140, 40))  # BGR; x, y, z as in RViz
WHITE = (255, 255, 255)
_FAR_M = 4.0
_SUBPIXEL_BITS = 4


def draw_heads(
    depth: np.ndarray,
    camera: Camera,
    heads: Iterable[Head],
    unit_m: float | None = None,
    captions: Sequence[str] = (),
) -> np.ndarray:
    """A BGR picture of the depth, with the axes, id and angles of each head.

    `captions`, one for each head, take the place of its angles.
    """
    picture = shade_depth(depth, camera, unit_m)
    annotate(picture, camera, heads, captions=captions)
    return picture


def annotate(
    picture: np.ndarray,
    camera: Camera,
    heads: Iterable[Head],
    camera_pose: Pose | None = None,
    captions: Sequence[str] = (),
) -> None:
    """`camera_pose` places the picture's camera in the heads' frame, if it is not the depth's."""
    for line, head in enumerate(heads, start=1):
        pose = head.pose.placed_by(camera_pose and camera_pose.inverse())
        draw_axes(picture, camera, pose)
        caption = captions[line - 1] if captions else in_degrees(head.angles)
        draw_text(picture, f"{head.id}: {caption}", (8, 20 * line))
        above_scalp = pose.position + pose.rotation[:, 2] * 1.3 * AXIS_LENGTH_M
        for place in project(camera, above_scalp[None]):
            draw_text(picture, str(head.id), (int(place[0]) - 5, int(place[1])))


def in_degrees(angles: Angles) -> str:
    yaw, pitch, roll = np.degrees(angles)
    return f"yaw {yaw:+.0f}  pitch {pitch:+.0f}  roll {roll:+.0f}"


def shade_depth(depth: np.ndarray, camera: Camera, unit_m: float | None = None) -> np.ndarray:
    """The surface as if lit from the camera, since a plain grey scale hides a face's relief."""
    # In place throughout: fresh arrays of this size cost more than the arithmetic on them.
    metres = depth.astype(np.float32)
    seen = (metres > 0) & (metres < 65535)
    metres *= unit_m or (0.001 if depth.dtype == np.uint16 else 1)
    np.copyto(metres, _FAR_M, where=~seen)
    cv2.GaussianBlur(metres, (5, 5), 0, dst=metres)
    across = cv2.Sobel(metres, cv2.CV_32F, 1, 0, scale=camera.fx / 8)
    down = cv2.Sobel(metres, cv2.CV_32F, 0, 1, scale=camera.fy / 8)
    normal_length = cv2.magnitude(cv2.magnitude(across, down, across), metres, across)
    facing = np.divide(metres, normal_length, out=normal_length)
    light = cv2.convertScaleAbs(facing, alpha=185, beta=70)
    nearness = cv2.convertScaleAbs(metres.clip(0, _FAR_M, metres), alpha=-180 / _FAR_M, beta=255)
    grey = cv2.multiply(light, nearness, scale=1 / 255) * seen
    return cv2.cvtColor(grey, cv2.COLOR_GRAY2BGR)


def draw_axes(picture: np.ndarray, camera: Camera, pose: Pose | Head, thickness: int = 2) -> None:
    """x (red) out of the face, y (green) to the person's left, z (blue) to the scalp."""
    tips = pose.position + AXIS_LENGTH_M * pose.rotation.T
    for axis in np.argsort(-tips[:, 2]):  # the farthest first
        ends = project(camera, np.array([pose.position, tips[axis]]))
        if len(ends):
            start, end = (ends * 2**_SUBPIXEL_BITS).round().astype(int).tolist()
            colour = AXIS_COLOURS[axis]
            cv2.line(picture, start, end, colour, thickness, cv2.LINE_AA, _SUBPIXEL_BITS)


def draw_text(picture: np.ndarray, text: str, corner: tuple[int, int]) -> None:
    """White on a dark shadow, to be legible on any depth."""
    for shift, colour in ((1, (0, 0, 0)), (0, WHITE)):
        place = (corner[0] + shift, corner[1] + shift)
        cv2.putText(picture, text, place, cv2.FONT_HERSHEY_SIMPLEX, 0.5, colour, 1, cv2.LINE_AA)
