"""Where frames come from: a camera, which is waited for whenever it is away, or a recording."""

from collections.abc import Callable, Generator, Iterable
from contextlib import closing
from pathlib import Path
from time import monotonic, sleep
from typing import Any, NamedTuple

from headpose_ros.live.profiles import depth_offers
from headpose_ros.live.sdk import info_of, rs
from headpose_ros.live.streams import Streams
from headpose_ros.recordings.frame import Frame
from headpose_ros.settings import Settings

_TICK_S = 0.25  # a source yields at least this often, so that its reader can stop
_LOOK_EVERY_TICKS = 4
_FIRST_FRAME_S, _NEXT_FRAME_S = 5.0, 1.5  # a camera that is silent for longer is opened anew
_LONGEST_PAUSE_S = 1.0  # of a recording, as it is played


class Opened(NamedTuple):
    """The frames after this are of a device that has just started."""

    words: str
    unit_m: float


class Waiting(NamedTuple):
    reason: str


Source = Generator[Opened | Frame | Waiting, None, None]


def camera(
    list_devices: Callable[[], Iterable[Any]],
    settings: Settings,
    serial: str = "",
    profile: str = "",
) -> Source:
    """It never ends. Once it has had a camera it takes no other, whose place would differ."""
    while True:
        try:
            device = _find(list_devices(), serial)
            with closing(Streams(device, settings, profile)) as streams:
                serial = info_of(device, "serial_number")
                yield Opened(streams.words, streams.unit_m)
                yield from _until_silent(streams)
            reason = "it sends no frames"
        except LookupError as error:
            reason = str(error)
        except RuntimeError as error:
            reason = f"it does not start. Is another program using it? {error}"
        for _ in range(_LOOK_EVERY_TICKS):
            yield Waiting(f"waiting for the camera: {reason}")
            sleep(_TICK_S)


def recording(context: Any, settings: Settings, path: Path, profile: str = "") -> Source:
    """Every frame of a file of the SDK's, at the pace of its stamps. It is opened at once."""
    if not path.is_file():
        raise ValueError(f"{path} {'is not a file' if path.exists() else 'does not exist'}")
    try:
        playback = context.load_device(str(path))
    except RuntimeError as error:
        raise ValueError(
            f"{path} is damaged, or is not a .db3 or .bag of the RealSense SDK; headpose track "
            f"may still read it. The SDK says: {error}"
        ) from None
    return _played(playback, settings, path, profile)


def _find(devices: Iterable[Any], serial: str) -> Any:
    devices = filter(depth_offers, devices)  # the SDK lists webcams too
    by_serial = {info_of(device, "serial_number"): device for device in devices}
    if not by_serial:
        raise LookupError("no RealSense is plugged in")
    if serial and serial not in by_serial:
        raise LookupError(f"{serial} is not plugged in, only {', '.join(by_serial)}")
    return by_serial[serial or min(by_serial)]


def _until_silent(streams: Streams) -> Source:
    deadline = monotonic() + _FIRST_FRAME_S
    while True:
        if frame := streams.newest_frame(_TICK_S):
            yield frame
            deadline = monotonic() + _NEXT_FRAME_S
        elif monotonic() < deadline:
            yield Waiting("waiting for the camera's next frame")
        else:
            return


def _played(playback: Any, settings: Settings, path: Path, profile: str) -> Source:
    try:
        playback.set_real_time(False)  # in real time, the SDK drops frames on a busy computer
        playback.pause()  # until both sensors have started
        with closing(Streams(playback, settings, profile)) as streams:
            yield Opened(streams.words, streams.unit_m)
            playback.resume()
            yield from _paced(streams, playback)
    except (RuntimeError, ValueError) as error:
        raise ValueError(f"{path}: {error}") from None


def _paced(streams: Streams, playback: Any) -> Source:
    due_at, last_stamp = 0.0, None
    while True:
        has_ended = playback.current_status() == rs.playback_status.stopped
        if frame := streams.next_frame(_TICK_S):
            pause_s = 0.0 if last_stamp is None else min(frame.stamp - last_stamp, _LONGEST_PAUSE_S)
            due_at, last_stamp = max(due_at + pause_s, monotonic()), frame.stamp
            sleep(max(due_at - monotonic(), 0.0))
            yield frame
        elif not has_ended:
            yield Waiting("waiting for the recording's next frame")
        elif last_stamp is None:
            raise ValueError("it has no depth frames")
        else:
            return
