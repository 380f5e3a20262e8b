"""The face mesh as a measurement source. It gives orientation and bearing; depth gives range."""

import math

import numpy as np

from headpose_ros.geometry.virtual_camera import look_at
from headpose_ros.tracking import tuning
from headpose_ros.tracking.angles import FACING, aside_rad
from headpose_ros.tracking.clock import has_passed
from headpose_ros.tracking.colour.face_crop import FaceWindow, window_round
from headpose_ros.tracking.colour.face_depth import FaceDepth, face_depth
from headpose_ros.tracking.colour.face_mesh import GENERIC_FACE, FaceFit, FaceMesh, fit_face
from headpose_ros.tracking.colour.face_template import FaceTemplate
from headpose_ros.tracking.colour.placed_image import PlacedImage
from headpose_ros.tracking.filtering.estimate import (
    Estimate,
    about_point,
    retract,
    retract_in_body,
    rotated,
)
from headpose_ros.tracking.filtering.measurement import Measurement, surest
from headpose_ros.tracking.keyframe import Keyframe
from headpose_ros.tracking.observation import Observation
from headpose_ros.tracking.shape.person import Person
from headpose_ros.tracking.source import Prior, Source, made_by
from headpose_ros.tracking.tracks.plausibility import across_sight_m

NAME = "mesh"
MOST_AIMS = 3
# Of an error along and about the line of sight's x, y and z. Roll is the easiest to see.
_PER_RADIAN = np.array([tuning.LEVER_M, tuning.LEVER_M, 0.0, 1.0, 1.0, 0.5])


class MeshSource(Source):
    name = NAME

    def __init__(self, mesh: FaceMesh, without_depth: bool) -> None:
        """`without_depth` also follows a face where the depth shows nothing: the fallback."""
        self._mesh, self._without_depth = mesh, without_depth
        self._generic_m = np.load(GENERIC_FACE).astype(float)
        self._middle_m = self._generic_m.mean(0)

    def measure(self, seen: Observation, prior: Prior, person: Person) -> Measurement | None:
        image, by_depth = seen.image, prior.measured
        is_last_resort = self._without_depth and by_depth is None
        if not image or not (is_last_resort or _is_worth_a_look(seen.time_s, prior, person)):
            return None
        if not image.is_usable or (by_depth and image.is_frozen):
            return None
        expected = _expected(prior, person, seen.up)
        found = self._find(image, expected, person.face.size, prior.is_new)
        if found is None:
            return None
        presence, fit = found

        surface, size = _size_by_depth(seen, image, fit, person.face.size)
        if size is None:  # a picture, someone else's face, or one that the camera cannot measure
            if not (by_depth or (self._without_depth and not surface.is_whole)):
                return None
        elif (prior.is_new or prior.evidence < tuning.CLUTTER_LOGIT) and surface.is_flat:
            return None
        range_sigma = tuning.FACE_SIZE_SIGMA / (3 if size else 1)
        estimate = self._head_pose(fit, size or person.face.size, range_sigma, image)
        if across_sight_m(estimate.centre, (by_depth or expected).centre) > tuning.ONE_HEAD_M / 2:
            return None
        bias = estimate.covariance / 2  # the mesh reads each person's level a little differently
        detail = (size, estimate) if size else None
        if prior.rate is not None:
            estimate = _brought_up_to_date(estimate, prior.rate, image.age_s)
        evidence = min(presence, tuning.MOST_FACE_LOGIT)
        return Measurement(
            NAME, estimate, evidence, bias, from_image=True, has_depth=bool(size), detail=detail
        )

    def follow(
        self, seen: Observation, prior: Prior, person: Person, keyframe: Keyframe
    ) -> np.ndarray | None:
        image, template = seen.image, person.face.template
        if not (template and image and image.is_usable) or image.is_frozen or prior.rate is None:
            return None
        step = template.step_in(image, keyframe.step_to(prior.predicted), prior.rate)
        if step is not None and self._has_depth(keyframe.moved_by(step).estimate, seen):
            return step
        person.face.was_lost = True
        return None

    def learn(
        self, seen: Observation, fused: Estimate, measurements: list[Measurement], person: Person
    ) -> None:
        person.face.template = None
        if (own := made_by(NAME, measurements)) and own.detail and seen.image:
            size, head = own.detail
            person.face.learn_size(size)
            # After a loss the mesh was aimed badly, and its first reading is not built upon.
            was_lost, person.face.was_lost = person.face.was_lost, False
            if own is surest(measurements) and not was_lost:
                points_m = self._middle_m + size * (self._generic_m[::2] - self._middle_m)
                person.face.template = FaceTemplate(seen.image, head, points_m)

    def _has_depth(self, head: Estimate, seen: Observation) -> bool:
        """The image may lag, so it is the depth that says whether a face is still there."""
        middle = head.centre + head.rotation @ self._middle_m
        surface = face_depth(seen.depth, middle, seen.up)
        off_m = abs(surface.range_m - math.hypot(*middle.tolist()))
        return surface.is_there and off_m < tuning.ONE_HEAD_M / 2

    def _find(
        self, image: PlacedImage, expected: Estimate, size: float, is_new: bool
    ) -> tuple[float, FaceFit] | None:
        """Reads the window round the expected face, and another if the face lies off its centre."""
        centre, rotation, _ = image.from_depth_frame(expected)
        if not centre[2] > tuning.ONE_HEAD_M:
            return None
        window = window_round(size * self._generic_m @ rotation.T + centre, rotation[:, 2].copy())
        for attempt in range(MOST_AIMS):
            face = self._mesh.read(image.pixels, image.camera.lens, window)
            if not face.presence > tuning.HOPELESS_LOGIT:
                return None
            fit = fit_face(face.points, self._generic_m)
            aimed, window = window, window_round(face.points, fit.rotation[:, 2].copy())
            if _is_well_aimed(aimed, window) and (attempt or not is_new):
                break
        return (face.presence, fit) if face.presence > tuning.DETECTED_LOGIT else None

    def _head_pose(
        self, fit: FaceFit, size: float, range_sigma: float, image: PlacedImage
    ) -> Estimate:
        """From the face's pose in the image's optical frame, the head's in the depth's."""
        middle, rotation = size * fit.middle, fit.rotation
        range_m, sight = math.hypot(*middle.tolist()), look_at(middle, rotation[:, 2].copy())
        # Where the mesh misreads a face, or takes an ear for one, its points come out misshapen.
        doubt = 1 + (fit.misfit_m / tuning.FACE_MISFIT_M) ** 4
        doubt += (aside_rad(middle, rotation) / tuning.FACE_ASIDE_RAD) ** 4
        sigmas = tuning.FACE_TURN_RAD * doubt * _PER_RADIAN
        sigmas[2] = range_sigma * range_m
        face = Estimate(np.array([0, 0, range_m]), sight.T @ rotation, np.diag(sigmas**2))
        head = about_point(face, -self._middle_m)
        return image.to_depth_frame(rotated(head, sight))


def _size_by_depth(
    seen: Observation, image: PlacedImage, fit: FaceFit, known_size: float
) -> tuple[FaceDepth, float | None]:
    """The depth on the face, and the face's size by that depth, unless no face is so large."""
    origin, generic_m = image.pose.position, math.hypot(*fit.middle.tolist())
    ray = image.pose.rotation @ fit.middle / generic_m
    surface = face_depth(seen.depth, origin + ray * generic_m * known_size, seen.up)
    size = float(surface.range_m + tuning.FACE_DEPTH_M - origin @ ray) / generic_m
    is_plausible = abs(size / known_size - 1) < 3 * tuning.FACE_SIZE_SIGMA
    return surface, size if surface.is_there and is_plausible else None


def _is_worth_a_look(time_s: float, prior: Prior, person: Person) -> bool:
    by_depth = prior.measured
    if by_depth is None or prior.evidence < tuning.KEEP_LOGIT:
        return not prior.is_new or prior.evidence > tuning.DETECTED_LOGIT
    sigma_rad = math.sqrt(by_depth.turn_variance)
    if aside_rad(by_depth.centre, by_depth.rotation) > math.pi / 2 + 2 * sigma_rad:
        return False
    if not has_passed(_wait_s(sigma_rad, person.face.views), person.face.looked_s, time_s):
        return False
    person.face.looked_s = time_s
    return True


def _wait_s(depth_sigma_rad: float, views: int) -> float:
    """Between two looks. Where the depth is the surer, the face is only being learned, and each
    view teaches less than the one before."""
    if depth_sigma_rad > 2 * tuning.FACE_TURN_RAD:
        return tuning.FACE_EVERY_S
    learned = min(views / tuning.REMEMBERED_VIEWS, 1.0) * (depth_sigma_rad < tuning.FACE_TURN_RAD)
    return max(learned * tuning.KNOWN_FACE_EVERY_S, tuning.SEARCH_EVERY_S)


def _expected(prior: Prior, person: Person, up: np.ndarray) -> Estimate:
    """Where the mesh should find the head. One whose heading is unknown may face the camera."""
    known = prior.measured if prior.is_new and prior.measured else prior.predicted
    if known.turn_variance > tuning.UNSURE_TURN_RAD**2:
        centre = (prior.measured or known).centre
        is_rolled = prior.is_new and not prior.measured  # as the face's finder has seen it
        view = look_at(centre, known.rotation[:, 2].copy() if is_rolled else up)
        return Estimate(centre, view @ FACING, known.covariance)
    if prior.measured and across_sight_m(prior.measured.centre, known.centre) > tuning.WELL_AIMED_M:
        known = known._replace(centre=prior.measured.centre)
    return retract_in_body(known, person.offset_of(NAME), 1.0)


def _is_well_aimed(window: FaceWindow, better: FaceWindow) -> bool:
    turn = window.rotation.T @ better.rotation
    shift, roll = math.hypot(turn[0, 2], turn[1, 2]) / window.width, abs(turn[0, 1])
    return max(2 * shift, roll, abs(better.width / window.width - 1)) < tuning.FACE_AIM_ERROR


def _brought_up_to_date(estimate: Estimate, rate: np.ndarray, age_s: float | None) -> Estimate:
    """Moved on by the image's age. An image with no stamp may be a frame older than its depth."""
    doubt = rate * (tuning.IMAGE_DELAY_S if age_s is None else age_s / 2)
    return retract(estimate, rate * (age_s or 0.0), estimate.covariance + np.outer(doubt, doubt))
