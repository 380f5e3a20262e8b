"""Track the heads in a recording, and write one CSV row a head a frame. Needs no ROS."""

import sys
from argparse import ArgumentParser, Namespace
from contextlib import ExitStack
from pathlib import Path

from headpose_ros.cli import options


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("recording", type=Path, help="a bag, a Biwi sequence or a folder of PNGs")
    parser.add_argument("-o", "--output", type=Path, metavar="CSV", help="default: standard output")
    parser.add_argument("--video", type=Path, metavar="MP4", help="also draw the axes on the depth")
    options.add_recording_options(parser)
    options.add_settings_options(parser)


def run(arguments: Namespace) -> int:
    from headpose_ros.cockpit.centre import Centre
    from headpose_ros.drawing import draw_heads
    from headpose_ros.formats.pose_csv import PoseRow, PoseWriter, pose_file
    from headpose_ros.recordings.replay import track_frames

    output = None if arguments.output == Path("-") else arguments.output
    if output and arguments.video and output.resolve() == arguments.video.resolve():
        raise ValueError("--output and --video name the same file")
    settings = options.settings_from(arguments)
    recording = options.open_recording(arguments.recording, arguments, settings.fixed_frame)
    centre = Centre.saved_in(settings)
    centred = centre.angles if centre else None

    frame_count = seen_count = 0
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
        for frame, heads in track_frames(frames, settings):
            frame_id = settings.fixed_frame or frame.frame_id
            for head in heads:
                poses.write(PoseRow.of(head, frame.stamp_ns, frame_id, frame.camera_pose))
            if video:
                unit_m = settings.depth_unit_m(frame.depth)
                picture = draw_heads(frame.depth, frame.camera, heads, unit_m)
                video.add(picture, frame.stamp)
            frame_count += 1
            seen_count += bool(heads)
    recording.check_complete()
    print(f"found a head in {seen_count} of {frame_count} frames", file=sys.stderr)
    return 0
