"""Track with a RealSense camera, and send the head's pose to opentrack. Needs no ROS.

Events are printed as CSV. Space in the window recentres, and Q or Ctrl-C ends it.
"""

import logging
import sys
from argparse import ArgumentParser, Namespace
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from headpose_ros.cli import options
from headpose_ros.settings import Settings

if TYPE_CHECKING:
    from headpose_ros.formats.pose_log import PoseLog
    from headpose_ros.live.session import Session
    from headpose_ros.live.sources import Source
    from headpose_ros.live.window import Window

_REFRESH_S = 1 / 30


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    words = "watch one seat, and send its centred pose there, such as 127.0.0.1:4242"
    add("--opentrack", metavar="HOST:PORT", help=words)
    add("-o", "--output", type=Path, metavar="CSV", help="also save the poses")
    add("--no-window", action="store_true", help="show one status line instead")
    add("--profile", default="", metavar="WxHxFPS", help="of the depth, such as 848x480x60")
    add = parser.add_mutually_exclusive_group().add_argument
    add("--serial", default="", metavar="NUMBER", help="which camera, where there are several")
    words = "play a .db3 or .bag of the RealSense SDK instead, and end with it"
    add("--from", dest="recording", type=Path, metavar="FILE", help=words)
    options.add_settings_options(parser)


def run(arguments: Namespace) -> int:
    from headpose_ros.cockpit.opentrack import Sender
    from headpose_ros.live.session import Session
    from headpose_ros.node.loading import load_tracker

    settings = _settings(arguments)
    source = _source(arguments, settings)
    with ExitStack() as resources:
        address = settings.opentrack_address
        sender = resources.enter_context(closing(Sender(address))) if address else None
        tracker = load_tracker(settings, logging.warning)
        window = None if arguments.no_window else _window(resources)
        session = Session(settings, tracker, sender, _pose_log(settings, resources))
        _follow(session, source, window)
    found = f"found a head in {session.frames_with_a_head} of {session.frame_count} frames"
    reason = "" if session.frames_with_a_head else f"; {session.state.words}"
    print(found + reason, file=sys.stderr)
    return 0


def _settings(arguments: Namespace) -> Settings:
    from headpose_ros.cockpit.seat_search import SEAT_RADIUS_M

    given = {"opentrack.address": arguments.opentrack, "pose_file": arguments.output}
    settings = options.settings_from(arguments)
    settings = settings.changed({name: value for name, value in given.items() if value is not None})
    if settings.fixed_frame or settings.target_frames:
        raise ValueError("fixed_frame and targets in TF frames need ROS's TF; use the node")
    if settings.pose_file == "-":
        raise ValueError("standard output has the events; give -o the name of a file")
    if settings.opentrack_address and not settings.seat_radius:
        return settings.changed({"seat_radius": SEAT_RADIUS_M})
    return settings


def _source(arguments: Namespace, settings: Settings) -> "Source":
    from headpose_ros.live import sdk, sources

    context = sdk.usb_context()
    if arguments.recording:
        return sources.recording(context, settings, arguments.recording, arguments.profile)
    return sources.camera(context.query_devices, settings, arguments.serial, arguments.profile)


def _window(resources: ExitStack) -> "Window | None":
    from headpose_ros.live.window import NoScreen, Window

    try:
        return resources.enter_context(closing(Window()))
    except NoScreen as error:
        logging.warning("going on without a window: %s", error)
        return None


def _pose_log(settings: Settings, resources: ExitStack) -> "PoseLog | None":
    """As in the node, its angles count from the saved centre throughout."""
    from headpose_ros.cockpit.centre import Centre
    from headpose_ros.formats.pose_log import PoseLog

    if not settings.pose_file:
        return None
    path, centre = Path(settings.pose_file).expanduser(), Centre.saved_in(settings)
    log = resources.enter_context(closing(PoseLog(path, centre.angles if centre else None)))
    if log.earlier:
        logging.warning("the earlier %s is now %s", path, log.earlier.name)
    return log


def _follow(session: "Session", source: "Source", window: "Window | None") -> None:
    """Tracks in a thread of its own, so that no dragged window or paused terminal holds it up."""
    from headpose_ros.live.terminal import Terminal

    with closing(Terminal(has_status_line=window is None)) as terminal:
        with ThreadPoolExecutor(1) as threads, suppress(KeyboardInterrupt):
            tracking = threads.submit(session.run, source)
            try:
                while wait([tracking], _REFRESH_S).not_done:
                    terminal.show(session)
                    if window:
                        window.show(session)
            finally:
                session.should_stop.set()
        terminal.show(session)
    tracking.result()
