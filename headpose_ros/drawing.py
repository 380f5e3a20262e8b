"""Pictures of depth, with each head's axes drawn on."""

from collections.abc import Iterable, Sequence

import cv2
import numpy as np

from headpose_ros.compiled import compiled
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
    metres = depth.astype(np.float32, order="C")
    seen = _to_metres(metres, float(unit_m or (0.001 if depth.dtype == np.uint16 else 1)))
    cv2.GaussianBlur(metres, (5, 5), 0, dst=metres)
    padded = cv2.copyMakeBorder(metres, 1, 1, 1, 1, cv2.BORDER_REPLICATE)
    grey = _lit(padded, seen, float(camera.fx), float(camera.fy))
    return cv2.cvtColor(grey, cv2.COLOR_GRAY2BGR)


@compiled
def _to_metres(depth: np.ndarray, unit_m: float) -> np.ndarray:
    """In place, and far away where there is no reading. Returns where there is one."""
    values, seen = depth.reshape(-1), np.empty(depth.size, np.bool_)
    for i in range(len(values)):
        seen[i] = (values[i] > 0) & (values[i] < 65535)
        values[i] = values[i] * np.float32(unit_m) if seen[i] else np.float32(_FAR_M)
    return seen.reshape(depth.shape)


@compiled
def _lit(padded: np.ndarray, seen: np.ndarray, fx: float, fy: float) -> np.ndarray:
    """Brighter where the surface is near and faces the camera."""
    f, grey = np.float32, np.empty(seen.shape, np.uint8)
    for row in range(len(grey)):
        above, below, shown, out = padded[row, 1:], padded[row + 2, 1:], seen[row], grey[row]
        left, here, right = padded[row + 1], padded[row + 1, 1:], padded[row + 1, 2:]
        for i in range(len(out)):
            across, down = (right[i] - left[i]) * f(fx / 2), (below[i] - above[i]) * f(fy / 2)
            z = here[i]
            facing = z / np.sqrt(z * z + across * across + down * down)
            nearness = f(1) - f(0.7 / _FAR_M) * min(z, f(_FAR_M))
            out[i] = np.int32((f(70) + f(185) * facing) * nearness) if shown[i] else 0
    return grey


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
