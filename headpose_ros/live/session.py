"""What `headpose live` does with each frame: track, centre, send, save and tell."""

import math
from collections import deque
from contextlib import closing
from dataclasses import replace
from threading import Event as Flag
from time import monotonic
from typing import NamedTuple

from headpose_ros.attention.attention import Attention
from headpose_ros.attention.events import BRIDGED_S, Event
from headpose_ros.cockpit.centre import Centre
from headpose_ros.cockpit.centring import Centring
from headpose_ros.cockpit.opentrack import Sender
from headpose_ros.cockpit.seat_search import FARTHEST_SEAT_M, is_seat_placed, likely_occupant
from headpose_ros.formats.pose_csv import PoseRow
from headpose_ros.formats.pose_log import PoseLog
from headpose_ros.live.sources import Opened, Source, Waiting
from headpose_ros.recordings.feed import Feed, Tracked
from headpose_ros.recordings.frame import Frame
from headpose_ros.settings import Settings
from headpose_ros.tracking.angles import Angles
from headpose_ros.tracking.tracker import HeadTracker


class State(NamedTuple):
    """All that a display shows."""

    words: str  # how many heads there are, or why there is no pose
    fault: str = ""  # of the colour or of an output
    tracked: Tracked | None = None
    angles: Angles | None = None  # of the primary head, as they are sent
    rate_hz: float = 0.0

    @property
    def all_words(self) -> str:
        return f"{self.words}; {self.fault}" if self.fault else self.words

    @property
    def rate_words(self) -> str:
        return f"{self.rate_hz:.0f} Hz" if self.rate_hz else ""


class Session:
    """One thread calls `run`. Another may read `state`, empty `news` and raise the two flags."""

    def __init__(
        self,
        settings: Settings,
        tracker: HeadTracker,
        sender: Sender | None = None,
        log: PoseLog | None = None,
    ) -> None:
        self.state = State("starting")
        self.news: deque[Event | str] = deque()
        self.should_recentre, self.should_stop = Flag(), Flag()
        self.frame_count = self.frames_with_a_head = 0
        self._sender, self._log, self._seat_radius = sender, log, settings.seat_radius
        self._centring = Centring(settings, by_itself=bool(settings.seat_radius))
        self._attention = Attention(settings)
        self._feed = Feed(settings, tracker)
        self._arrivals: deque[float] = deque(maxlen=30)
        self._clock_offset_s = 0.0  # of the frames' time from the steady clock
        self._notice = ""
        if settings.seat_radius and not is_seat_placed(settings):
            self._look_for_seat()

    @property
    def settings(self) -> Settings:
        """With the camera's unit, and the seat where it was found."""
        return self._feed.settings

    def run(self, source: Source) -> None:
        """Until the source ends, or `should_stop` is raised."""
        with closing(source):
            for item in source:
                if isinstance(item, Opened):
                    self._feed.restart(replace(self.settings, depth_scale=item.unit_m))
                    self.news.append(item.words)
                elif isinstance(item, Waiting):
                    self._wait(item.reason)
                else:
                    self._process(item)
                if self.should_stop.is_set():
                    break
        self.news += self._attention.close(monotonic() + self._clock_offset_s)

    def _process(self, frame: Frame) -> None:
        tracked, centring = self._feed.track(frame), self._centring
        if not tracked.is_new:
            return
        words = tracked.status
        if self._is_looking_for_seat and tracked.heads:
            occupant = likely_occupant(tracked.heads)
            tracked = replace(tracked, heads=[occupant] if occupant else [])
            words = f"nobody is within {FARTHEST_SEAT_M} m; sit nearer, or set seat_distance"
        if tracked.heads:
            is_centred_now = centring.add(tracked.time_s, tracked.heads[0])
            if self._sender:
                self._sender.send(centring)  # first, since a simulator is waiting for it
            if is_centred_now:
                self._take(centring.centre, "on the first steady second")
            is_waiting = self._seat_radius and centring.centre is None
            words = "look straight ahead, and hold still" if is_waiting else tracked.status
        self._report(tracked, words)
        if self.should_recentre.is_set():
            self.should_recentre.clear()
            self._recentre(tracked)

    def _report(self, tracked: Tracked, words: str) -> None:
        frame, heads = tracked.frame, tracked.heads
        self.frame_count += 1
        self.frames_with_a_head += bool(heads)
        facings, events = self._attention.update(heads, tracked.time_s, is_blind=tracked.is_blind)
        self.news += events
        if tracked.color_notice not in ("", self._notice):
            self._notice = tracked.color_notice
            self.news.append(self._notice)
        if self._log:
            self._log.write(
                PoseRow.of(head, frame.stamp_ns, frame.frame_id, target=facing.target)
                for head, facing in zip(heads, facings, strict=True)
            )
        self._arrivals.append(now := monotonic())
        self._clock_offset_s = tracked.time_s - now
        span_s = now - self._arrivals[0]
        rate_hz = (len(self._arrivals) - 1) / span_s if span_s else 0.0
        faults = [output.fault for output in (self._sender, self._log) if output]
        fault = next(filter(None, [*faults, tracked.image_fault]), "")
        angles = self._centring.offset.angles if heads else None
        self.state = State(words, fault, tracked, angles, rate_hz)

    def _wait(self, reason: str) -> None:
        self.state = State(reason)
        self.should_recentre.clear()
        if self._arrivals and monotonic() - self._arrivals[-1] > BRIDGED_S:
            self._arrivals.clear()
            self.news += self._attention.interrupt(monotonic() + self._clock_offset_s)

    def _recentre(self, tracked: Tracked) -> None:
        if tracked.heads:
            self._take(self._centring.recentre(), "on request")
        elif tracked.from_seat_m < math.inf:  # the seat or the camera has been moved
            self._look_for_seat()
            self.news.append("looking for the seat anew")
        else:
            self.news.append(f"cannot centre: {self.state.words}")

    def _take(self, centre: Centre | None, occasion: str) -> None:
        """The seat moves to where its occupant has centred."""
        assert centre
        self._attention.centre = centre
        self._feed.adjust(
            replace(self.settings, centre=centre.numbers, seat_radius=self._seat_radius)
        )
        self.news.append(
            f"centred {occasion}, {math.hypot(*centre.pose.position):.2f} m from the camera. "
            f"To keep it, add: --set centre={','.join(f'{n:.5f}' for n in centre.numbers)}"
        )

    def _look_for_seat(self) -> None:
        self._feed.restart(replace(self.settings, centre=(), seat_radius=0.0))
        self._centring, self._attention.centre = Centring(self.settings, by_itself=True), None

    @property
    def _is_looking_for_seat(self) -> bool:
        return self.settings.seat_radius != self._seat_radius
