"""The live node's latency, cost and memory, with a simulated camera in this process."""

import os
import sys
from argparse import ArgumentParser
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import cycle
from pathlib import Path
from time import monotonic, sleep, thread_time, time_ns

import numpy as np
from geometry_msgs.msg import PoseStamped
from rclpy.node import Node

from headpose_ros.formats.stamps import stamp_ns
from headpose_ros.geometry.camera import Camera
from headpose_ros.node.playback.client import (
    NODE_COMMAND,
    client_node,
    cpu_s_of,
    running,
    spin_until,
)
from headpose_ros.node.playback.player import Player
from headpose_ros.recordings.frame import Frame
from headpose_ros.simulation.clips import demo_clip
from headpose_ros.tracking.tracker import HeadTracker

STREAMS = {
    "640x480x30": (Camera(615, 615, 319.5, 239.5, 640, 480), 30),
    "848x480x90": (Camera(425, 425, 423.5, 239.5, 848, 480), 90),
    "1280x720x30": (Camera(920, 920, 639.5, 359.5, 1280, 720), 30),
}
_WARM_UP_S = 2.0
_BARE_SUBSCRIBER = """
import contextlib, rclpy, sensor_msgs.msg, headpose_ros.node.transport as transport
transport.prepare_process()
rclpy.init()
node = rclpy.create_node("bare")
node.create_subscription(sensor_msgs.msg.Image, "depth/image", lambda image: None, 1)
with contextlib.suppress(BaseException):
    rclpy.spin(node)
"""


class _Run:
    """A camera that plays a clip to and fro to one process, and times the poses that return."""

    def __init__(self, node: Node, pid: int, clip: list[Frame], rate_hz: float) -> None:
        self._node, self._pid, self._rate_hz = node, pid, rate_hz
        self._frames = cycle(clip + clip[-2:0:-1])
        self._player = Player(node)
        self._sent_at: dict[int, float] = {}
        self._latencies_ms: list[float] = []
        node.create_subscription(PoseStamped, "headpose/pose", self._on_pose, 100)
        if not spin_until(node, lambda: node.count_subscribers("depth/image"), 180):
            raise TimeoutError("the node did not start")

    def play(self, seconds: float) -> tuple[float, list[float], float]:
        """The share of frames answered, their latencies, and the process's CPU ms a frame."""
        self._sent_at, self._latencies_ms = {}, []
        count, start, cpu_before_s = (
            round(seconds * self._rate_hz),
            monotonic(),
            cpu_s_of(self._pid),
        )
        for index in range(count):
            self._send(replace(next(self._frames), stamp_ns=time_ns()))
            due = start + (index + 1) / self._rate_hz
            spin_until(self._node, lambda: False, due - monotonic())
        spin_until(self._node, lambda: len(self._latencies_ms) == count, 0.1)
        cpu_ms = 1000 * (cpu_s_of(self._pid) - cpu_before_s) / count
        return len(self._latencies_ms) / count, self._latencies_ms, cpu_ms

    def memory_mb(self) -> float:
        pages = int(Path(f"/proc/{self._pid}/statm").read_text().split()[1])
        return pages * os.sysconf("SC_PAGE_SIZE") / 1e6

    def _send(self, frame: Frame) -> None:
        for publisher, message in self._player.messages(frame):
            self._sent_at[frame.stamp_ns] = monotonic()  # the image is last
            publisher.publish(message)

    def _on_pose(self, pose: PoseStamped) -> None:
        if stamp_ns(pose) in self._sent_at:
            self._latencies_ms.append(1000 * (monotonic() - self._sent_at[stamp_ns(pose)]))


@contextmanager
def _started(command: Sequence[str], clip: list[Frame], rate_hz: float) -> Iterator[_Run]:
    namespace = f"/bench_{os.getpid()}"
    with (
        running(*command, "--ros-args", "-r", f"__ns:={namespace}") as process,
        client_node("camera", namespace) as node,
    ):
        run = _Run(node, process.pid, clip, rate_hz)
        run.play(_WARM_UP_S)
        yield run


def _tracker_cpu_ms(clip: list[Frame], rate_hz: float, seconds: float) -> float:
    """At the camera's pace, since a tracker that has slept finds the processor's caches cold."""
    tracker, frames = HeadTracker(clip[0].camera), cycle(clip + clip[-2:0:-1])
    costs_s = []
    for index in range(round((_WARM_UP_S + seconds) * rate_hz)):
        sleep(1 / rate_hz)
        start = thread_time()
        tracker.update(next(frames).depth, index / rate_hz)
        costs_s.append(thread_time() - start)
    return 1000 * float(np.mean(costs_s[round(_WARM_UP_S * rate_hz) :]))


def _latency(clip: list[Frame], rate_hz: float, seconds: float, with_cpu: bool) -> None:
    with _started(NODE_COMMAND, clip, rate_hz) as run:
        answered, latencies_ms, cpu_ms = run.play(seconds)
        median, worst = np.percentile(latencies_ms or [np.nan], [50, 99])
        print(f"  answered {answered:.2%}; latency {median:.1f} ms, 99th percentile {worst:.1f} ms")
        print(f"  memory {run.memory_mb():.0f} MB; CPU a frame {cpu_ms:.2f} ms", flush=True)
    if with_cpu:
        with _started((sys.executable, "-c", _BARE_SUBSCRIBER), clip, rate_hz) as run:
            bare_ms = run.play(seconds)[2]
        tracker_ms = _tracker_cpu_ms(clip, rate_hz, seconds)
        print(f"  CPU of a bare subscriber {bare_ms:.2f} ms, of the tracker {tracker_ms:.2f} ms")


def _soak(clip: list[Frame], rate_hz: float, minutes: int) -> None:
    with _started(NODE_COMMAND, clip, rate_hz) as run:
        print(f"  after warming up: {run.memory_mb():.1f} MB", flush=True)
        for minute in range(1, minutes + 1):
            answered = run.play(60)[0]
            print(
                f"  minute {minute}: {run.memory_mb():.1f} MB, answered {answered:.1%}", flush=True
            )


def main() -> None:
    parser = ArgumentParser("scripts/bench-node", description=__doc__)
    add = parser.add_argument
    add("--stream", choices=STREAMS, action="append", help="default: each")
    add("--seconds", type=int, default=20, help="to time each stream for (default: 20)")
    add("--cpu", action="store_true", help="also time a bare subscriber, and the tracker alone")
    add("--soak", type=int, metavar="MINUTES", help="watch the memory instead")
    arguments = parser.parse_args()
    for name in arguments.stream or STREAMS:
        print(name, flush=True)
        camera, rate_hz = STREAMS[name]
        clip = list(demo_clip(seconds=2, camera=camera))
        if arguments.soak:
            _soak(clip, rate_hz, arguments.soak)
        else:
            _latency(clip, rate_hz, arguments.seconds, arguments.cpu)


if __name__ == "__main__":
    main()
