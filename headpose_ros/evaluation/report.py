"""An evaluation as one HTML page that needs no other file."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from html import escape

import cv2
import numpy as np
from matplotlib.figure import Figure

from headpose_ros.drawing import draw_axes, project, shade_depth
from headpose_ros.evaluation.scoring import Score, summarise, summary_table
from headpose_ros.evaluation.web_page import STYLE, captioned, page_start, plot_image, table
from headpose_ros.formats.output import text_kind
from headpose_ros.geometry.pose import Pose
from headpose_ros.recordings.frame import Frame
from headpose_ros.settings import Settings

_WORST_FRAMES = 6
_CLOSE_UP_M = 0.4
_CLOSE_UP_PX = 300
_AXES = ("yaw", "pitch", "roll")
_TITLE = "headpose evaluation"

REPORT = text_kind("a report of headpose eval", page_start(_TITLE))


def report_page(scores: Sequence[Score], sections: Iterable[str], method: str) -> str:
    """The whole page, with the sections that `report_section` made."""
    return f"""{page_start(_TITLE)}{STYLE}
<h1>headpose evaluation</h1>
<p>Method: {escape(method)}. <i>Raw</i> errors compare the poses as they are. <i>Relative</i> errors
are what is left once one constant turn and shift of the head's frame is removed from each sequence.
The shares within 5° and 10° count frames with no pose as wrong.
{table(summary_table(summarise(scores)))}
{"".join(sections)}
</html>
"""


def report_section(score: Score, frames: Iterable[Frame], settings: Settings) -> str:
    """One person's plots and worst frames. `frames` is the recording, read once more."""
    return f"""<h2>{escape(score.name)}</h2>
<h3>Angles over time</h3>{plot_image(_angles_over_time(score), "angles over time")}
<h3>Relative error against true pose</h3>
{plot_image(_error_against_pose(score), "error against pose")}
<h3>Worst frames</h3>
<p>Thick axes are the estimate, less its constant offset. Thin ones are the truth.</p>
{"".join(_worst_frames(score, frames, settings))}
"""


def _angles_deg(score: Score, poses: Sequence[Pose | None]) -> np.ndarray:
    return np.degrees([score.angles(pose.rotation) if pose else [np.nan] * 3 for pose in poses])


def _angles_over_time(score: Score) -> Figure:
    figure = Figure((10, 5.5), layout="constrained")
    seconds = np.array(score.stamps) - score.stamps[0]
    truths, estimates = _angles_deg(score, score.truths), _angles_deg(score, score.estimates)
    missed = ~score.raw.found
    for axis, plot in enumerate(figure.subplots(3, sharex=True)):
        plot.plot(seconds, truths[:, axis], color="0.7", linewidth=3, label="truth")
        plot.plot(
            seconds, estimates[:, axis], ".-", markersize=2, linewidth=1, label="raw estimate"
        )
        plot.plot(seconds[missed], truths[missed, axis], "rx", label="missed")
        plot.set_ylabel(f"{_AXES[axis]} (°)")
    plot.set_xlabel("time (s)")
    figure.axes[0].legend(ncol=3, loc="lower right", bbox_to_anchor=(1, 1), frameon=False)
    return figure


def _error_against_pose(score: Score) -> Figure:
    figure = Figure((10, 2.8), layout="constrained")
    truths = _angles_deg(score, score.truths)
    for axis, plot in enumerate(figure.subplots(1, 3, sharey=True)):
        plot.plot(truths[:, axis], score.aligned.geodesic_deg, ".", markersize=3, alpha=0.6)
        plot.set_xlabel(f"true {_AXES[axis]} (°)")
    figure.axes[0].set(ylabel="geodesic error (°)", ylim=(0, None))
    return figure


def _worst_frames(score: Score, frames: Iterable[Frame], settings: Settings) -> list[str]:
    """The largest errors, after as many misses as fill half the places."""
    errors = score.aligned.geodesic_deg
    misses = _spread_out(np.flatnonzero(np.isnan(errors)), len(errors))[: _WORST_FRAMES // 2]
    largest = _spread_out(np.argsort(-errors)[: score.aligned.found.sum()], len(errors))
    rows = {score.frame_numbers[row]: row for row in (misses + largest)[:_WORST_FRAMES]}
    figures = {}
    for number, frame in zip(range(max(rows) + 1), frames, strict=False):
        if (row := rows.get(number)) is not None:
            picture = _close_up(frame, score.truths[row], score.aligned_estimates[row], settings)
            verdict = "missed" if np.isnan(errors[row]) else f"{errors[row]:.1f}° off"
            caption = f"frame {number}, {frame.stamp - score.stamps[0]:.2f} s: {verdict}"
            figures[number] = captioned(picture, caption)
    return [figures[number] for number in rows]


def _spread_out(rows: np.ndarray, row_count: int) -> list[int]:
    """The first of these rows that are not near an earlier one, which would look the same."""
    chosen: list[int] = []
    for row in rows.tolist():
        if all(abs(row - other) > row_count // 50 for other in chosen):
            chosen.append(row)
    return chosen


def _close_up(frame: Frame, truth: Pose, estimate: Pose | None, settings: Settings) -> np.ndarray:
    frame = replace(frame, camera=frame.camera.mirrored_if(settings.mirrored))
    picture = shade_depth(frame.depth, frame.camera, settings.depth_unit_m(frame.depth))
    draw_axes(picture, frame.camera, truth, thickness=1)
    if estimate:
        draw_axes(picture, frame.camera, estimate)
    for centre in project(frame.camera, truth.position[None]):
        zoom = _CLOSE_UP_PX * truth.position[2] / (_CLOSE_UP_M * frame.camera.fx)
        warp = np.column_stack([zoom * np.eye(2), _CLOSE_UP_PX / 2 - zoom * centre])
        picture = cv2.warpAffine(picture, warp, (_CLOSE_UP_PX, _CLOSE_UP_PX))
    return picture
