"""The whole pipeline: follow the heads that are known, and look for more."""

import math

import numpy as np

from headpose_ros.tracking import model_folder
from headpose_ros.tracking.arguments import checked_depth, checked_pose, checked_stamp
from headpose_ros.tracking.camera import Camera
from headpose_ros.tracking.detector import Detector
from headpose_ros.tracking.head import Head, Pose
from headpose_ros.tracking.head_model import HeadModel
from headpose_ros.tracking.plausibility import is_taken, is_watched
from headpose_ros.tracking.roster import Roster
from headpose_ros.tracking.search import Search
from headpose_ros.tracking.settings import Settings
from headpose_ros.tracking.sighting import Sighter, Sighting
from headpose_ros.tracking.surface import ShapeBasis
from headpose_ros.tracking.track import Track
from headpose_ros.tracking.virtual_camera import DepthImage
from headpose_ros.tracking.warm_up import warm_up

UP_IN_IMAGE = {"top": (0, -1, 0), "bottom": (0, 1, 0), "left": (-1, 0, 0), "right": (1, 0, 0)}
STILL_CAMERA = Pose(np.zeros(3), np.eye(3))

KEEP_LOGIT = 1.0  # a known head need only convince the pose network
LONGEST_GAP_S = 0.5


class HeadTracker:
    """Finds and follows heads in a stream of depth images. One thread at a time may call it."""

    camera: Camera
    settings: Settings

    def __init__(self, camera: Camera, settings: Settings | None = None) -> None:
        self._roster = Roster()
        self._folder: str | None = None
        self.reconfigure(camera, Settings() if settings is None else settings)

    def update(
        self, depth: np.ndarray, stamp: float, camera_pose: Pose | None = None
    ) -> list[Head]:
        """The heads in this image, in its optical frame, the primary one first.

        `depth` is uint16 millimetres or float32 metres, and `stamp` is in seconds. For a moving or
        tilted camera, `camera_pose` is its optical frame in a fixed frame whose z is up.
        """
        pixels, stamp = checked_depth(depth, self.camera), checked_stamp(stamp)
        camera = STILL_CAMERA if camera_pose is None else checked_pose(camera_pose)
        up = self._up if camera_pose is None else camera.rotation[2]
        image = DepthImage.wrap(pixels, self.settings.depth_scale, self.camera.lens)

        self._advance(stamp, camera_pose is not None)
        self._follow(image, up, camera)
        for sighting in self._search.newcomers(
            image, stamp, self.camera, camera, up, self.settings
        ):
            self._acquire(sighting, camera)
        self._roster.rank(self.settings.max_heads)
        return [track.head for track in self._roster.in_view]

    def reconfigure(self, camera: Camera, settings: Settings) -> None:
        """Takes new intrinsics or settings. Heads keep their ids where their tracks still hold."""
        if not (isinstance(camera, Camera) and isinstance(settings, Settings)):
            raise ValueError(f"expected a Camera and Settings, not {camera!r} and {settings!r}")
        if settings.model_folder != self._folder:
            self._load(settings.model_folder)
        elif (
            settings.method != self.settings.method
            or settings.fixed_frame != self.settings.fixed_frame
        ):
            self.reset()
        self.camera, self.settings = camera, settings
        self._up = np.array(UP_IN_IMAGE[settings.up], float)

    def reset(self) -> None:
        """Forgets every head. Their ids are not used again."""
        self._roster.clear()
        self._search.hasten()
        self._stamp = -math.inf
        self._camera_moves = False

    def mesh(self, head_id: int) -> tuple[np.ndarray, np.ndarray]:
        """The vertices, in the head's frame, and the triangles of what is known of its surface."""
        for track in self._roster.in_view + self._roster.lost:
            if track.id == head_id:
                return track.vertices(), self._basis.model.triangles.copy()
        raise ValueError(f"there is no head {head_id!r}")

    def _load(self, folder: str) -> None:
        path = model_folder.open_model_folder(folder)
        model = HeadModel.load(path / model_folder.HEAD_MODEL)
        detector = Detector(path / model_folder.DETECTOR)
        sighter = Sighter(path / model_folder.POSE_NETWORK, model.keypoints_m)
        self._sighter, self._basis = sighter, ShapeBasis(model)
        self._search = Search(detector, sighter, self._roster)
        self._folder = folder
        self.reset()
        warm_up(detector, sighter, self._basis)

    def _advance(self, stamp: float, camera_moves: bool) -> None:
        if stamp < self._stamp or camera_moves != self._camera_moves:
            self.reset()
        elif not 0 < stamp - self._stamp < LONGEST_GAP_S:  # the motion so far tells nothing
            for track in list(self._roster.in_view):
                self._roster.lose(track)
            self._search.hasten()
        self._stamp, self._camera_moves = stamp, camera_moves
        self._roster.expire(stamp)

    def _follow(self, image: DepthImage, up: np.ndarray, camera: Pose) -> None:
        method, followed = self.settings.method, list[np.ndarray]()
        for track in list(self._roster.in_view):
            predicted = track.predict(self._stamp, camera)
            sighting = self._sighter.look(image, predicted.centre, up, method, KEEP_LOGIT)
            if sighting and not is_taken(sighting.centre, followed):
                track.follow(sighting, predicted, self._stamp, camera, method)
                if is_watched(track.position, camera, self.settings.watch_box):
                    followed.append(track.centre)
                    continue
            self._roster.lose(track)
            self._search.hasten()

    def _acquire(self, sighting: Sighting, camera: Pose) -> None:
        track = self._roster.recognise(sighting, self._stamp, camera) or Track(self._basis)
        track.start(sighting, self._stamp, camera, self.settings.method)
        if is_watched(track.position, camera, self.settings.watch_box):
            self._roster.admit(track)
