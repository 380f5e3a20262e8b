"""The whole pipeline: follow the heads that are known, and look for more."""

import math
from functools import partial

import numpy as np

from headpose_ros.geometry.camera import Camera
from headpose_ros.geometry.color_image import ColorImage
from headpose_ros.geometry.pose import STILL_CAMERA, Pose
from headpose_ros.geometry.virtual_camera import DepthImage
from headpose_ros.settings import Settings
from headpose_ros.tracking.arguments import (
    checked_depth,
    checked_image,
    checked_pose,
    checked_stamp,
)
from headpose_ros.tracking.clock import Clock, Step
from headpose_ros.tracking.colour.view import View
from headpose_ros.tracking.head import Head
from headpose_ros.tracking.stages import load_stages
from headpose_ros.tracking.tracks.plausibility import is_taken, is_watched
from headpose_ros.tracking.tracks.roster import Roster
from headpose_ros.tracking.tracks.seat import Seat, with_room_for_passengers
from headpose_ros.tracking.tracks.track import Track
from headpose_ros.tracking.up import up_in_view

KEEP_LOGIT = 1.0  # a known head need only convince the pose network
LONGEST_GAP_S = 0.5


class HeadTracker:
    """Finds and follows heads in a stream of depth images. One thread at a time may call it."""

    camera: Camera
    settings: Settings

    def __init__(self, camera: Camera, settings: Settings | None = None) -> None:
        self._roster = Roster()
        self._loaded: tuple[str, bool, str] | None = None
        self.reconfigure(camera, Settings() if settings is None else settings)

    def update(
        self,
        depth: np.ndarray,
        stamp: float,
        camera_pose: Pose | None = None,
        image: np.ndarray | ColorImage | None = None,
    ) -> list[Head]:
        """The heads in this depth image, in its optical frame, the primary one first.

        `depth` is uint16 millimetres or float32 metres, and `stamp` is in seconds. For a moving or
        tilted camera, `camera_pose` is its optical frame in a fixed frame whose z is up. For the
        setting `fallback`, `image` is a grey or BGR image of the same moment, aligned to the depth.
        """
        settings, fallback = self._in_force, self._stages.fallback
        depth, stamp = checked_depth(depth, self.camera), checked_stamp(stamp)
        pixels = DepthImage.wrap(depth, settings.depth_unit_m(depth), self.camera.lens)
        given = None if camera_pose is None else checked_pose(camera_pose)
        camera, up, view = given or STILL_CAMERA, up_in_view(settings, given), None
        if image is not None and fallback:
            image = image.pixels if isinstance(image, ColorImage) else image
            view = View(pixels, checked_image(image, self.camera), self.camera, camera, up, stamp)

        step = self.clock.advance(stamp, depth)
        if step in (Step.REPEAT, Step.SKIP):
            return self._heads if step is Step.REPEAT else []
        if step is Step.RESTART or (given is not None) != self._camera_moves:
            self._forget()
        self._advance(self.clock.time_s, given is not None)
        self._follow(pixels, up, camera, view)
        self._search(pixels, up, camera, view)
        self._roster.rank(settings.max_heads)
        tracks = self._roster.in_view
        heads = [fallback.head(t, view) if fallback and view else t.head for t in tracks]
        self._heads: list[Head] = (
            self.seat.occupant(heads, stamp, camera, settings) if settings.seat_radius else heads
        )
        return self._heads

    def reconfigure(self, camera: Camera, settings: Settings) -> None:
        """Takes new intrinsics or settings. Heads keep their ids where their tracks still hold."""
        if not (isinstance(camera, Camera) and isinstance(settings, Settings)):
            raise ValueError(f"expected a Camera and Settings, not {camera!r} and {settings!r}")
        wanted = (settings.model_folder, settings.fallback, settings.fallback_model)
        if wanted != self._loaded:
            self._stages, self._loaded = load_stages(settings, self._roster), wanted
            self.reset()
        elif (
            settings.method != self.settings.method
            or settings.mirrored != self.settings.mirrored
            or settings.fixed_frame != self.settings.fixed_frame
        ):
            self.reset()
        self.camera, self.settings = camera.mirrored_if(settings.mirrored), settings
        self._in_force = with_room_for_passengers(settings)

    def reset(self) -> None:
        """Forgets every head. Their ids are not used again."""
        self.clock = Clock()
        self._forget()

    def _forget(self) -> None:
        self._roster.clear()
        self._hasten_search()
        self.seat = Seat()
        self._stamp = -math.inf
        self._camera_moves = False

    def mesh(self, head_id: int) -> tuple[np.ndarray, np.ndarray]:
        """The vertices, in the head's frame, and the triangles of what is known of its surface."""
        for track in self._roster.in_view + self._roster.lost:
            if track.id == head_id:
                return track.vertices(), self._stages.basis.model.triangles.copy()
        raise ValueError(f"there is no head {head_id!r}")

    def _advance(self, stamp: float, camera_moves: bool) -> None:
        if not 0 < stamp - self._stamp < LONGEST_GAP_S:  # the motion so far tells nothing
            for track in list(self._roster.in_view):
                self._roster.lose(track)
            self._hasten_search()
        self._stamp, self._camera_moves = stamp, camera_moves
        self._roster.expire(stamp)

    def _follow(self, depth: DepthImage, up: np.ndarray, camera: Pose, view: View | None) -> None:
        fallback, followed = self._stages.fallback, list[np.ndarray]()
        for track in list(self._roster.in_view):
            by_depth = partial(self._follow_in_depth, track, depth, up, camera, followed)
            found = fallback.follow(track, view, by_depth) if fallback and view else by_depth()
            if found and is_watched(track.position, camera, self.settings.watch_box):
                followed.append(track.centre)
            else:
                self._roster.lose(track)
                self._hasten_search()

    def _follow_in_depth(
        self, track: Track, depth: DepthImage, up: np.ndarray, camera: Pose, taken: list[np.ndarray]
    ) -> bool:
        method, predicted = self.settings.method, track.predict(self._stamp, camera)
        sighting = self._stages.sighter.look(depth, predicted.centre, up, method, KEEP_LOGIT)
        if sighting is None or is_taken(sighting.centre, taken):
            return False
        track.follow(sighting, predicted, self._stamp, camera, method)
        return True

    def _search(self, depth: DepthImage, up: np.ndarray, camera: Pose, view: View | None) -> None:
        basis, _, search, fallback = self._stages
        stamp, settings = self._stamp, self._in_force
        for sighting in search.newcomers(depth, stamp, self.camera, camera, up, settings):
            track = self._roster.recognise(sighting, stamp, camera) or Track(basis)
            track.start(sighting, stamp, camera, settings.method)
            self._admit(track, camera)
        for track in fallback.newcomers(view) if fallback and view else ():
            self._admit(track, camera)

    def _admit(self, track: Track, camera: Pose) -> None:
        if is_watched(track.position, camera, self.settings.watch_box):
            self._roster.admit(track)

    def _hasten_search(self) -> None:
        self._stages.search.hasten()
        if self._stages.fallback:
            self._stages.fallback.hasten()
