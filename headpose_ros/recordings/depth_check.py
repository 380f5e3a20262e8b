"""Why depth may show no head: the camera sees nothing, or its unit is not the one that is set."""

import math
from dataclasses import replace

import numpy as np

from headpose_ros.formats.calibration import Doubt
from headpose_ros.geometry.virtual_camera import FARTHEST_M
from headpose_ros.recordings.frame import Frame
from headpose_ros.settings import Settings
from headpose_ros.tracking.tracker import HeadTracker

# Metres per unit that drivers and data sets use, by the kind of pixel.
_USUAL_UNITS_M = {"u": (0.001, 0.00025, 0.0002, 0.0001), "f": (1.0, 0.001, 0.01)}
_HEAD_RANGE_M = (0.2, 3.0)  # a unit is tried only if it puts the nearest things here
_NEAREST_M = 0.1  # no depth camera sees only what is nearer than this
_LEAST_READINGS = 0.001  # of the pixels; a head at 3 m has about 0.005
_FIRST_PAUSE_S, _LONGEST_PAUSE_S = 0.5, 10.0  # between trials, doubling
_STRIDE_PX = 12

_BLIND = Doubt("the camera sees nothing: the depth has no readings. Is its lens covered?")


class DepthCheck:
    """Looks only at frames with no head, and hardly at all once a head has proved the unit."""

    def __init__(self, settings: Settings) -> None:
        self.unit_doubt: Doubt | None = None
        self._settings, self._is_unit_proved = settings, False
        self._tried_at_s, self._pause_s = -math.inf, _FIRST_PAUSE_S / 2
        self._trial_tracker: HeadTracker | None = None

    def prove_unit(self) -> None:
        """A head has been found."""
        self._is_unit_proved, self.unit_doubt, self._trial_tracker = True, None, None

    def doubt(self, frame: Frame, time_s: float) -> Doubt | None:
        sample = frame.depth[::_STRIDE_PX, ::_STRIDE_PX]
        is_reading = (sample > 0) & (sample < (65535 if sample.dtype.kind == "u" else np.inf))
        if np.count_nonzero(is_reading) <= _LEAST_READINGS * sample.size:
            return _BLIND
        if not (self._is_unit_proved or 0 <= time_s - self._tried_at_s < self._pause_s):
            self._tried_at_s, self._pause_s = time_s, min(2 * self._pause_s, _LONGEST_PAUSE_S)
            self.unit_doubt = self._doubt_unit(frame, sample[is_reading])
        return self.unit_doubt

    def _doubt_unit(self, frame: Frame, readings: np.ndarray) -> Doubt | None:
        """Depth in too fine a unit looks like a large hall. Only a head can tell them apart."""
        name = "float_depth_scale" if frame.depth.dtype.kind == "f" else "depth_scale"
        unit_m = self._settings.depth_unit_m(frame.depth)
        nearest, middle, farthest = np.percentile(readings, (1, 50, 99)).tolist()
        units_m = [
            other
            for other in _USUAL_UNITS_M[frame.depth.dtype.kind]
            if other != unit_m and _HEAD_RANGE_M[0] < nearest * other < _HEAD_RANGE_M[1]
        ]
        if fitting := [other for other in units_m if self._shows_a_head(frame, name, other)]:
            return Doubt(
                f"the depth's unit seems wrong: no head shows with {name} {unit_m:g}, but one "
                f"does with {' or '.join(f'{other:g}' for other in fitting)}. Set {name} to the "
                "metres per unit that the camera gives"
            )
        if nearest * unit_m > FARTHEST_M or farthest * unit_m < _NEAREST_M:
            return Doubt(
                f"the depth's unit seems wrong: with {name} {unit_m:g}, the scene is "
                f"{middle * unit_m:.3g} m away. Set {name} to the metres per unit that the "
                "camera gives, such as 0.001 for millimetres"
            )
        return None

    def _shows_a_head(self, frame: Frame, name: str, unit_m: float) -> bool:
        plain = Settings(up=self._settings.up, model_folder=self._settings.model_folder)
        settings = replace(plain, color=False).changed({name: unit_m})
        tracker = self._trial_tracker = self._trial_tracker or HeadTracker(frame.camera, settings)
        tracker.reconfigure(frame.camera, settings)
        tracker.reset()
        return bool(tracker.update(frame.depth, 0.0, frame.camera_pose))
