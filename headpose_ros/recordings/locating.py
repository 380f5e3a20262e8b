"""Where the TF frames of targets are."""

from contextlib import suppress

from headpose_ros.attention.facing import Locate
from headpose_ros.geometry.pose import STILL_CAMERA, Pose
from headpose_ros.recordings.transforms import TransformTree

_LAG_NS = 200_000_000  # no pose waits for a target's transform, so one this old will do


def locator(tree: TransformTree | None, frame_id: str, stamp_ns: int) -> Locate:
    """Gives a frame's pose in `frame_id`, or raises a ValueError that says what TF lacks."""

    def locate(name: str) -> Pose | None:
        if name == frame_id:
            return STILL_CAMERA
        if tree is None:
            return None
        with suppress(ValueError):
            return tree.lookup(frame_id, name, stamp_ns)
        return tree.lookup(frame_id, name, stamp_ns - _LAG_NS)

    return locate
