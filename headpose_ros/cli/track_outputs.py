"""The files that `headpose track` writes. Each is whole once `files` is closed, or not there."""

import sys
from argparse import Namespace
from contextlib import ExitStack
from pathlib import Path

from headpose_ros.attention.event_file import EVENTS_FILE, write_events
from headpose_ros.attention.events import Event
from headpose_ros.formats.output import checked_target, is_stream, text_output
from headpose_ros.formats.pose_csv import TRACKED_POSES, PoseRow, PoseWriter, pose_file
from headpose_ros.recordings.moments import Moment
from headpose_ros.settings import Settings


class Output:
    def add(self, moment: Moment) -> None:
        raise NotImplementedError

    def finish(self, last_events: list[Event]) -> None:
        """`last_events` are those that end with the recording."""


def open_outputs(arguments: Namespace, settings: Settings, files: ExitStack) -> list[Output]:
    outputs: list[Output] = []
    if arguments.events:
        outputs.append(_Events(arguments.events, files))
    if arguments.report:
        outputs.append(_Report(arguments.report, arguments.recording, settings, files))
    if arguments.video:
        outputs.append(_Video(arguments.video, settings, files))
    return [_Poses(arguments.output, settings, files), *outputs]


def check_poses_output(path: Path | None) -> None:
    if path and not is_stream(path):
        checked_target(path, TRACKED_POSES)


class _Poses(Output):
    def __init__(self, path: Path | None, settings: Settings, files: ExitStack) -> None:
        self._fixed_frame = settings.fixed_frame
        self._writer = files.enter_context(pose_file(path)) if path else PoseWriter(sys.stdout)

    def add(self, moment: Moment) -> None:
        frame, heads = moment.tracked.frame, moment.tracked.heads
        frame_id = self._fixed_frame or frame.frame_id
        for head, facing, angles in zip(heads, moment.facings, moment.angles, strict=True):
            row = PoseRow.of(head, frame.stamp_ns, frame_id, frame.camera_pose, facing.target)
            self._writer.write(row._replace(angles=angles))


class _Events(Output):
    def __init__(self, path: Path, files: ExitStack) -> None:
        self._file = files.enter_context(text_output(path, EVENTS_FILE))
        self._events: list[Event] = []

    def add(self, moment: Moment) -> None:
        self._events += [event for event in moment.events if event.end is not None]

    def finish(self, last_events: list[Event]) -> None:
        write_events(self._file, self._events + last_events)
        self._file.flush()  # so that a full disk shows before any other file gets its name


class _Report(Output):
    def __init__(self, path: Path, recording: Path, settings: Settings, files: ExitStack) -> None:
        from headpose_ros.evaluation.overview import page, tally  # Matplotlib is slow to load

        self._file = files.enter_context(text_output(path, page.OVERVIEW))
        self._tally = tally.Tally()
        self._page = lambda: page.overview_page(recording.resolve().name, self._tally, settings)

    def add(self, moment: Moment) -> None:
        self._tally.add(moment)

    def finish(self, last_events: list[Event]) -> None:
        self._tally.add_whole(last_events)
        self._file.write(self._page())
        self._file.flush()


class _Video(Output):
    def __init__(self, path: Path, settings: Settings, files: ExitStack) -> None:
        from headpose_ros.recordings.video import video_file  # FFmpeg is slow to load

        self._video, self._settings = files.enter_context(video_file(path)), settings

    def add(self, moment: Moment) -> None:
        self._video.add(moment.picture(self._settings), moment.elapsed_s)
