"""Scores the call "faces the camera" against true or model-labelled poses."""

from collections.abc import Iterable, Iterator

import numpy as np

from headpose_ros.attention.attention import Attention
from headpose_ros.attention.facing import Verdict
from headpose_ros.evaluation.accuracy.runs import Run, head_at
from headpose_ros.evaluation.accuracy.scores import Figures
from headpose_ros.settings import Settings
from headpose_ros.tracking.angles import aside_rad

BORDER_RAD = np.radians(5)


def _calls(runs: Iterable[Run], border_rad: float) -> Iterator[tuple[bool, Verdict, Verdict]]:
    """For each true face: whether it faces the camera, our call, and that of a plain angle."""
    limit_rad = Settings().camera_angle
    for run in runs:
        attention = Attention()
        for seconds, heads, truths in zip(run.seconds, run.heads, run.truths, strict=True):
            facings = attention.update(heads, seconds).facings
            for truth in truths:
                if abs(aside_rad(*truth) - limit_rad) >= border_rad:
                    ours = plain = None
                    if head := head_at(truth, heads):
                        ours = facings[heads.index(head)].verdicts["camera"]
                        plain = bool(aside_rad(*head.pose) < limit_rad)
                    yield bool(aside_rad(*truth) < limit_rad), ours, plain


def faces_the_camera(runs: Iterable[Run], border_rad: float = 0.0) -> Figures:
    """Faces within `border_rad` of the boundary are left out. One that is missed gets no call."""
    calls = list(_calls(runs, border_rad))
    facing = [ours is True for truth, ours, _ in calls if truth]
    called_facing = [truth for truth, ours, _ in calls if ours]
    made = [truth == ours for truth, ours, _ in calls if ours is not None]
    return {
        "faces": len(calls),
        "facing": len(facing),
        "called facing": len(called_facing),
        "precision %": _percent(called_facing),
        "recall %": _percent(facing),
        "called either way %": 100 * len(made) / len(calls),
        "of those right %": _percent(made),
        "precision of a plain angle %": _percent([truth for truth, _, plain in calls if plain]),
    }


def _percent(outcomes: list[bool]) -> float:
    return 100 * sum(outcomes) / len(outcomes) if outcomes else np.nan
