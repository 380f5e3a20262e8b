"""The tracker run over a recording, as the node would run it."""

from collections.abc import Iterable, Iterator

from headpose_ros.recordings.frame import Frame
from headpose_ros.settings import Settings
from headpose_ros.tracking.head import Head
from headpose_ros.tracking.tracker import HeadTracker


def track_frames(
    frames: Iterable[Frame], settings: Settings, each_alone: bool = False
) -> Iterator[tuple[Frame, list[Head]]]:
    """Each frame with its heads. With `each_alone`, nothing is carried from frame to frame."""
    tracker = camera = None
    for frame in frames:
        if tracker is None:
            tracker = HeadTracker(frame.camera, settings)
        elif frame.camera != camera:
            tracker.reconfigure(frame.camera, settings)
        camera = frame.camera
        if each_alone:
            tracker.reset()
        yield frame, tracker.update(frame.depth, frame.stamp, frame.camera_pose, frame.image)
