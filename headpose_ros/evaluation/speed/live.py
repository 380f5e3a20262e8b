"""Times `headpose live` from a frame's arrival in the SDK to its datagram, beside the tracker.

python -m headpose_ros.evaluation.speed.live
"""

import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace
from time import perf_counter, sleep
from typing import Any

import numpy as np

from headpose_ros.cockpit.centring import Centring
from headpose_ros.cockpit.opentrack import Sender
from headpose_ros.cockpit.seat_search import SEAT_RADIUS_M
from headpose_ros.evaluation.cockpit.centring import NATIVE_CAMERA, pure_turn
from headpose_ros.evaluation.software_realsense import SoftwareRealSense
from headpose_ros.live import sources
from headpose_ros.live.session import Session
from headpose_ros.recordings.frame import Frame
from headpose_ros.settings import Settings
from headpose_ros.simulation.anatomy import load_anatomy
from headpose_ros.simulation.person import random_person
from headpose_ros.tracking.head import Head
from headpose_ros.tracking.tracker import HeadTracker


class _TimedTracker(HeadTracker):
    took_s = 0.0

    def update(self, *arguments: Any, **others: Any) -> list[Head]:
        started = perf_counter()
        heads = super().update(*arguments, **others)
        self.took_s = perf_counter() - started
        return heads


class _TimedSender(Sender):
    sent_at = 0.0

    def send(self, centring: Centring) -> None:
        super().send(centring)
        if centring.centre:
            self.sent_at = perf_counter()


def times_ms(frames: list[Frame], rate_hz: int, unit_m: float, address: str) -> np.ndarray:
    """For each datagram: the time in the tracker, and the time since the frame arrived."""
    settings, times = Settings(seat_radius=SEAT_RADIUS_M), []
    camera = SoftwareRealSense([(NATIVE_CAMERA, rate_hz)], unit_m=unit_m)
    tracker = _TimedTracker(NATIVE_CAMERA, settings)
    with closing(_TimedSender(address)) as sender, ThreadPoolExecutor(1) as threads:
        session = Session(settings, tracker, sender)
        running = threads.submit(session.run, sources.camera(lambda: [camera.device], settings))
        try:
            while not (session.news or running.done()):  # until it has opened the camera
                sleep(0.1)
            for index, frame in enumerate(frames[:1] * 2 * rate_hz + frames * 3):
                camera.send(replace(frame, stamp_ns=10**9 + index * 10**9 // rate_hz))
                sleep(1 / rate_hz)
                while session.frame_count <= index and not running.done():  # late ones count too
                    sleep(1 / rate_hz)
                if sender.sent_at > camera.arrived_at:
                    times.append((tracker.took_s, sender.sent_at - camera.arrived_at))
        finally:
            session.should_stop.set()
    running.result()
    return 1000 * np.array(times)


def main() -> None:
    rng = np.random.default_rng(0)
    person = random_person(load_anatomy(), rng, wearing=["hair"], arms_down=True)
    frames = list(pure_turn(person, "kinect", rng))
    with socket.socket(type=socket.SOCK_DGRAM) as receiver:
        receiver.bind(("127.0.0.1", 0))
        for rate_hz, unit_m in ((30, 0.001), (90, 0.001), (30, 0.0001)):
            times = times_ms(frames, rate_hz, unit_m, f"127.0.0.1:{receiver.getsockname()[1]}")
            tracker_ms, whole_ms = np.median(times, axis=0)
            print(
                f"{rate_hz} Hz, unit {1000 * unit_m:g} mm, medians of {len(times)} frames: tracker "
                f"{tracker_ms:.2f} ms, arrival to datagram {whole_ms:.2f} ms, "
                f"{whole_ms / tracker_ms:.2f} times as long"
            )


if __name__ == "__main__":
    main()
