"""The whole pipeline: follow the heads that are known, and look for more."""

import math
from dataclasses import replace
from itertools import count

import numpy as np

from headpose_ros.tracking import icp, model_folder
from headpose_ros.tracking.arguments import checked_depth, checked_pose, checked_stamp
from headpose_ros.tracking.camera import Camera
from headpose_ros.tracking.detector import Detector
from headpose_ros.tracking.head import Head, Pose
from headpose_ros.tracking.head_model import CENTRE_M, HeadModel
from headpose_ros.tracking.personal_shape import ShapeBasis
from headpose_ros.tracking.settings import Settings
from headpose_ros.tracking.sighting import Sighter, Sighting
from headpose_ros.tracking.track import Track
from headpose_ros.tracking.tune import T
from headpose_ros.tracking.virtual_camera import DepthImage
from headpose_ros.tracking.warm_up import warm_up

UP_IN_IMAGE = {"top": (0, -1, 0), "bottom": (0, 1, 0), "left": (-1, 0, 0), "right": (1, 0, 0)}
STILL_CAMERA = Pose(np.zeros(3), np.eye(3))

SEARCH_ALONE_S, SEARCH_IN_COMPANY_S = 0.09, 0.16
LONGEST_GAP_S = 0.5
MEMORY_S = 5.0
ONE_HEAD_M = 0.14  # no two centres are nearer each other
CLEARLY_NEARER_M = 0.15
MOST_FALSE_LEADS = 4


class HeadTracker:
    """Finds and follows heads in a stream of depth images. One thread at a time may call it."""

    def __init__(self, camera: Camera, settings: Settings | None = None) -> None:
        self._ids = count(1)
        self._folder: str | None = None
        self.reset()
        self.reconfigure(camera, Settings() if settings is None else settings)

    def reconfigure(self, camera: Camera, settings: Settings) -> None:
        """Takes new intrinsics or settings. Heads keep their ids."""
        if not (isinstance(camera, Camera) and isinstance(settings, Settings)):
            raise ValueError(f"expected a Camera and Settings, not {camera!r} and {settings!r}")
        if settings.model_folder != self._folder:
            self._load(settings.model_folder)
        elif (settings.method, settings.fixed_frame) != (
            self.settings.method,
            self.settings.fixed_frame,
        ):
            self.reset()
        self.camera, self.settings = camera, settings
        self._up = np.array(UP_IN_IMAGE[settings.up], float)

    def reset(self) -> None:
        """Forgets every head. Their ids are not used again."""
        self._tracks: list[Track] = []
        self._lost: list[Track] = []
        self._primary: Track | None = None
        self._stamp = self._searched_at = -math.inf
        self._camera_moves = False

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
        heads = self._follow(image, up, camera)
        if stamp - self._searched_at > (SEARCH_IN_COMPANY_S if heads else SEARCH_ALONE_S):
            self._search(image, up, camera, heads)
        return self._ranked(heads)

    def mesh(self, head_id: int) -> tuple[np.ndarray, np.ndarray]:
        """The vertices, in the head's frame, and the triangles of what is known of its surface."""
        for track in self._tracks + self._lost:
            if track.id == head_id:
                points = track.shape.surface[icp.POINT : icp.NORMAL].T
                return points + CENTRE_M, self._basis.model.triangles.copy()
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
            for track in list(self._tracks):
                self._lose(track)
            self._searched_at = -math.inf
        self._stamp, self._camera_moves = stamp, camera_moves
        self._lost = [track for track in self._lost if stamp - track.filter.stamp < MEMORY_S]

    def _follow(self, image: DepthImage, up: np.ndarray, camera: Pose) -> dict[Track, Head]:
        heads: dict[Track, Head] = {}
        method = self.settings.method
        for track in list(self._tracks):
            predicted = track.predict(self._stamp, camera)
            sighting = self._sighter.look(image, predicted.centre, up, method, acquiring=False)
            if sighting and sighting.presence > T["keep"] and self._is_free(sighting.centre, heads):
                head = track.follow(sighting, predicted, self._stamp, camera, method)
                if self._is_watched(head.position, camera):
                    heads[track] = head
                    continue
            self._lose(track)
        return heads

    def _search(
        self, image: DepthImage, up: np.ndarray, camera: Pose, heads: dict[Track, Head]
    ) -> None:
        self._searched_at, false_leads = self._stamp, 0
        for centre, score in self._detector.propose(image, self.camera, up):
            if false_leads == MOST_FALSE_LEADS:
                break
            if not (self._is_free(centre, heads) and self._is_watched(centre, camera, 0.2)):
                continue
            if len(heads) >= self.settings.max_heads and not any(
                _range_m(head) > math.hypot(*centre) + CLEARLY_NEARER_M for head in heads.values()
            ):
                continue
            sighting = self._sighter.look(image, centre, up, self.settings.method, acquiring=True)
            if not sighting or sighting.presence + math.log(score / (1.001 - score)) < T["acquire"]:
                false_leads += 1
            elif self._is_free(sighting.centre, heads):
                self._acquire(sighting, camera, heads)

    def _acquire(self, sighting: Sighting, camera: Pose, heads: dict[Track, Head]) -> None:
        track = self._recognise(sighting, camera) or Track(0, self._basis)
        head = track.start(sighting, self._stamp, camera, self.settings.method)
        if self._is_watched(head.position, camera):
            if track.id:
                self._lost.remove(track)
            else:
                track.id = next(self._ids)
            self._tracks.append(track)
            heads[track] = replace(head, id=track.id)

    def _recognise(self, sighting: Sighting, camera: Pose) -> Track | None:
        """The lost head that could have got here, and whose shape fits."""
        best, least = None, math.inf
        centre = camera.position + camera.rotation @ sighting.centre
        for track in self._lost:
            reach_m = min(0.3 + 1.5 * (self._stamp - track.filter.stamp), 1.0)
            away = math.dist(centre, track.filter.predict(self._stamp).centre) / reach_m
            if (
                away < 1
                and (misfit := track.misfit(sighting)) < T["same"]
                and away + misfit < least
            ):
                best, least = track, away + misfit
        return best

    def _ranked(self, heads: dict[Track, Head]) -> list[Head]:
        """Nearest first, but the primary head stays so until another is clearly nearer."""
        self._tracks.sort(
            key=lambda track: _range_m(heads[track]) - CLEARLY_NEARER_M * (track is self._primary)
        )
        for track in self._tracks[self.settings.max_heads :]:
            self._lose(track)
        self._primary = self._tracks[0] if self._tracks else self._primary
        return [heads[track] for track in self._tracks]

    def _lose(self, track: Track) -> None:
        self._tracks.remove(track)
        self._lost = [*self._lost[-15:], track]
        self._searched_at = -math.inf

    def _is_free(self, centre: np.ndarray, heads: dict[Track, Head]) -> bool:
        taken = (head.position + head.rotation @ CENTRE_M for head in heads.values())
        return all(math.dist(centre, other) > ONE_HEAD_M for other in taken)

    def _is_watched(self, point: np.ndarray, camera: Pose, margin_m: float = 0.0) -> bool:
        if not (box := self.settings.watch_box):
            return True
        place = (camera.position + camera.rotation @ point).tolist()
        return all(box[i] - margin_m <= place[i] <= box[3 + i] + margin_m for i in range(3))


def _range_m(head: Head) -> float:
    return math.hypot(*head.position.tolist())
