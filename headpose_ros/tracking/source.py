"""What a measurement source is asked, and how all of them are asked in turn."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from headpose_ros.tracking.filtering.estimate import Estimate
from headpose_ros.tracking.filtering.fusion import Fused, fuse
from headpose_ros.tracking.filtering.gating import gate
from headpose_ros.tracking.filtering.measurement import Measurement
from headpose_ros.tracking.keyframe import Keyframe
from headpose_ros.tracking.observation import Observation
from headpose_ros.tracking.shape.person import Person


class Prior(NamedTuple):
    """What is known of a head before a source looks at it, in the optical frame."""

    predicted: Estimate  # from its motion; for a new head, only roughly where it is
    rate: np.ndarray | None  # its step a second, or None for a new head
    measured: Estimate | None = None  # what earlier sources have made of this frame, fused
    evidence: float = 0.0  # theirs, summed

    @property
    def is_new(self) -> bool:
        return self.rate is None


class Source:
    """Knows nothing of tracks or of other sources. What it keeps of a head is in the `Person`."""

    name = ""  # as its measurements give it; only a source that follows needs one

    def measure(self, seen: Observation, prior: Prior, person: Person) -> Measurement | None:
        """None if it sees no head there, or has nothing to add."""
        raise NotImplementedError

    def follow(
        self, seen: Observation, prior: Prior, person: Person, keyframe: Keyframe
    ) -> np.ndarray | None:
        """The head's step since a keyframe that this source led. None if anything is amiss."""
        return None

    def learn(
        self, seen: Observation, fused: Estimate, measurements: list[Measurement], person: Person
    ) -> None:
        """Adds to what is known of the person, once the frame's pose is settled."""


def measure(
    sources: Sequence[Source], seen: Observation, prior: Prior, person: Person
) -> list[Measurement]:
    """Each is freed of the offset that its source is known to have on this person."""
    measurements: list[Measurement] = []
    for source in sources:
        if measurement := source.measure(seen, prior, person):
            if prior.is_new and not person.shape.is_settled:
                measurement = measurement.with_bias_as_noise()
            measurements.append(person.without_offset(measurement))
            if source is not sources[-1]:
                measured = fuse(gate(measurements)).estimate
                prior = Prior(*prior[:2], measured, prior.evidence + measurement.evidence)
    return measurements


def follow(
    sources: Sequence[Source],
    seen: Observation,
    prior: Prior,
    person: Person,
    keyframe: Keyframe | None,
) -> Fused | None:
    """None if it is time for all sources to measure the head again."""
    if keyframe is None:
        return None
    leader = next((source for source in sources if source.name == keyframe.leader.source), None)
    step = leader.follow(seen, prior, person, keyframe) if leader else None
    return None if step is None else keyframe.moved_by(step)


def made_by(name: str, measurements: list[Measurement]) -> Measurement | None:
    return next((each for each in measurements if each.source == name), None)
