"""Our types to ROS messages, and back."""

import math
from array import array

import numpy as np
from geometry_msgs import msg as geometry
from sensor_msgs.msg import CameraInfo, Image
from std_msgs.msg import Header

from headpose_ros.formats.calibration import info_fields
from headpose_ros.geometry.camera import Camera
from headpose_ros.geometry.pose import Pose
from headpose_ros.recordings.transforms import as_pose
from headpose_ros.tracking.angles import quaternion_of


def header_message(stamp_ns: int, frame_id: str) -> Header:
    return fill_header(Header(), stamp_ns, frame_id)


def fill_header(message: Header, stamp_ns: int, frame_id: str) -> Header:
    message.stamp.sec, message.stamp.nanosec = divmod(stamp_ns, 10**9)
    message.frame_id = frame_id
    return message


def pose_message(pose: Pose) -> geometry.Pose:
    return fill_pose(geometry.Pose(), pose)


def fill_pose(message: geometry.Pose, pose: Pose) -> geometry.Pose:
    point, turn = message.position, message.orientation
    point.x, point.y, point.z = pose.position.tolist()
    turn.x, turn.y, turn.z, turn.w = quaternion_of(pose.rotation)
    return message


def pose_from_message(message: geometry.Pose) -> Pose:
    point, turn = message.position, message.orientation
    if not math.hypot(turn.x, turn.y, turn.z, turn.w) > 0:
        raise ValueError("a pose's quaternion is zero, or no number")
    return as_pose((point.x, point.y, point.z, turn.x, turn.y, turn.z, turn.w))


def transform_message(header: Header, child: str, pose: geometry.Pose) -> geometry.TransformStamped:
    point = pose.position
    shift = geometry.Vector3(x=point.x, y=point.y, z=point.z)
    transform = geometry.Transform(translation=shift, rotation=pose.orientation)
    return geometry.TransformStamped(header=header, child_frame_id=child, transform=transform)


def info_message(header: Header, camera: Camera) -> CameraInfo:
    fields = info_fields(camera)
    return CameraInfo(header=header, **fields | {"d": fields["d"].tolist()})


def picture_message(header: Header, picture: np.ndarray) -> Image:
    height, width, channels = picture.shape
    data = array("B", picture.tobytes())  # Humble checks plain bytes one by one
    return Image(
        header=header, height=height, width=width, encoding="bgr8", step=width * channels, data=data
    )
