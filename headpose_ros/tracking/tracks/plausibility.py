"""Where a head can be, given the other heads and the space that is watched."""

import math
from collections.abc import Iterable

import numpy as np

from headpose_ros.geometry.pose import Pose
from headpose_ros.tracking import tuning

BODY_RADIUS_M, BODY_SPAN_M = 0.4, (0.2, 1.8)  # round and below a head's centre


def is_taken(centre: np.ndarray, others: Iterable[np.ndarray]) -> bool:
    return any(math.dist(centre, other) < tuning.ONE_HEAD_M for other in others)


def across_sight_m(point: np.ndarray, other: np.ndarray) -> float:
    """How far the point lies from the line of sight to the other."""
    along = other * (point @ other) / (other @ other)
    return math.dist(point.tolist(), along.tolist())


def is_in_line(centre: np.ndarray, others: Iterable[np.ndarray]) -> bool:
    """Before or behind a head that is in view: a hand at its face, or its headrest."""
    return any(across_sight_m(centre, other) < tuning.ONE_HEAD_M * 2 / 3 for other in others)


def is_on_a_body(centre: np.ndarray, others: Iterable[np.ndarray], up: np.ndarray) -> bool:
    """Below another head, where it is far likelier a hand or a knee than a child on a lap."""
    for other in others:
        below_m = float((other - centre) @ up)
        aside_m = math.dist(centre + below_m * up, other)
        if BODY_SPAN_M[0] < below_m < BODY_SPAN_M[1] and aside_m < BODY_RADIUS_M + 0.2 * below_m:
            return True
    return False


def posture_logit(rotation: np.ndarray, up: np.ndarray) -> float:
    """Round things on stands seem to look at the ceiling, which people seldom do."""
    return -((max(float(rotation[:, 0] @ up), 0.0) / tuning.LOOKING_UP) ** 4)


def range_logit(range_m: float) -> float:
    """The less a sensor resolves, the more things pass for a head: by a logit a metre, at first."""
    return max(min(tuning.BLURRED_FROM_M - range_m, 0.5), -0.5)


def is_watched(
    point: np.ndarray, camera_pose: Pose | None, box: tuple[float, ...], slack_m: float = 0
) -> bool:
    if not box:
        return True
    place = (camera_pose.position + camera_pose.rotation @ point if camera_pose else point).tolist()
    return all(box[i] - slack_m <= place[i] <= box[3 + i] + slack_m for i in range(3))
