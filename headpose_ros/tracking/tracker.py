"""The whole pipeline: follow the heads that are known, and look for more."""

import math

import numpy as np

from headpose_ros.tracking import model_folder
from headpose_ros.tracking.arguments import checked_depth, checked_pose, checked_stamp
from headpose_ros.tracking.camera import Camera
from headpose_ros.tracking.detector import Detector
from headpose_ros.tracking.head import Head, Pose
from headpose_ros.tracking.head_model import HeadModel
from headpose_ros.tracking.plausibility import is_on_a_body, is_taken, is_watched
from headpose_ros.tracking.roster import Roster
from headpose_ros.tracking.settings import Settings
from headpose_ros.tracking.sighting import Sighter, Sighting
from headpose_ros.tracking.surface import ShapeBasis
from headpose_ros.tracking.track import Track
from headpose_ros.tracking.virtual_camera import DepthImage
from headpose_ros.tracking.warm_up import warm_up

UP_IN_IMAGE = {"top": (0, -1, 0), "bottom": (0, 1, 0), "left": (-1, 0, 0), "right": (1, 0, 0)}
STILL_CAMERA = Pose(np.zeros(3), np.eye(3))

# A new head must convince both networks together; a known one only the pose network.
ACQUIRE_LOGIT, ON_A_BODY_LOGIT, KEEP_LOGIT = 5.7, 3.0, 1.0
SEARCH_EVERY_S, SEARCH_FOR_LOST_S = 0.16, 0.09
LONGEST_GAP_S = 0.5
MOST_FALSE_LEADS = 4
PROPOSAL_SLACK_M = 0.2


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
        wait_s = SEARCH_FOR_LOST_S if self._roster.lost else SEARCH_EVERY_S
        if stamp - self._searched_at > wait_s:
            self._search(image, up, camera)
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
        self._stamp = self._searched_at = -math.inf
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
        self._detector, self._sighter, self._basis = detector, sighter, ShapeBasis(model)
        self._folder = folder
        self.reset()
        warm_up(detector, sighter, self._basis)

    def _advance(self, stamp: float, camera_moves: bool) -> None:
        if stamp < self._stamp or camera_moves != self._camera_moves:
            self.reset()
        elif not 0 < stamp - self._stamp < LONGEST_GAP_S:  # the motion so far tells nothing
            for track in list(self._roster.in_view):
                self._roster.lose(track)
            self._searched_at = -math.inf
        self._stamp, self._camera_moves = stamp, camera_moves
        self._roster.expire(stamp)

    def _follow(self, image: DepthImage, up: np.ndarray, camera: Pose) -> None:
        method, followed = self.settings.method, list[np.ndarray]()
        for track in list(self._roster.in_view):
            predicted = track.predict(self._stamp, camera)
            sighting = self._sighter.look(image, predicted.centre, up, method, acquiring=False)
            if (
                sighting
                and sighting.presence > KEEP_LOGIT
                and not is_taken(sighting.centre, followed)
            ):
                track.follow(sighting, predicted, self._stamp, camera, method)
                if is_watched(track.position, camera, self.settings.watch_box):
                    followed.append(track.centre)
                    continue
            self._roster.lose(track)
            self._searched_at = -math.inf

    def _search(self, image: DepthImage, up: np.ndarray, camera: Pose) -> None:
        self._searched_at, settings, false_leads = self._stamp, self.settings, 0
        for centre, logit in self._detector.propose(image, self.camera, up):
            known = [track.centre for track in self._roster.in_view]
            if false_leads == MOST_FALSE_LEADS:
                break
            if (
                is_taken(centre, known)
                or not self._roster.has_room(centre, settings.max_heads)
                or not is_watched(centre, camera, settings.watch_box, PROPOSAL_SLACK_M)
            ):
                continue
            needed = ACQUIRE_LOGIT + ON_A_BODY_LOGIT * is_on_a_body(centre, known, up)
            sighting = self._sighter.look(image, centre, up, settings.method, acquiring=True)
            if sighting is None or sighting.presence + logit < needed:
                false_leads += 1
            elif not is_taken(sighting.centre, known):
                self._acquire(sighting, camera)

    def _acquire(self, sighting: Sighting, camera: Pose) -> None:
        track = self._roster.recognise(sighting, self._stamp, camera) or Track(self._basis)
        track.start(sighting, self._stamp, camera, self.settings.method)
        if is_watched(track.position, camera, self.settings.watch_box):
            self._roster.admit(track)
