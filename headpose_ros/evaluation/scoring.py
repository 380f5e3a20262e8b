"""A recording's tracked heads, set against its true ones."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from scipy.optimize import linear_sum_assignment

from headpose_ros.evaluation.metrics import AngleConvention, Errors, align, pooled, pose_errors
from headpose_ros.evaluation.truth import TruthFile
from headpose_ros.geometry.pose import Pose
from headpose_ros.recordings.frame import Frame
from headpose_ros.tracking.head import Head

_SAME_HEAD_M = 0.3


@dataclass(eq=False)
class Score:
    """One person in one recording. Only frames that have a truth are listed."""

    name: str
    angles: AngleConvention
    frame_numbers: list[int] = field(default_factory=list)
    stamps: list[float] = field(default_factory=list)
    estimates: list[Pose | None] = field(default_factory=list)
    truths: list[Pose] = field(default_factory=list)

    @cached_property
    def aligned_estimates(self) -> list[Pose | None]:
        return align(self.estimates, self.truths)

    @cached_property
    def raw(self) -> Errors:
        return pose_errors(self.estimates, self.truths, self.angles)

    @cached_property
    def aligned(self) -> Errors:
        return pose_errors(self.aligned_estimates, self.truths, self.angles)


def score_frames(
    name: str,
    tracked: Iterable[tuple[Frame, list[Head]]],
    truth_file: TruthFile | None,
    angles: AngleConvention,
) -> list[Score]:
    """One score a person, from the file's truth or else the frames' own.

    A lone truth is held against the primary head, however far off that is.
    """
    scores: dict[int, Score] = {}
    for number, (frame, heads) in enumerate(tracked):
        truths = truth_file.at(frame) if truth_file else dict(enumerate(frame.truth or (), start=1))
        # Of several people, one may be left alone by a drop-out and not be the primary.
        is_alone = len(truths) == 1 and not (truth_file and truth_file.has_several_people)
        estimates = [heads[0] if heads else None] if is_alone else _match(heads, [*truths.values()])
        for (person, truth), head in zip(truths.items(), estimates, strict=True):
            score = scores.setdefault(person, Score(name, angles))
            score.frame_numbers.append(number)
            score.stamps.append(frame.stamp)
            score.estimates.append(Pose(head.position, head.rotation) if head else None)
            score.truths.append(truth)
    if not scores:
        raise ValueError(f"{name}: no frame has a true pose at its stamp")
    if len(scores) > 1:
        for person, score in scores.items():
            score.name = f"{name} #{person}"
    return list(scores.values())


def _match(heads: list[Head], truths: list[Pose]) -> list[Head | None]:
    """For each truth, the head near it."""
    matched: list[Head | None] = [None] * len(truths)
    if heads and truths:
        gaps = np.array([[math.dist(a.position, b.position) for b in heads] for a in truths])
        for truth, head in zip(*linear_sum_assignment(gaps.clip(max=_SAME_HEAD_M)), strict=True):
            matched[truth] = heads[head] if gaps[truth, head] < _SAME_HEAD_M else None
    return matched


def summarise(scores: Sequence[Score]) -> dict[str, Any]:
    """The figures by sequence and overall, as `headpose eval --json` prints them."""
    return {
        "sequences": {score.name: _figures(score.raw, score.aligned) for score in scores},
        "overall": _figures(
            pooled([score.raw for score in scores]), pooled([score.aligned for score in scores])
        ),
    }


def summary_table(summary: dict[str, Any]) -> list[list[str]]:
    """A summary as rows of text for people, the header first."""
    heading = "sequence frames misses error yaw° pitch° roll° MAE° geodesic° ≤5° ≤10° mm"
    rows = [heading.split()]
    named = list(summary["sequences"].items())
    for name, figures in named + [("overall", summary["overall"])] * (len(named) > 1):
        for kind, word in (("raw", "raw"), ("aligned", "relative")):
            cells = [_cell(key, figures[kind].get(key)) for key in figures["aligned"]]
            lead = [name, str(figures["frames"]), str(figures["misses"])]
            rows.append([*(lead if kind == "raw" else [""] * 3), word, *cells])
    return rows


def _cell(key: str, value: float | None) -> str:
    return "-" if value is None else format(value, ".1%" if key.startswith("within") else ".2f")


def _figures(raw: Errors, aligned: Errors) -> dict[str, Any]:
    return {
        "frames": len(raw.found),
        "misses": raw.misses,
        # Raw position says nothing: each data set puts the head's origin somewhere else.
        "raw": _rounded(_rotation_figures(raw)),
        "aligned": _rounded(_rotation_figures(aligned) | {"position_mm": aligned.mean_position_mm}),
    }


def _rotation_figures(errors: Errors) -> dict[str, float]:
    return {
        **dict(zip(("yaw_deg", "pitch_deg", "roll_deg"), errors.mae_by_axis_deg, strict=True)),
        "mae_deg": errors.mae_deg,
        "geodesic_deg": errors.mean_geodesic_deg,
        "within_5_deg": errors.share_within(5),
        "within_10_deg": errors.share_within(10),
    }


def _rounded(figures: dict[str, float]) -> dict[str, float | None]:
    return {name: None if math.isnan(value) else round(value, 4) for name, value in figures.items()}
