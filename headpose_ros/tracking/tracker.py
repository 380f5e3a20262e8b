"""The whole algorithm: follow the heads that are known, and look for more."""

from itertools import chain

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
from headpose_ros.tracking.colour.placed_image import FreezeWatch, PlacedImage
from headpose_ros.tracking.filtering.gating import gate
from headpose_ros.tracking.head import Head
from headpose_ros.tracking.keyframe import keyframe_of
from headpose_ros.tracking.observation import Observation
from headpose_ros.tracking.pipeline import load_pipeline, pipeline_settings
from headpose_ros.tracking.source import follow, measure
from headpose_ros.tracking.tracks.admission import admit, is_head
from headpose_ros.tracking.tracks.seat import Seat, tracks_needed
from headpose_ros.tracking.tracks.track import Track
from headpose_ros.tracking.tracks.track_list import TrackList
from headpose_ros.tracking.up import up_in_view


class HeadTracker:
    """Finds and follows heads in a stream of depth images. One thread at a time may call it."""

    camera: Camera
    settings: Settings

    def __init__(self, camera: Camera, settings: Settings | None = None) -> None:
        self._tracks = TrackList()
        self._loaded: tuple = ()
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
        tilted camera, `camera_pose` is its optical frame in a fixed frame whose z is up. `image` is
        grey or BGR: an array that is aligned to the depth, or a ColorImage.
        """
        step, seen = self._observe(depth, stamp, camera_pose, image)
        if step in (Step.REPEAT, Step.SKIP):
            return [head.copy() for head in self._heads if step is Step.REPEAT]
        tracks, pipeline, settings = self._tracks, self._pipeline, self.settings
        tracks.expire(seen.time_s, settings.memory)
        newcomers = admit(pipeline.search, pipeline.basis, tracks, seen, settings)

        # Known tracks, then a search's candidates, then lost tracks that those turn out to be.
        for track in chain(tracks.by_seniority(), newcomers, tracks.confirm(seen)):
            prior, person, measurements = track.predict(seen), track.person, []
            fused = follow(pipeline.sources, seen, prior, person, track.keyframe_at(seen.time_s))
            if not fused and (measurements := measure(pipeline.sources, seen, prior, person)):
                fused = pipeline.fuse(gate(measurements))
            if not (fused and is_head(fused, track, tracks, seen, settings)):
                self._miss(track, seen)
                continue
            track.correct(seen, prior, fused)
            track.add_evidence(fused.evidence, seen)
            if measurements and track.score.is_confirmed:
                for source in pipeline.sources:
                    source.learn(seen, fused.estimate, measurements, person)
                if not prior.is_new:
                    track.keyframe = keyframe_of(measurements, fused, seen.time_s)

        shown = tracks.prune(seen.time_s, tracks_needed(settings))
        return self._report(shown, seen)

    def reconfigure(self, camera: Camera, settings: Settings) -> None:
        """Takes new intrinsics or settings. Heads keep their ids where their tracks still hold."""
        if not (isinstance(camera, Camera) and isinstance(settings, Settings)):
            raise ValueError(f"expected a Camera and Settings, not {camera!r} and {settings!r}")
        if pipeline_settings(settings) != self._loaded:
            self._pipeline, self._loaded = load_pipeline(settings), pipeline_settings(settings)
            self.reset()
        elif any(settings.value(n) != self.settings.value(n) for n in ("mirrored", "fixed_frame")):
            self.reset()
        self.camera, self.settings = camera.mirrored_if(settings.mirrored), settings

    def reset(self) -> None:
        """Forgets every head. Their ids are not used again."""
        self.clock = Clock()
        self._forget(camera_moves=False)

    @property
    def color_notice(self) -> str:
        """Why an image would not be used although the setting `color` is on. Empty if it would."""
        return self._pipeline.color_notice

    @property
    def used_image(self) -> bool:
        """Whether an image had any part in the last poses. Near by, that part is small."""
        shown = {head.id for head in self._heads}
        return any(track.uses_image for track in self._tracks.live if track.id in shown)

    def mesh(self, head_id: int) -> tuple[np.ndarray, np.ndarray]:
        """The vertices, in the head's frame, and the triangles of what is known of its surface."""
        for track in self._tracks.live + self._tracks.lost:
            if track.id and track.id == head_id:
                return track.vertices(), self._pipeline.basis.model.triangles.copy()
        raise ValueError(f"there is no head {head_id!r}")

    def _forget(self, camera_moves: bool) -> None:
        self._tracks.clear()
        self._pipeline.search.hasten()
        self.seat, self._freeze_watch, self._camera_moves = Seat(), FreezeWatch(), camera_moves
        self._heads: list[Head] = []

    def _observe(
        self,
        depth: np.ndarray,
        stamp: float,
        camera_pose: Pose | None,
        image: np.ndarray | ColorImage | None,
    ) -> tuple[Step, Observation]:
        """Checks all arguments before anything changes, so that a bad one costs no track."""
        depth, stamp = checked_depth(depth, self.camera), checked_stamp(stamp)
        camera_pose = None if camera_pose is None else checked_pose(camera_pose)
        is_wanted = image is not None and self._pipeline.uses_image
        color = checked_image(image, self.camera) if is_wanted else None

        step, camera_moves = self.clock.advance(stamp, depth), camera_pose is not None
        if step is Step.RESTART or camera_moves != self._camera_moves:
            self._forget(camera_moves)
        pixels = DepthImage.wrap(depth, self.settings.depth_unit_m(depth), self.camera.lens)
        up = up_in_view(self.settings, camera_pose)
        seen = Observation(self.clock.time_s, pixels, self.camera, up, camera_pose)
        if color:
            age_s = None if color.stamp is None else stamp - color.stamp
            seen.image = PlacedImage(color, depth, self.camera, age_s, self._freeze_watch)
        return step, seen

    def _miss(self, track: Track, seen: Observation) -> None:
        track.missed_frames, track.keyframe = track.missed_frames + 1, None
        track.score.miss(seen.time_s)
        if track.id and track.missed_frames == 1:
            self._pipeline.search.hasten()

    def _report(self, shown: list[Track], seen: Observation) -> list[Head]:
        heads = [track.head() for track in shown]
        for track in shown:
            if track.person.is_mistaken:
                track.forget_person()
        if self.settings.seat_radius:
            camera_pose = seen.camera_pose or STILL_CAMERA
            heads = self.seat.occupant(heads, seen.time_s, camera_pose, self.settings)
        self._heads = heads
        return [head.copy() for head in heads]
