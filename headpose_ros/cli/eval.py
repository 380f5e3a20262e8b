"""Score the tracker against the true poses of Biwi sequences, or of any recording.

Exits 1 if a limit is exceeded, and 2 on an error.
"""

import json
import logging
import sys
from argparse import ArgumentParser, Namespace
from contextlib import nullcontext
from pathlib import Path

from headpose_ros.cli import options
from headpose_ros.evaluation.limits import LIMITS, exceeded_limits, option_of


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("paths", nargs="+", type=Path, metavar="PATH", help="a recording, or a folder of them")
    add("--truth", type=Path, metavar="CSV", help="true poses (default: the recording's own)")
    options.add_angle_unit_option(parser)
    add("--each-frame-alone", action="store_true", help="no tracking: each frame is a first one")
    add("--json", action="store_true", help="print the figures as JSON")
    add("--report", type=Path, metavar="HTML", help="also write a page of plots and worst frames")
    add = parser.add_argument_group(
        "limits on the overall figures, for a pass or a fail"
    ).add_argument
    for name, limit in LIMITS.items():
        words = f"fail if {limit.words} is higher"
        add(option_of(name), type=options.not_negative, metavar="MOST", help=words)
    options.add_recording_options(parser)
    options.add_settings_options(parser)


def run(arguments: Namespace) -> int:
    from headpose_ros.evaluation.metrics import biwi_angles
    from headpose_ros.evaluation.scoring import score_frames, summarise, summary_table
    from headpose_ros.evaluation.truth import find_truth
    from headpose_ros.formats.output import text_output
    from headpose_ros.recordings.biwi import is_biwi
    from headpose_ros.recordings.reader import find_recordings
    from headpose_ros.recordings.replay import track_frames
    from headpose_ros.tracking.angles import head_angles

    settings = options.settings_from(arguments)
    paths = list(dict.fromkeys(one for path in arguments.paths for one in find_recordings(path)))
    if arguments.truth and len(paths) > 1:
        raise ValueError(f"--truth is for one recording, but there are {len(paths)}")
    truths = [
        find_truth(path, arguments.truth, settings.fixed_frame, arguments.angle_unit)
        for path in paths
    ]
    names_differ = len({path.resolve().name for path in paths}) == len(paths)
    if arguments.report:
        from headpose_ros.evaluation.report import REPORT, report_page, report_section

    scores, sections, recordings = [], [], []
    with text_output(arguments.report, REPORT) if arguments.report else nullcontext() as page:
        for path, truth in zip(paths, truths, strict=True):
            name = path.resolve().name if names_differ else str(path)
            recording = options.open_recording(path, arguments, settings)
            recordings.append(recording)
            frames = options.with_progress(recording.readable(), recording.frame_count, name)
            tracked = track_frames(frames, settings, arguments.each_frame_alone)
            angles = biwi_angles if is_biwi(path) else head_angles
            people = score_frames(name, tracked, truth, angles)
            scores += people
            scored = len({number for score in people for number in score.frame_numbers})
            if unscored := recording.frame_count - scored:
                logging.warning("%s: %d frames were not scored, for want of truth", name, unscored)
            for score in people if page else ():
                again = options.open_recording(path, arguments, settings)
                sections.append(report_section(score, again, settings))
        if page:
            page.write(report_page(scores, sections, settings.method))

    summary = summarise(scores)
    if arguments.json:
        print(json.dumps(summary, indent=2))
    else:
        options.print_table(summary_table(summary))
    for recording in recordings:
        recording.check_complete()
    failures = exceeded_limits(summary["overall"], vars(arguments))
    for failure in failures:
        print(f"failed: {failure}", file=sys.stderr)
    return 1 if failures else 0
