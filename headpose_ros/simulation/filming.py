"""Turns a scene that changes with time into a stream of frames."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from headpose_ros.geometry.camera import Camera
from headpose_ros.geometry.color_image import ColorImage
from headpose_ros.recordings.frame import Frame
from headpose_ros.simulation.anatomy import Face
from headpose_ros.simulation.portrait import portrait
from headpose_ros.simulation.renderer import render
from headpose_ros.simulation.scenes import Scene
from headpose_ros.simulation.sensors import Sensor, to_millimetres
from headpose_ros.tracking.shape.head_model import centre_of

RATE_HZ = 30
FIRST_STAMP_NS = 10**9  # to TF, a stamp of zero means "the latest"
COLOUR_CAMERA = Camera(fx=615, fy=615, cx=319.5, cy=239.5, width=640, height=480)  # a D435's
MARGIN_PX = 24


@dataclass(frozen=True)
class Clip:
    scene_at: Callable[[float], Scene]  # seconds from the start
    seconds: float
    sensor: Sensor
    camera: Camera = COLOUR_CAMERA
    seed: int = 0
    faces: Sequence[Face] = ()  # one for each head; with them, the frames have aligned colour

    def __len__(self) -> int:
        return max(round(self.seconds * RATE_HZ), 1)

    def __iter__(self) -> Iterator[Frame]:
        """Stereo matching is slow, so only heads and whatever moved are captured anew."""
        rng = np.random.default_rng(self.seed)
        depth = np.zeros((self.camera.height, self.camera.width), np.uint16)
        before = np.full(depth.shape, np.nan, np.float32)
        for index in range(len(self)):
            scene = self.scene_at(index / RATE_HZ)
            exact, _ = render(scene.mesh, self.camera)
            left, top, width, height = self._changed(scene, exact != before)
            depth, before = depth.copy(), exact
            if width:
                window = self.camera.window(left, top, width, height)
                captured = self.sensor.capture(scene.mesh, window, rng)
                depth[top : top + height, left : left + width] = to_millimetres(captured)
            stamp_ns = FIRST_STAMP_NS + index * 10**9 // RATE_HZ
            yield Frame(
                depth,
                stamp_ns,
                self.camera,
                camera_pose=scene.camera,
                truth=scene.heads,
                image=self._image(scene),
            )

    def _image(self, scene: Scene) -> ColorImage | None:
        faces = list(zip(self.faces, scene.heads, strict=False))
        return ColorImage(portrait(scene.mesh, faces, self.camera), self.camera) if faces else None

    def _changed(self, scene: Scene, moved: np.ndarray) -> tuple[int, ...]:
        mask = moved.astype(np.uint8)
        for head in scene.heads:
            u, v, z = self.camera.matrix @ centre_of(*head)
            if z > 0.1:
                cv2.circle(mask, (int(u / z), int(v / z)), int(0.14 * self.camera.fy / z), (1,))
        left, top, width, height = cv2.boundingRect(mask)
        if not width:
            return 0, 0, 0, 0
        right = min(left + width + MARGIN_PX, self.camera.width)
        bottom = min(top + height + MARGIN_PX, self.camera.height)
        left, top = max(left - MARGIN_PX, 0), max(top - MARGIN_PX, 0)
        return left, top, right - left, bottom - top
