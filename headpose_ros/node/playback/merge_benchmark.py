"""The share of one core that merging takes, for eight cameras of four people each at 30 Hz."""

import os
import sys
from argparse import ArgumentParser
from collections.abc import Iterator
from time import monotonic, process_time, time_ns

import numpy as np
from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import PoseStamped
from rclpy.node import Node
from rclpy.publisher import Publisher
from rclpy.serialization import deserialize_message
from tf2_msgs.msg import TFMessage
from vision_msgs.msg import Detection3DArray

from headpose_ros.attention.attention import Attention
from headpose_ros.geometry.pose import Pose
from headpose_ros.merging.merger import HeadMerger
from headpose_ros.node.detections import DetectionWriter
from headpose_ros.node.messages import header_message, pose_message
from headpose_ros.node.outputs.topic import LATCHED
from headpose_ros.node.playback.client import client_node, cpu_s_of, running, spin_until
from headpose_ros.simulation.acting import facing_camera
from headpose_ros.tracking.angles import head_rotation
from headpose_ros.tracking.head import Head

CAMERAS = [facing_camera(2.5, azimuth) for azimuth in np.linspace(0, 2 * np.pi, 8, endpoint=False)]
PEOPLE, RATE_HZ = 4, 30
_SIGMAS = np.array(3 * [0.01] + 3 * [0.07])
_WARM_UP_S = 2.0


def _frames(seconds: float) -> Iterator[tuple[float, int, list[Head]]]:
    """The time, the camera and its noisy heads in the room. The cameras are out of step."""
    rng = np.random.default_rng(0)
    for number in range(round(seconds * RATE_HZ * len(CAMERAS))):
        time_s, heads = number / RATE_HZ / len(CAMERAS), []
        for person in range(PEOPLE):
            error, bearing = rng.normal(0, _SIGMAS / 3), 0.4 * time_s + person * np.pi / 2
            position = np.array([np.cos(bearing), np.sin(bearing), 0]) + error[:3]
            rotation = head_rotation(2 * bearing + error[3], error[4], error[5], ahead=np.eye(3))
            heads.append(Head(person, position, rotation, np.diag(_SIGMAS**2), 1.0))
        yield time_s, number % len(CAMERAS), heads


def _in_python(seconds: float) -> None:
    merger = HeadMerger()
    frames = [
        (
            f"camera {camera}",
            [h.placed_by(CAMERAS[camera].inverse()) for h in heads],
            time_s,
            CAMERAS[camera],
        )
        for time_s, camera, heads in _frames(seconds)
    ]
    start_s = process_time()
    for frame in frames:
        merged = merger.update(*frame)
    share = (process_time() - start_s) / seconds
    print(f"HeadMerger.update: {share:.1%} of a core; ids {[head.id for head in merged]}")


def _over_dds(seconds: float) -> None:
    """With listeners on the merged heads, the events and TF."""
    namespace, frames = f"/bench_{os.getpid()}", list(_frames(_WARM_UP_S + seconds))
    command = (sys.executable, "-m", "headpose_ros.node.merge", "--ros-args")
    with (
        running(*command, "-r", f"__ns:={namespace}", "-p", "fixed_frame:=room") as process,
        client_node("trackers", namespace) as node,
    ):
        publishers = [_tracker(node, number, pose) for number, pose in enumerate(CAMERAS)]
        lists: list[bytes] = []
        node.create_subscription(
            Detection3DArray, "headpose_merge/heads", lists.append, 99, raw=True
        )
        for kind, topic in ((DiagnosticArray, "headpose_merge/events"), (TFMessage, "/tf")):
            node.create_subscription(kind, topic, lambda _: None, 99, raw=True)
        if not spin_until(node, lambda: all(p.get_subscription_count() for p in publishers), 180):
            raise TimeoutError("the merge node did not start")

        writer, facings = DetectionWriter(), Attention().update(frames[0][2], 0.0).facings
        start, start_ns, before = monotonic(), time_ns(), None
        for time_s, camera, heads in frames:
            if before is None and time_s >= _WARM_UP_S:
                before = cpu_s_of(process.pid), len(lists)
            spin_until(node, lambda: False, start + time_s - monotonic())
            header = header_message(start_ns + round(time_s * 1e9), "room")
            publishers[camera].publish(writer.message(header, heads, facings))
        assert before
        share, rate_hz = (
            (cpu_s_of(process.pid) - before[0]) / seconds,
            (len(lists) - before[1]) / seconds,
        )
        ids = [int(one.id) for one in deserialize_message(lists[-1], Detection3DArray).detections]
    print(f"headpose_merge: {share:.1%} of a core; {rate_hz:.1f} lists a second; ids {ids}")


def _tracker(node: Node, number: int, pose: Pose) -> Publisher:
    name = f"camera{number}/headpose"
    message = PoseStamped(pose=pose_message(pose))
    node.create_publisher(PoseStamped, f"{name}/camera_pose", LATCHED).publish(message)
    return node.create_publisher(Detection3DArray, f"{name}/heads", 10)


def main() -> None:
    parser = ArgumentParser("scripts/bench-merge", description=__doc__)
    parser.add_argument("--seconds", type=int, default=20, help="to time each for (default: 20)")
    seconds = parser.parse_args().seconds
    _in_python(seconds)
    _over_dds(seconds)


if __name__ == "__main__":
    main()
