"""The report as one HTML page."""

from collections import defaultdict
from collections.abc import Sequence
from html import escape

import cv2
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from headpose_ros.attention.events import BRIDGED_S, Event
from headpose_ros.evaluation.overview.tally import GAPS, LOOKS_AWAY, Pictured, Tally
from headpose_ros.evaluation.web_page import STYLE, captioned, page_start, plot_image, table
from headpose_ros.formats.output import text_kind
from headpose_ros.settings import Settings
from headpose_ros.settings.attention import CAMERA

_TITLE = "headpose recording"
OVERVIEW = text_kind("a report of headpose track", page_start(_TITLE))

_EVENTS = ("away", "nod", "shake", "absent", "no_input")
_ANGLES = ("yaw (°)\n+ left", "pitch (°)\n+ down", "roll (°)")
_COLOURS = ("C0", "C1", "C2", "C3", "C4", "C5")  # for the people who are seen longest
_LEAST_RANGE_DEG = 15  # each way, or a still head's jitter would fill the plot
_MOST_IN_TABLE = 20
_PICTURE_WIDTH_PX = 450


def overview_page(name: str, tally: Tally, settings: Settings) -> str:
    people = sorted(tally.seen_s, key=lambda person: -tally.seen_s[person])
    targets = list(dict.fromkeys([*settings.targets, CAMERA]))
    ahead = "the centre" if settings.centre else "facing the camera"
    others = len(people[_MOST_IN_TABLE:])
    return f"""{page_start(_TITLE)}{STYLE}
<h1>{escape(name)}</h1>
<p>From {tally.start_s:.1f} s to {tally.end_s:.1f} s of the recording, with a head in
{tally.frames_with_head} of {tally.frames} frames. Facing is where the face points, not the eyes.
<h2>Timeline</h2>
<p>The angles are those of the primary head, counted from {ahead}.</p>
{plot_image(_timeline(tally, targets, people), "angles, targets and events over time")}
<h2>Time on each target</h2>
<p>Shares are of the time for which that person was seen. Targets may overlap. <i>away</i> counts
only looks of {settings.away_time:g} s or more, and <i>unknown</i> is where the pose was too unsure.
{f"{others} more people, who were seen more briefly, are left out." if others else ""}</p>
{table(_time_table(tally, targets, people[:_MOST_IN_TABLE]))}
<h2>Longest gaps</h2>
{_pictures(tally.longest[GAPS], settings) or f"<p>No gap lasted {BRIDGED_S:g} s.</p>"}
<h2>Longest looks away</h2>
{_pictures(tally.longest[LOOKS_AWAY], settings) or "<p>There was none.</p>"}
</html>
"""


def _lane_of(event: Event) -> str:
    return f"facing {event.target}" if event.target else event.event


def _timeline(tally: Tally, targets: Sequence[str], people: Sequence[int]) -> Figure:
    lanes = [*(f"facing {target}" for target in targets), *_EVENTS]
    heights = [1.4, 1.4, 0.9, 0.25 * len(lanes)]
    figure = Figure((10, sum(heights) + 0.8), layout="constrained")
    *plots, bars = figure.subplots(4, sharex=True, gridspec_kw={"height_ratios": heights})
    for axis, plot in enumerate(plots):
        plot.plot(*_trace(tally, axis), color="0.2", linewidth=0.8, marker=".", markersize=0.8)
        low, high = plot.get_ylim()
        limits = min(low, -_LEAST_RANGE_DEG), max(high, _LEAST_RANGE_DEG)
        plot.set(ylabel=_ANGLES[axis], ylim=limits)
        plot.grid(alpha=0.3)
    _draw_events(bars, tally, lanes, dict(zip(people, _COLOURS, strict=False)))
    bars.set(xlabel="time (s)", xlim=(tally.start_s, max(tally.end_s, tally.start_s + 0.1)))
    return figure


def _trace(tally: Tally, axis: int) -> tuple[np.ndarray, np.ndarray]:
    """A line through each bin's two extremes, which breaks where nobody was seen."""
    lows, highs, times_s = (
        tally.angles.lows[:, axis],
        tally.angles.highs[:, axis],
        tally.angles.times_s,
    )
    is_seen = ~np.isnan(lows)
    # A slow camera leaves bins empty between its frames, which is no break.
    seen_s = np.maximum.accumulate(np.where(is_seen, times_s, -np.inf))
    drawn = is_seen | (times_s - seen_s > BRIDGED_S)
    return times_s[drawn].repeat(2), np.degrees(np.column_stack([lows, highs])[drawn].ravel())


def _draw_events(plot: Axes, tally: Tally, lanes: list[str], colours: dict[int, str]) -> None:
    """Within a lane, each of the people with a colour has a strip of their own."""
    spans = defaultdict(list)
    for event in tally.events:
        spans[_lane_of(event), event.id if event.id in colours else None].append(
            (event.start, event.seconds)
        )
    for (lane, person), bars in spans.items():
        top, height, colour = lanes.index(lane) - 0.4, 0.8, "0.6"
        if person is not None:
            height /= len(colours)
            top, colour = top + height * list(colours).index(person), colours[person]
        plot.broken_barh(bars, (top, height), color=colour, linewidth=0.3, zorder=2 + bool(person))
    plot.set_yticks(range(len(lanes)), lanes)
    plot.set_ylim(len(lanes) - 0.5, -0.5)
    plot.grid(axis="x", alpha=0.3)
    if len(colours) > 1:
        keys = [Patch(color=colour, label=f"id {person}") for person, colour in colours.items()]
        plot.legend(handles=keys, loc="upper left", bbox_to_anchor=(1, 1), fontsize="small")


def _time_table(tally: Tally, targets: Sequence[str], people: Sequence[int]) -> list[list[str]]:
    lengths_s = defaultdict(list)
    for event in tally.events:
        lengths_s[event.id, _lane_of(event)].append(event.seconds)
    rows = [["person", "what", "seconds", "share", "times", "longest (s)"]]
    for person in people:
        seen_s, unknown_s = tally.seen_s[person] or np.inf, tally.unknown_s[person]
        for lane in [*(f"facing {target}" for target in targets), "away", "nod", "shake"]:
            each_s = lengths_s[person, lane]
            time = [f"{sum(each_s):.1f}", f"{min(sum(each_s) / seen_s, 1):.0%}"]
            counts = [str(len(each_s)), f"{max(each_s, default=0):.1f}"]
            rows.append([f"id {person}", lane, *time, *counts])
        time = [f"{unknown_s:.1f}", f"{unknown_s / seen_s:.0%}"]
        rows.append([f"id {person}", "unknown", *time, "", ""])
    return rows


def _pictures(longest: Sequence[Pictured], settings: Settings) -> str:
    figures = []
    for event, moment in longest:
        picture = moment.picture(settings)
        scale = _PICTURE_WIDTH_PX / picture.shape[1]
        picture = cv2.resize(picture, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
        who = "" if event.id is None else f"id {event.id}: "
        caption = f"{who}{event.event} for {event.seconds:.1f} s, from {event.start:.1f} s"
        figures.append(captioned(picture, caption))
    return "".join(figures)
