"""The live node's latency, cost and memory, with a simulated camera in this process."""

import os
import sys
from argparse import ArgumentParser
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from time import monotonic, time_ns
from typing import NamedTuple

import numpy as np
from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import PoseStamped
from rclpy.node import Node

from headpose_ros.evaluation.speed.workloads import check_colour_counts, to_and_fro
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


class Stream(NamedTuple):
    camera: Camera
    rate_hz: int
    color: bool = False


_VGA, _720P = Camera(615, 615, 319.5, 239.5, 640, 480), Camera(920, 920, 639.5, 359.5, 1280, 720)
STREAMS = {
    "640x480x30": Stream(_VGA, 30),
    "640x480x30+color": Stream(_VGA, 30, color=True),
    "848x480x90": Stream(Camera(425, 425, 423.5, 239.5, 848, 480), 90),
    "1280x720x30": Stream(_720P, 30),
    "1280x720x30+color": Stream(_720P, 30, color=True),
}
_WARM_UP_S, _TURN_S = 2.0, 4.0
_BARE_SUBSCRIBER = """
import contextlib, rclpy, headpose_ros.node.transport as transport
from sensor_msgs.msg import CameraInfo, Image
transport.prepare_process()
rclpy.init()
node = rclpy.create_node("bare")
for camera in ("depth", "color"):
    node.create_subscription(Image, camera + "/image", lambda image: None, 1)
    node.create_subscription(CameraInfo, camera + "/camera_info", lambda info: None, 1)
with contextlib.suppress(BaseException):
    rclpy.spin(node)
"""
_run_numbers = count()


@dataclass
class _Tally:
    frames: int = 0
    cpu_s: float = 0.0
    latencies_ms: list[float] = field(default_factory=list)  # of the frames that were answered

    @property
    def cpu_ms(self) -> float:
        """A frame."""
        return 1000 * self.cpu_s / self.frames

    def __str__(self) -> str:
        median, worst = np.percentile(self.latencies_ms or [np.nan], [50, 99])
        return (
            f"answered {len(self.latencies_ms) / self.frames:.2%}; latency {median:.1f} ms, "
            f"99th percentile {worst:.1f} ms; CPU a frame {self.cpu_ms:.2f} ms"
        )


class _Run:
    """A camera that plays a clip to and fro to one process, and times the poses that return."""

    def __init__(self, node: Node, pid: int, clip: list[Frame], rate_hz: float) -> None:
        self._node, self._pid, self._rate_hz = node, pid, rate_hz
        self._frames, self._player = to_and_fro(clip), Player(node)
        self._sent_at: dict[int, float] = {}
        self._tally = _Tally()
        self.color_state = ""  # as the node last reported it
        node.create_subscription(PoseStamped, "headpose/pose", self._on_pose, 100)
        node.create_subscription(DiagnosticArray, "/diagnostics", self._on_diagnostics, 10)
        if not spin_until(node, self._player.is_heard, 180):
            raise TimeoutError("the node did not start")

    def play(self, seconds: float, tally: _Tally) -> _Tally:
        """Adds to the tally."""
        self._tally, frames = tally, round(seconds * self._rate_hz)
        self._sent_at.clear()
        start, cpu_before_s = monotonic(), cpu_s_of(self._pid)
        for index in range(1, frames + 1):
            self._send(next(self._frames).restamped(time_ns()))
            spin_until(self._node, lambda: False, start + index / self._rate_hz - monotonic())
        tally.frames += frames
        tally.cpu_s += cpu_s_of(self._pid) - cpu_before_s
        spin_until(self._node, lambda: not self._sent_at, 0.1)
        return tally

    def memory_mb(self) -> float:
        pages = int(Path(f"/proc/{self._pid}/statm").read_text().split()[1])
        return pages * os.sysconf("SC_PAGE_SIZE") / 1e6

    def _send(self, frame: Frame) -> None:
        for publisher, message in self._player.messages(frame):
            self._sent_at[frame.stamp_ns] = monotonic()  # the depth is last
            publisher.publish(message)

    def _on_pose(self, pose: PoseStamped) -> None:
        if sent_at := self._sent_at.pop(stamp_ns(pose), None):
            self._tally.latencies_ms.append(1000 * (monotonic() - sent_at))

    def _on_diagnostics(self, report: DiagnosticArray) -> None:
        for status in report.status:
            if f"/{status.name}".startswith(f"{self._node.get_namespace()}/"):
                self.color_state = {each.key: each.value for each in status.values}["color"]


@contextmanager
def _started(command: Sequence[str], clip: list[Frame], rate_hz: float) -> Iterator[_Run]:
    namespace = f"/bench_{os.getpid()}_{next(_run_numbers)}"
    with (
        running(
            *command, "--ros-args", "--log-level", "error", "-r", f"__ns:={namespace}"
        ) as process,
        client_node("camera", namespace) as node,
    ):
        run = _Run(node, process.pid, clip, rate_hz)
        run.play(_WARM_UP_S, _Tally())
        yield run


def _beside_a_bare_subscriber(run: _Run, clip: list[Frame], rate_hz: float, seconds: int) -> None:
    """They take turns, so that a change in the machine's speed hits both."""
    ours, theirs = _Tally(), _Tally()
    with _started((sys.executable, "-c", _BARE_SUBSCRIBER), clip, rate_hz) as bare:
        for _ in np.arange(0, seconds, _TURN_S):
            run.play(_TURN_S, ours)
            bare.play(_TURN_S, theirs)
    print(f"  {ours}")
    print(f"  {ours.cpu_ms / theirs.cpu_ms:.2f} times a bare subscriber's {theirs.cpu_ms:.2f} ms")


def _soak(run: _Run, minutes: int) -> None:
    tally = _Tally()
    print(f"  after warming up: {run.memory_mb():.1f} MB", flush=True)
    for minute in range(1, minutes + 1):
        run.play(60, tally)
        print(f"  to minute {minute}: {run.memory_mb():.1f} MB; {tally}", flush=True)


def main() -> None:
    parser = ArgumentParser("scripts/bench-node", description=__doc__)
    add = parser.add_argument
    add("--stream", choices=STREAMS, action="append", help="default: each")
    add("--distance", type=float, default=0.8, help="of the head, in metres (default: 0.8)")
    add("--seconds", type=int, default=20, help="to time each stream for (default: 20)")
    add("--cpu", action="store_true", help="also time a bare subscriber to the same topics")
    add("--soak", type=int, metavar="MINUTES", help="watch the memory instead")
    arguments = parser.parse_args()
    for name in arguments.stream or STREAMS:
        print(name, flush=True)
        camera, rate_hz, color = STREAMS[name]
        clip = list(demo_clip(distance_m=arguments.distance, seconds=2, camera=camera, color=color))
        with _started(NODE_COMMAND, clip, rate_hz) as run:
            if arguments.soak:
                _soak(run, arguments.soak)
            elif arguments.cpu:
                _beside_a_bare_subscriber(run, clip, rate_hz, arguments.seconds)
            else:
                print(f"  {run.play(arguments.seconds, _Tally())}")
            print(f"  memory {run.memory_mb():.0f} MB", flush=True)
            if color and run.color_state != "ready":
                sys.exit(f"that time means nothing: {run.color_state}")
        if color:
            check_colour_counts(name, clip)


if __name__ == "__main__":
    main()
