"""Every workload in turn, in short rounds, so that a change in the machine's speed hits all."""

import logging
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from statistics import mean, median
from typing import NamedTuple

from headpose_ros.evaluation.speed.facemesh import FaceMesh
from headpose_ros.evaluation.speed.workloads import (
    Workload,
    at_720p,
    depth_alone,
    in_metres,
    newcomer_delay_s,
)
from headpose_ros.recordings.frame import Frame
from headpose_ros.settings import Settings
from headpose_ros.simulation.clips import demo_clip
from headpose_ros.simulation.filming import COLOUR_CAMERA, RATE_HZ
from headpose_ros.tracking.tracker import HeadTracker

FRAMES_A_ROUND = 30
_VISIT_FRAMES = 10 * RATE_HZ  # the mean pays for finding and learning a new person this often
_CROWD_DISTANCE_M = 1.2
# By the distance in metres, as shares of FaceMesh. Midway, every frame is a keyframe.
_COLOUR_TARGETS = {0.7: 1 / 2, 1.2: None, 2.0: 2 / 3}


class Row(NamedTuple):
    """One figure, and its target where there is one."""

    work: str
    value: float
    unit: str
    baseline: "Row | None" = None  # with one, the target is for the ratio to it
    at_most: float | None = None

    @property
    def judged(self) -> float:
        return self.value / self.baseline.value if self.baseline else self.value

    @property
    def is_met(self) -> bool | None:
        return None if self.at_most is None else self.judged <= self.at_most


def simulated(**scene: object) -> list[Frame]:
    """A second of a D435."""
    return list(demo_clip(seconds=1.0, **scene))  # type: ignore[arg-type]


def time_tracker(
    face: Sequence[Frame],
    peer: FaceMesh | None,
    rounds: Iterable[int],
    settings: Settings | None = None,
) -> list[Row]:
    """`face` shows one head at 640x480: the one that `peer` sees in colour."""
    face, small = depth_alone(face), simulated()
    large = simulated(camera=at_720p(small[0].camera))
    empty = simulated(people=0)
    clips = {
        "tracked": (face, 1),
        "small": (small, 1),
        "16UC1": (large, 1),
        "32FC1": (in_metres(large), 1),
        "nobody": (empty, 0),
        "one head": (simulated(distance_m=_CROWD_DISTANCE_M), 1),
        "four heads": (simulated(distance_m=_CROWD_DISTANCE_M, people=4), 4),
    } | _colour_clips(settings or Settings())
    timers: dict[str, Callable[[int], list[float]]] = {
        name: Workload(name, frames, heads, _VISIT_FRAMES, settings).time_frames
        for name, (frames, heads) in clips.items()
    }
    timers["first"] = Workload(
        "first frame", face, 1, restart_every=1, settings=settings
    ).time_frames
    if peer:
        timers |= {mode: partial(peer.time_frames, mode) for mode in ("tracking", "detecting")}
        for mode in ("tracking", "detecting"):
            peer.time_frames(mode, FRAMES_A_ROUND)  # its warm-up; ours is in the constructor

    seconds: dict[str, list[float]] = {name: [] for name in timers}
    for _ in rounds:
        for name, time_frames in timers.items():
            seconds[name] += time_frames(FRAMES_A_ROUND)
    return [
        *_rows(seconds),
        Row("Newcomer found", newcomer_delay_s(empty, small), "s", at_most=0.2),
    ]


def _colour_clips(settings: Settings) -> dict[str, tuple[list[Frame], int]]:
    notice = HeadTracker(COLOUR_CAMERA, settings).color_notice
    if notice or not settings.color:
        logging.warning("%s", notice or "colour is not timed, since the setting color is off")
        return {}
    return {
        f"{people} at {distance_m} m": (
            simulated(distance_m=distance_m, people=people, color=True),
            people,
        )
        for distance_m in _COLOUR_TARGETS
        for people in (1, 4)
    }


def _rows(seconds: dict[str, list[float]]) -> list[Row]:
    def row(
        work: str,
        name: str,
        baseline: Row | None = None,
        at_most: float | None = None,
        average: Callable[[list[float]], float] = median,
    ) -> Row:
        return Row(work, 1000 * average(seconds[name]), "ms", baseline, baseline and at_most)

    tracking = detecting = None
    if "tracking" in seconds:
        tracking = row("FaceMesh tracking", "tracking")
        detecting = row("FaceMesh with detection", "detecting")
    tracked = row("Tracked frame", "tracked", tracking, 1 / 4)
    small, one = row("Simulated 640x480", "small"), row("One head", "one head")
    rows = [
        tracking,
        detecting,
        tracked,
        row("Mean, with searching and learning", "tracked", tracking, 1 / 3, mean),
        row("First frame", "first", detecting, 3 / 4),
        row("Nobody in view, mean", "nobody", tracked, 1, mean),
        small,
        row("Simulated 1280x720, 16UC1", "16UC1", small, 1.2),
        row("Simulated 1280x720, 32FC1", "32FC1", small, 1.2),
        one,
        row("Four heads", "four heads", one, 3.5),
    ]
    for distance_m, share in _COLOUR_TARGETS.items():
        if f"1 at {distance_m} m" in seconds:
            one = row(
                f"Colour, a head at {distance_m} m, mean",
                f"1 at {distance_m} m",
                tracking,
                share,
                mean,
            )
            four = row(
                f"Colour, four from {distance_m} m on, mean", f"4 at {distance_m} m", one, 3, mean
            )
            rows += [one, four]
    return list(filter(None, rows))
