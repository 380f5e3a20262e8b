"""Track the heads in a recording, and write one CSV row a head a frame. Needs no ROS."""

import sys
from argparse import ArgumentParser, Namespace
from contextlib import ExitStack
from pathlib import Path

from headpose_ros.cli import options


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("recording", type=Path, help="a bag, a Biwi sequence or a folder of images")
    parser.add_argument("-o", "--output", type=Path, metavar="CSV", help="default: standard output")
    parser.add_argument(
        "--video", type=Path, metavar="MP4", help="also draw the axes on the images"
    )
    options.add_recording_options(parser)
    options.add_settings_options(parser)


def run(arguments: Namespace) -> int:
    from headpose_ros.cockpit.centre import Centre
    from headpose_ros.formats.pose_csv import PoseRow, PoseWriter, pose_file
    from headpose_ros.recordings.overlay import overlay
    from headpose_ros.recordings.replay import Account, replay

    output = None if arguments.output == Path("-") else arguments.output
    if output and arguments.video and output.resolve() == arguments.video.resolve():
        raise ValueError("--output and --video name the same file")
    settings = options.settings_from(arguments)
    recording = options.open_recording(arguments.recording, arguments, settings)
    centre = Centre.saved_in(settings)
    centred = centre.angles if centre else None

    account = Account()
    with ExitStack() as files:
        if output:
            poses = files.enter_context(pose_file(output, centred))
        else:
            poses = PoseWriter(sys.stdout, centred)
        video = None
        if arguments.video:
            from headpose_ros.recordings.video import video_file  # FFmpeg is slow to load

            video = files.enter_context(video_file(arguments.video))
        frames = options.with_progress(recording.readable(), recording.frame_count, "tracking")
        for tracked in replay(frames, settings, account):
            if not tracked.is_new:
                continue
            frame, heads = tracked.frame, tracked.heads
            frame_id = settings.fixed_frame or frame.frame_id
            for head in heads:
                poses.write(PoseRow.of(head, frame.stamp_ns, frame_id, frame.camera_pose))
            if video:
                video.add(overlay(frame, heads, settings), tracked.time_s)
    print(*account.summary(), sep="\n", file=sys.stderr)
    recording.check_complete()
    return 0
