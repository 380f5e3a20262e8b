"""Make model-labelled poses of the one person in a recording, for `headpose train --fine-tune`.

The person's shape is learned first. The recording is then tracked both ways, and frames that
are unsure are dropped.
"""

import sys
from argparse import ArgumentParser, Namespace
from functools import partial
from pathlib import Path

from headpose_ros.cli import options


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("recording", type=Path, help="a bag, a Biwi sequence or a folder of images")
    add("-o", "--output", type=Path, metavar="CSV", help="default: RECORDING.labels.csv")
    options.add_recording_options(parser)
    options.add_settings_options(parser)


def run(arguments: Namespace) -> int:
    from headpose_ros.formats.pose_csv import pose_file
    from headpose_ros.formats.pose_kinds import LABEL, LABELS
    from headpose_ros.recordings.labelling import PASSES, label_frames, labels_file

    output = arguments.output or labels_file(arguments.recording)
    settings = options.settings_from(arguments)
    recording = options.open_recording(arguments.recording, arguments, settings)
    total = recording.frame_count
    progress = partial(options.with_progress, total=PASSES * total, label="labelling")
    with pose_file(output, kind=LABELS) as poses:
        rows = label_frames(recording.readable(), settings, progress)
        if not rows:
            raise ValueError(f"none of the {total} frames of {recording.path} has a sure pose")
        for row in rows:
            poses.write(row._replace(source=LABEL))
    recording.check_complete()
    print(f"labelled {len(rows)} of {total} frames in {output}", file=sys.stderr)
    if len(rows) < total:
        print("the others have no head, or a pose that is too unsure", file=sys.stderr)
    return 0
