"""Who is in the seat, while nobody has said where the seat is."""

import math
from collections.abc import Sequence

from headpose_ros.settings import Settings
from headpose_ros.tracking.head import Head

SEAT_RADIUS_M = 0.2
FARTHEST_SEAT_M = 1.5  # someone further off is in the room behind


def is_seat_placed(settings: Settings) -> bool:
    return bool(settings.centre) or settings.seat_distance != Settings().seat_distance


def likely_occupant(heads: Sequence[Head]) -> Head | None:
    """The head that the camera is aimed at, even if a passenger's is nearer."""
    near = [head for head in heads if math.hypot(*head.position) <= FARTHEST_SEAT_M]
    return min(near, key=lambda h: math.hypot(*h.position[:2]) / h.position[2], default=None)
