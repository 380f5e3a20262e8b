"""The whole pipeline: follow the heads that are known, and look for more."""

import math
from dataclasses import replace
from functools import partial

import numpy as np

from headpose_ros.tracking import model_folder
from headpose_ros.tracking.arguments import (
    checked_depth,
    checked_image,
    checked_pose,
    checked_stamp,
)
from headpose_ros.tracking.camera import Camera
from headpose_ros.tracking.detector import Detector
from headpose_ros.tracking.fallback import Fallback
from headpose_ros.tracking.head import Head, Pose
from headpose_ros.tracking.head_model import HeadModel
from headpose_ros.tracking.plausibility import is_taken, is_watched
from headpose_ros.tracking.roster import Roster
from headpose_ros.tracking.search import Search
from headpose_ros.tracking.seat import LEAST_TRACKS, Seat
from headpose_ros.tracking.settings import Settings
from headpose_ros.tracking.sighting import Sighter
from headpose_ros.tracking.surface import ShapeBasis
from headpose_ros.tracking.track import Track
from headpose_ros.tracking.up import UP_IN_IMAGE, up_in_view  # noqa: F401
from headpose_ros.tracking.view import View
from headpose_ros.tracking.virtual_camera import DepthImage
from headpose_ros.tracking.warm_up import warm_up

STILL_CAMERA = Pose(np.zeros(3), np.eye(3))

KEEP_LOGIT = 1.0  # a known head need only convince the pose network
LONGEST_GAP_S = 0.5
CLOCK_JITTER_S = 0.02  # a stamp that goes back by more is a new recording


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
        image: np.ndarray | None = None,
    ) -> list[Head]:
        """The heads in this depth image, in its optical frame, the primary one first.

        `depth` is uint16 millimetres or float32 metres, and `stamp` is in seconds. For a moving or
        tilted camera, `camera_pose` is its optical frame in a fixed frame whose z is up. For the
        setting `fallback`, `image` is a grey or BGR image of the same moment, aligned to the depth.
        """
        settings, stamp = self._in_force, checked_stamp(stamp)
        pixels = DepthImage.wrap(
            checked_depth(depth, self.camera), settings.depth_scale, self.camera.lens
        )
        given = None if camera_pose is None else checked_pose(camera_pose)
        camera, up, view = given or STILL_CAMERA, up_in_view(settings, given), None
        if image is not None:
            if not self._fallback:
                raise ValueError("an image is of use only with Settings(fallback=True)")
            view = View(pixels, checked_image(image, self.camera), self.camera, camera, up, stamp)

        self._advance(stamp, given is not None)
        self._follow(pixels, up, camera, view)
        for sighting in self._search.newcomers(pixels, stamp, self.camera, camera, up, settings):
            track = self._roster.recognise(sighting, stamp, camera) or Track(self._basis)
            track.start(sighting, stamp, camera, settings.method)
            self._admit(track, camera)
        if self._fallback and view:
            for track in self._fallback.newcomers(view):
                self._admit(track, camera)
        self._roster.rank(settings.max_heads)
        heads = [self._head(track, view) for track in self._roster.in_view]
        return self.seat.occupant(heads, stamp, camera, settings) if settings.seat_radius else heads

    def reconfigure(self, camera: Camera, settings: Settings) -> None:
        """Takes new intrinsics or settings. Heads keep their ids where their tracks still hold."""
        if not (isinstance(camera, Camera) and isinstance(settings, Settings)):
            raise ValueError(f"expected a Camera and Settings, not {camera!r} and {settings!r}")
        wanted = (settings.model_folder, settings.fallback, settings.fallback_model)
        if wanted != self._loaded:
            self._load(settings)
            self._loaded = wanted
        elif (
            settings.method != self.settings.method
            or settings.fixed_frame != self.settings.fixed_frame
        ):
            self.reset()
        self.camera, self.settings = camera, settings
        # Or a passenger who is nearer would take the only track from the seat's occupant.
        tracks = (
            max(settings.max_heads, LEAST_TRACKS) if settings.seat_radius else settings.max_heads
        )
        self._in_force = replace(settings, max_heads=tracks)

    def reset(self) -> None:
        """Forgets every head. Their ids are not used again."""
        self._roster.clear()
        self._hasten_search()
        self.seat = Seat()
        self._stamp = -math.inf
        self._camera_moves = False

    def mesh(self, head_id: int) -> tuple[np.ndarray, np.ndarray]:
        """The vertices, in the head's frame, and the triangles of what is known of its surface."""
        for track in self._roster.in_view + self._roster.lost:
            if track.id == head_id:
                return track.vertices(), self._basis.model.triangles.copy()
        raise ValueError(f"there is no head {head_id!r}")

    def _load(self, settings: Settings) -> None:
        path = model_folder.open_model_folder(settings.model_folder)
        model = HeadModel.load(path / model_folder.HEAD_MODEL)
        detector = Detector(path / model_folder.DETECTOR)
        sighter = Sighter(path / model_folder.POSE_NETWORK, model.keypoints_m)
        basis = ShapeBasis(model)
        try:
            warm_up(detector, sighter, basis)
        except Exception as error:  # ONNX Runtime's errors share no narrower base
            raise ValueError(f"{path} holds networks that headpose cannot run: {error}") from error
        self._fallback = (
            Fallback(settings.fallback_model, basis, self._roster) if settings.fallback else None
        )
        self._sighter, self._basis = sighter, basis
        self._search = Search(detector, sighter, self._roster)
        self.reset()

    def _advance(self, stamp: float, camera_moves: bool) -> None:
        if stamp < self._stamp - CLOCK_JITTER_S or camera_moves != self._camera_moves:
            self.reset()
        elif not 0 < stamp - self._stamp < LONGEST_GAP_S:  # the motion so far tells nothing
            for track in list(self._roster.in_view):
                self._roster.lose(track)
            self._hasten_search()
        self._stamp, self._camera_moves = stamp, camera_moves
        self._roster.expire(stamp)

    def _follow(self, depth: DepthImage, up: np.ndarray, camera: Pose, view: View | None) -> None:
        followed = list[np.ndarray]()
        for track in list(self._roster.in_view):
            by_depth = partial(self._follow_in_depth, track, depth, up, camera, followed)
            found = (
                self._fallback.follow(track, view, by_depth)
                if self._fallback and view
                else by_depth()
            )
            if found and is_watched(track.position, camera, self.settings.watch_box):
                followed.append(track.centre)
            else:
                self._roster.lose(track)
                self._hasten_search()

    def _follow_in_depth(
        self, track: Track, depth: DepthImage, up: np.ndarray, camera: Pose, taken: list[np.ndarray]
    ) -> bool:
        method, predicted = self.settings.method, track.predict(self._stamp, camera)
        sighting = self._sighter.look(depth, predicted.centre, up, method, KEEP_LOGIT)
        if sighting is None or is_taken(sighting.centre, taken):
            return False
        track.follow(sighting, predicted, self._stamp, camera, method)
        return True

    def _admit(self, track: Track, camera: Pose) -> None:
        if is_watched(track.position, camera, self.settings.watch_box):
            self._roster.admit(track)

    def _hasten_search(self) -> None:
        self._search.hasten()
        if self._fallback:
            self._fallback.hasten()

    def _head(self, track: Track, view: View | None) -> Head:
        from_image = view and track in view.posed
        return self._fallback.head(track) if self._fallback and from_image else track.head
