"""Frames that are not optical. Simulators stamp images with a link whose x points forward."""

from dataclasses import replace

import numpy as np

from headpose_ros.formats.calibration import Doubt
from headpose_ros.geometry.pose import Pose
from headpose_ros.recordings.frame import Frame
from headpose_ros.settings import Settings

# The optical frame (x right, y down, z forward) in a link (x forward, y left, z up).
_OPTICAL_IN_LINK = Pose(np.zeros(3), np.array([[0.0, 0, 1], [-1, 0, 0], [0, -1, 0]]))
_LEAST_UPRIGHT = 0.25  # of a link's z along up: the camera is pitched by under 75°
_CLEARLY_OPTICAL = 0.7  # of y along the vertical, which a link's has only when rolled over 45°


def as_optical(frame: Frame) -> Frame:
    """For a frame whose `frame_id` is a link. With no fixed frame, poses are given in that link."""
    image = frame.image
    if image and image.pose:
        pose = _OPTICAL_IN_LINK.placed_by(image.pose).placed_by(_OPTICAL_IN_LINK.inverse())
        image = replace(image, pose=pose)
    return replace(frame, camera_pose=_OPTICAL_IN_LINK.placed_by(frame.camera_pose), image=image)


class AxesCheck:
    """Tells a link from an optical frame by which of its axes is up in the fixed frame."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._optical_id: str | None = None  # so that a camera on an arm may then look straight up

    def doubt(self, frame: Frame) -> Doubt | None:
        settings = self._settings
        if settings.up != "top" and not frame.camera_pose and settings.is_x_forward(frame.frame_id):
            words = f"in an x-forward frame, up cannot be {settings.up}: set fixed_frame instead"
            return Doubt(words, is_certain=True)
        if (
            settings.frame_axes != "auto"
            or not frame.camera_pose
            or frame.frame_id == self._optical_id
        ):
            return None
        _, y_up, z_up = frame.camera_pose.rotation[2].tolist()
        if "optical" in frame.frame_id.lower() or abs(y_up) > _CLEARLY_OPTICAL:
            self._optical_id = frame.frame_id
        elif z_up > max(_LEAST_UPRIGHT, 2 * abs(y_up)):
            return Doubt(
                f"the depth's frame {frame.frame_id!r} is not optical: its z points up, not "
                "forward. Set frame_axes to x_forward, or to optical if the camera does look up",
                is_certain=True,
            )
        return None
