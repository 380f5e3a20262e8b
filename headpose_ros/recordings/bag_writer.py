"""Frames as the messages that a camera's driver would publish, and as a rosbag2 folder."""

import logging
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
from rosbags.rosbag2 import StoragePlugin, Writer
from scipy.spatial.transform import Rotation

from headpose_ros.formats.calibration import info_fields
from headpose_ros.formats.pose_csv import PoseRow, pose_file
from headpose_ros.formats.pose_kinds import TRUTH_FILE
from headpose_ros.formats.stamps import format_stamp
from headpose_ros.geometry.camera import Camera
from headpose_ros.geometry.color_image import ColorImage
from headpose_ros.geometry.pose import Pose
from headpose_ros.recordings.frame import Frame
from headpose_ros.recordings.message_types import CAMERA_INFO, IMAGE, TF_MESSAGE, typestore
from headpose_ros.tracking.angles import head_angles

DEPTH_TOPIC = "/depth/image"
INFO_TOPIC = "/depth/camera_info"
COLOR_TOPIC = "/color/image"
COLOR_INFO_TOPIC = "/color/camera_info"
TF_TOPIC, STATIC_TF_TOPIC = "/tf", "/tf_static"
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


def frame_messages(frame: Frame, fixed_frame: str = FIXED_FRAME) -> Iterator[tuple[str, Any]]:
    """Topic and message, with the depth last, so that a player sends what it needs before it."""
    if frame.camera_pose is not None:
        yield TF_TOPIC, tf_message(frame.stamp_ns, fixed_frame, frame.frame_id, frame.camera_pose)
    if frame.image:
        yield from _color_messages(frame, frame.image)
    header = _header(frame.stamp_ns, frame.frame_id)
    yield INFO_TOPIC, _info_message(header, frame.camera)
    encoding = "16UC1" if frame.depth.dtype == np.uint16 else "32FC1"
    yield DEPTH_TOPIC, _image_message(header, frame.depth, encoding)


def _color_messages(frame: Frame, image: ColorImage) -> Iterator[tuple[str, Any]]:
    try:
        pixels = image.pixels
    except ValueError as error:
        logging.warning("the image at %s is left out: %s", format_stamp(frame.stamp_ns), error)
        return
    late_ns = 0 if image.stamp is None else round((image.stamp - frame.stamp) * 1e9)
    frame_id = frame.frame_id if image.pose is None else f"{frame.frame_id}_color"
    header = _header(frame.stamp_ns + late_ns, frame_id)
    if image.pose is not None:
        yield STATIC_TF_TOPIC, tf_message(0, frame.frame_id, frame_id, image.pose)
    if image.camera or image.pose:
        yield COLOR_INFO_TOPIC, _info_message(header, image.camera or frame.camera)
    yield COLOR_TOPIC, _image_message(header, pixels, "bgr8" if pixels.ndim == 3 else "mono8")


def _image_message(header: Any, pixels: np.ndarray, encoding: str) -> Any:
    pixels = np.ascontiguousarray(pixels)
    data = pixels.reshape(-1).view(np.uint8)
    return _message(IMAGE, header, *pixels.shape[:2], encoding, 0, pixels.strides[0], data)


def _info_message(header: Any, camera: Camera) -> Any:
    region = _message("sensor_msgs/msg/RegionOfInterest", 0, 0, 0, 0, False)
    return _message(CAMERA_INFO, header, **info_fields(camera), roi=region)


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
