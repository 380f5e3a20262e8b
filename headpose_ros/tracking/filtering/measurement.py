"""What a source makes of one head in one frame."""

from typing import Any, NamedTuple

import numpy as np

from headpose_ros.tracking.filtering.estimate import Estimate

NO_BIAS = np.zeros((6, 6))


class Measurement(NamedTuple):
    source: str
    # In the depth's optical frame. The covariance is wide wherever the source says nothing.
    estimate: Estimate
    evidence: float = 0.0  # the log odds that this is a head; 0 says nothing
    # The covariance of an error that all frames share. It does not weaken what the source says of
    # motion, but no number of frames averages it away.
    bias: np.ndarray = NO_BIAS
    is_of_learned_shape: bool = (
        False  # and not of the true head frame, as far as the source can tell
    )
    from_image: bool = False  # its orientation
    has_depth: bool = True  # for its range
    detail: Any = None  # whatever the source needs when it is asked to learn

    def with_bias_as_noise(self) -> "Measurement":
        """For a first frame. There is no motion to measure yet, so all errors weigh alike."""
        estimate = self.estimate._replace(covariance=self.estimate.covariance + self.bias)
        return self._replace(estimate=estimate, bias=NO_BIAS)


def surest(measurements: list[Measurement]) -> Measurement:
    """Of the orientation."""
    return min(measurements, key=lambda each: each.estimate.turn_variance)
