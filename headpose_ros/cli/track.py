"""Track the heads in a recording, and write their poses as CSV. This needs no ROS."""

import math
import os
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from contextlib import ExitStack
from itertools import combinations
from os.path import realpath
from pathlib import Path
from typing import TYPE_CHECKING

from headpose_ros.cli import options
from headpose_ros.settings import Settings

if TYPE_CHECKING:
    from headpose_ros.recordings.feed import Tracked
    from headpose_ros.recordings.recording import Recording
    from headpose_ros.recordings.replay import Account

_OUTPUTS = ("output", "events", "report", "video")


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("recording", type=Path, help="a bag, a Biwi sequence or a folder of images")
    add("-o", "--output", type=Path, metavar="CSV", help="the pose file (default: stdout)")
    add("--events", type=Path, metavar="CSV", help="also list who faced what, nods and absences")
    add("--report", type=Path, metavar="HTML", help="also show the recording at a glance")
    add("--video", type=Path, metavar="MP4", help="also draw the axes and the time on the images")
    words = "start this many seconds after the recording's first frame"
    add("--start", type=options.not_negative, default=0.0, metavar="S", help=words)
    words = "end this many seconds after the recording's first frame"
    add("--end", type=options.positive, default=math.inf, metavar="S", help=words)
    words = "take the usual pose as straight ahead; the recording is tracked twice"
    add("--auto-centre", "--auto-center", action="store_true", help=words)
    options.add_recording_options(parser)
    options.add_settings_options(parser)


def run(arguments: Namespace) -> int:
    from headpose_ros.attention.attention import Attention
    from headpose_ros.cli.track_outputs import check_poses_output, open_outputs
    from headpose_ros.recordings.moments import moments
    from headpose_ros.recordings.replay import Account

    if arguments.output == Path("-"):
        arguments.output = None
    _check_arguments(arguments)
    settings, account = options.settings_from(arguments), Account()
    recording = _open(arguments, settings)
    if arguments.auto_centre:
        check_poses_output(arguments.output)  # now, and not after a long first pass
        settings = _centred(_open(arguments, settings), settings)

    attention, fault = Attention(settings), ""
    with ExitStack() as files:
        outputs = open_outputs(arguments, settings, files)
        frames = _tracked(recording, settings, account, "tracking")
        for moment in moments(frames, attention, settings, arguments.start):
            fault = fault or attention.fault
            for output in outputs:
                output.add(moment)
        last_events = attention.close()
        for output in outputs:
            output.finish(last_events)
    print(*filter(None, [fault, *account.summary()]), sep="\n", file=sys.stderr)
    recording.check_complete()
    return 0


def _check_arguments(arguments: Namespace) -> None:
    if arguments.end <= arguments.start:
        raise ValueError("--end must come after --start")
    paths = {name: realpath(path) for name in _OUTPUTS if (path := getattr(arguments, name))}
    for one, other in combinations(paths, 2):
        if paths[one] == paths[other] != realpath(os.devnull):
            raise ValueError(f"--{one} and --{other} name the same file")


def _open(arguments: Namespace, settings: Settings) -> "Recording":
    recording = options.open_recording(
        arguments.recording,
        arguments,
        settings,
        start_s=arguments.start,
        end_s=arguments.end,
        transforms=bool(settings.target_frames),
    )
    if arguments.start:
        until = f"to {arguments.end:g} s" if arguments.end < math.inf else "on"
        recording.when_empty = f"it has no frame from {arguments.start:g} s {until}"
    return recording


def _tracked(
    recording: "Recording", settings: Settings, account: "Account", label: str
) -> Iterator["Tracked"]:
    from headpose_ros.recordings.replay import replay

    frames = options.with_progress(recording.readable(), recording.frame_count, label)
    return replay(frames, settings, account)


def _centred(recording: "Recording", settings: Settings) -> Settings:
    from headpose_ros.cockpit.usual_pose import usual_pose
    from headpose_ros.recordings.replay import Account

    account = Account()
    frames = _tracked(recording, settings, account, "centring")
    poses = (one.heads[0].pose.placed_by(one.frame.camera_pose) for one in frames if one.heads)
    centre = usual_pose(poses, up_is_known=bool(settings.fixed_frame))
    if centre is None:
        raise ValueError(f"there is no usual pose to centre on: {account.summary()[-1]}")
    print(f"centred on the usual pose:\n{centre.parameter_line}", file=sys.stderr)
    return settings.changed({"centre": centre.numbers})
