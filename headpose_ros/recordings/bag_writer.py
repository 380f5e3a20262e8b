"""Frames as the messages that a camera's driver would publish, and as a rosbag2 folder."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
from rosbags.rosbag2 import StoragePlugin, Writer
from scipy.spatial.transform import Rotation

from headpose_ros.formats.pose_csv import TRUTH_FILE, PoseRow, pose_file
from headpose_ros.geometry.pose import Pose
from headpose_ros.recordings.frame import Frame
from headpose_ros.recordings.message_types import CAMERA_INFO, IMAGE, TF_MESSAGE, typestore
from headpose_ros.tracking.angles import head_angles

DEPTH_TOPIC = "/depth/image"
INFO_TOPIC = "/depth/camera_info"
FIXED_FRAME = "world"


def write_bag(path: Path, frames: Iterable[Frame]) -> None:
    """An uncompressed MCAP bag. Where the camera's pose is known, /tf has it in `world`."""
    store = typestore()
    connections = {}
    with Writer(path, version=8, storage_plugin=StoragePlugin.MCAP) as writer:
        for frame in frames:
            for topic, message in frame_messages(frame):
                kind = message.__msgtype__
                if topic not in connections:
                    connections[topic] = writer.add_connection(topic, kind, typestore=store)
                writer.write(connections[topic], frame.stamp_ns, store.serialize_cdr(message, kind))


def write_bag_with_truth(path: Path, frames: Iterable[Frame]) -> None:
    """The same, with the frames' true poses in a pose file in the bag's folder."""
    rows = []

    def noting_truth() -> Iterator[Frame]:
        for frame in frames:
            for person, pose in enumerate(frame.truth or (), start=1):
                angles = head_angles(pose.rotation)
                rows.append(PoseRow(frame.stamp_ns, frame.frame_id, person, pose, angles, 1.0))
            yield frame

    write_bag(path, noting_truth())
    with pose_file(path / TRUTH_FILE) as poses:
        for row in rows:
            poses.write(row)


def frame_messages(frame: Frame) -> Iterator[tuple[str, Any]]:
    """Topic and message, with the image last, so that a player sends what it needs before it."""
    if frame.camera_pose is not None:
        yield "/tf", tf_message(frame.stamp_ns, FIXED_FRAME, frame.frame_id, frame.camera_pose)
    camera, depth = frame.camera, np.ascontiguousarray(frame.depth)
    shared = {"height": camera.height, "width": camera.width}
    header = _header(frame.stamp_ns, frame.frame_id)
    rational = len(camera.distortion) == 8
    yield (
        INFO_TOPIC,
        _message(
            CAMERA_INFO,
            header,
            **shared,
            distortion_model="rational_polynomial" if rational else "plumb_bob",
            d=camera.lens[4 : 12 if rational else 9],
            k=camera.matrix.ravel(),
            r=np.eye(3).ravel(),
            p=(camera.matrix @ np.eye(3, 4)).ravel(),
            binning_x=0,
            binning_y=0,
            roi=_message("sensor_msgs/msg/RegionOfInterest", 0, 0, 0, 0, False),
        ),
    )
    yield (
        DEPTH_TOPIC,
        _message(
            IMAGE,
            header,
            **shared,
            encoding="16UC1" if depth.dtype == np.uint16 else "32FC1",
            is_bigendian=0,
            step=depth.strides[0],
            data=depth.reshape(-1).view(np.uint8),
        ),
    )


def tf_message(stamp_ns: int, parent: str, child: str, pose: Pose) -> Any:
    transform = _message(
        "geometry_msgs/msg/Transform",
        _message("geometry_msgs/msg/Vector3", *pose.position),
        _message("geometry_msgs/msg/Quaternion", *Rotation.from_matrix(pose.rotation).as_quat()),
    )
    header = _header(stamp_ns, parent)
    stamped = _message("geometry_msgs/msg/TransformStamped", header, child, transform)
    return _message(TF_MESSAGE, [stamped])


def _header(stamp_ns: int, frame_id: str) -> Any:
    stamp = _message("builtin_interfaces/msg/Time", *divmod(stamp_ns, 10**9))
    return _message("std_msgs/msg/Header", stamp, frame_id)


def _message(type_name: str, *values: Any, **named: Any) -> Any:
    return typestore().types[type_name](*values, **named)
