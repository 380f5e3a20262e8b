"""Heads as `vision_msgs/Detection3D`, and back. docs/attention.md defines the layout."""

import math
from collections.abc import Sequence
from functools import cache

from geometry_msgs.msg import Vector3
from rosbags.serde import SerdeError
from rosbags.typesys import get_types_from_msg
from rosbags.typesys.store import Typestore
from std_msgs.msg import Header
from vision_msgs.msg import Detection3D, Detection3DArray, ObjectHypothesisWithPose

from headpose_ros.attention.facing import Facing
from headpose_ros.node.messages import fill_pose, pose_from_message
from headpose_ros.recordings.message_types import typestore
from headpose_ros.tracking.head import Head
from headpose_ros.tracking.shape.head_model import HALF_SIZE_M, centre_of

HEAD_CLASS = "head"
HEADS_TYPE = "vision_msgs/msg/Detection3DArray"
MOST_DETECTIONS = 256
_DEFINITIONS = {
    "Detection3DArray": "std_msgs/Header header; Detection3D[] detections",
    "Detection3D": "std_msgs/Header header; ObjectHypothesisWithPose[] results; "
    "BoundingBox3D bbox; string id",
    "ObjectHypothesisWithPose": "ObjectHypothesis hypothesis; "
    "geometry_msgs/PoseWithCovariance pose",
    "ObjectHypothesis": "string class_id; float64 score",
    "BoundingBox3D": "geometry_msgs/Pose center; geometry_msgs/Vector3 size",
}
_SIZE = Vector3(**dict(zip("xyz", (2 * HALF_SIZE_M).tolist(), strict=True)))


class DetectionWriter:
    """Fills the same messages again and again, since making them takes longer than tracking."""

    def __init__(self) -> None:
        self._array = Detection3DArray()
        self._detections: list[Detection3D] = []

    def message(
        self, header: Header, heads: Sequence[Head], facings: Sequence[Facing]
    ) -> Detection3DArray:
        """It is valid until the next call."""
        self._detections += [_blank() for _ in heads[len(self._detections) :]]
        for detection, head, facing in zip(self._detections, heads, facings, strict=False):
            detection.header, detection.id = header, str(head.id)
            as_head, as_facing = detection.results
            as_head.hypothesis.score = float(head.confidence)
            as_facing.hypothesis.class_id = facing.target
            as_facing.hypothesis.score = float(facing.probability)
            fill_pose(as_head.pose.pose, head.pose)
            as_head.pose.covariance[:] = head.covariance.ravel()
            centre = detection.bbox.center.position
            centre.x, centre.y, centre.z = centre_of(head.position, head.rotation).tolist()
        self._array.header, self._array.detections = header, self._detections[: len(heads)]
        return self._array


def parsed(serialised: bytes) -> Detection3DArray:
    """With the same fields, but by the rosbags library, since rclpy takes 2.5 times as long."""
    try:
        return _typestore().deserialize_cdr(serialised, HEADS_TYPE)
    except SerdeError as error:
        raise ValueError(f"it is malformed: {error}") from None


def heads_in(message: Detection3DArray) -> list[Head]:
    """Or a ValueError, if these are not the heads of a tracker."""
    if len(message.detections) > MOST_DETECTIONS:
        raise ValueError(f"it has over {MOST_DETECTIONS} detections")
    return list(map(_head, message.detections))


@cache
def _typestore() -> Typestore:
    for name, fields in _DEFINITIONS.items():
        text = fields.replace("; ", "\n")
        typestore().register(get_types_from_msg(text, f"vision_msgs/msg/{name}"))
    return typestore()


def _blank() -> Detection3D:
    as_head = ObjectHypothesisWithPose()
    as_head.hypothesis.class_id = HEAD_CLASS
    # With the pose in both, a reader may take whichever result scores highest.
    detection = Detection3D(results=[as_head, ObjectHypothesisWithPose(pose=as_head.pose)])
    detection.bbox.center.orientation, detection.bbox.size = as_head.pose.pose.orientation, _SIZE
    return detection


def _head(detection: Detection3D) -> Head:
    results = detection.results
    if not (results and results[0].hypothesis.class_id == HEAD_CLASS and detection.id.isdecimal()):
        raise ValueError(
            f"a detection lacks a number as its id, or {HEAD_CLASS!r} as its first class"
        )
    pose, confidence = results[0].pose, results[0].hypothesis.score
    covariance = pose.covariance.reshape(6, 6)
    if not (math.isfinite(confidence) and min(covariance.diagonal().tolist()) >= 0):
        raise ValueError("a detection has a negative variance, or a score that is no number")
    return Head(int(detection.id), *pose_from_message(pose.pose), covariance, confidence)
