"""ICP as a measurement source: the depth against the person's own surface."""

import numpy as np

from headpose_ros.tracking import tuning
from headpose_ros.tracking.clock import has_passed
from headpose_ros.tracking.depth import icp
from headpose_ros.tracking.filtering.estimate import (
    ONE_FRAME_OF_MOTION,
    UNINFORMATIVE,
    Estimate,
    retract_in_body,
    step_between,
)
from headpose_ros.tracking.filtering.gating import mahalanobis_squared
from headpose_ros.tracking.filtering.measurement import Measurement
from headpose_ros.tracking.keyframe import Keyframe
from headpose_ros.tracking.observation import Observation
from headpose_ros.tracking.shape.person import Person
from headpose_ros.tracking.shape.personal_shape import PersonalShape
from headpose_ros.tracking.shape.surface import VARIANCE
from headpose_ros.tracking.source import Prior, Source, made_by

NAME = "icp"


class IcpSource(Source):
    """A surface that was learned on a wrong pose confirms that pose. So this measures motion, and
    carries the uncertainty of the surface's own pose as its bias."""

    name = NAME

    def __init__(self, alone: bool) -> None:
        """`alone` uses the other sources only to start from."""
        self._alone = alone

    def measure(self, seen: Observation, prior: Prior, person: Person) -> Measurement | None:
        shape, measured = person.shape, prior.measured
        is_due = has_passed(tuning.ERRORS_LAST_S, person.featureless_s, seen.time_s)
        if not (measured and prior.evidence > tuning.DETECTED_LOGIT and is_due):
            return None
        crop = seen.crop_holding(measured.centre)
        if self._alone:
            measured = measured._replace(covariance=UNINFORMATIVE)

        def align(start: Estimate, believed: Estimate) -> icp.Alignment:
            return icp.align(shape.surface, crop, start, believed, shape.noise_m)

        if prior.is_new:
            alignment = align(measured, measured)
        elif _agree(prior.measured or measured, prior.predicted):
            alignment = align(prior.predicted, measured)
        else:  # The head has jumped or the others are misled, by a hand say. The depth decides.
            steady = prior.predicted._replace(covariance=ONE_FRAME_OF_MOTION)
            alignment = max(align(measured, measured), align(steady, steady), key=_fitness)
        if alignment.turn_information < _least_information(prior, crop.range_m):
            person.featureless_s = seen.time_s
            return None
        bias = person.bias(alignment.posterior.rotation)
        return Measurement(
            NAME, alignment.likelihood, bias=bias, is_of_learned_shape=True, detail=alignment
        )

    def follow(
        self, seen: Observation, prior: Prior, person: Person, keyframe: Keyframe
    ) -> np.ndarray | None:
        """While the surface fits closely, and as well as it did. Only a keyframe adds to it."""
        shape, predicted, before = person.shape, prior.predicted, keyframe.leader
        is_loose = before.estimate.turn_variance > tuning.FIRM_FIT_RAD**2
        if is_loose or person.would_learn_much(predicted.rotation, seen.time_s):
            return None
        start, crop = predicted._replace(covariance=UNINFORMATIVE), seen.crop_at(predicted.centre)
        alignment = icp.align(shape.surface, crop, start, start, shape.noise_m)
        if not _fitness(alignment) > tuning.KEPT_FIT * _fitness(before.detail):
            return None
        return step_between(before.estimate, alignment.likelihood)

    def learn(
        self, seen: Observation, fused: Estimate, measurements: list[Measurement], person: Person
    ) -> None:
        if not (own := made_by(NAME, measurements)):
            return
        alignment = own.detail
        if person.check_is_due(alignment.noise_m, seen.time_s):
            person.note_check(misfit(seen, fused, person.shape), alignment.noise_m, seen.time_s)
        person.learn(alignment, [each for each in measurements if each is not own], seen.time_s)


def misfit(seen: Observation, head: Estimate, shape: PersonalShape) -> float:
    """How far the depth lies from this shape, over how far it lies from the generic head.

    Someone else's shape fits worse than the generic one. Where noise hides both, this is 1.
    """
    crop, generic = seen.crop_holding(head.centre), shape.basis.generic
    own = np.vstack([shape.surface[:VARIANCE], generic[VARIANCE:]])
    head = head._replace(covariance=ONE_FRAME_OF_MOTION)
    own_m, generic_m = (
        icp.align(surface, crop, pose, pose, shape.noise_m).noise_m
        for surface, pose in ((own, head), (generic, retract_in_body(head, shape.anchor, 1.0)))
    )
    return own_m / generic_m


_EXACT = np.zeros((6, 6))


def _agree(measured: Estimate, predicted: Estimate) -> bool:
    exactly = Estimate(predicted.centre, predicted.rotation, _EXACT)
    return mahalanobis_squared(measured, exactly) < tuning.GATE_CHI2


def _least_information(prior: Prior, range_m: float) -> float:
    """Near by, even a weak fit pays through the shape that it learns. Further off it would learn
    the sensor's blur, so it counts only in a first frame, if it adds a fifth to what is known."""
    at_one_metre = tuning.USELESS_ICP_RAD**-2
    least = at_one_metre * range_m**4
    if prior.is_new and prior.measured:
        return min(least, max(at_one_metre, 0.2 / prior.measured.turn_variance))
    return least


def _fitness(alignment: icp.Alignment) -> float:
    return alignment.support / alignment.noise_m
