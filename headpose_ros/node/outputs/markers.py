"""`~/markers`: each fitted head and its axes, for RViz."""

from contextlib import ExitStack
from time import monotonic

import numpy as np
from builtin_interfaces.msg import Duration
from geometry_msgs.msg import Point, Vector3
from rclpy.node import Node
from std_msgs.msg import ColorRGBA, Header
from visualization_msgs.msg import Marker, MarkerArray

from headpose_ros.drawing import AXIS_COLOURS, AXIS_LENGTH_M
from headpose_ros.node.messages import header_message
from headpose_ros.node.outputs.result import Result
from headpose_ros.node.outputs.tf_frames import prefixed
from headpose_ros.node.outputs.topic import Topic
from headpose_ros.tracking.tracker import HeadTracker

_REFRESH_S = 1.0
LIFETIME = Duration(sec=2)
_SKIN = ColorRGBA(r=0.85, g=0.8, b=0.75, a=1.0)


class Markers:
    """A mesh is dear to send. It is locked to its head's TF frame, and so moves without that."""

    def __init__(self, node: Node, tracker: HeadTracker, resources: ExitStack) -> None:
        self._node, self._tracker = node, tracker
        self.topic = Topic(node, MarkerArray, "~/markers", resources)
        self._sent_at: dict[int, float] = {}

    def publish(self, result: Result) -> None:
        if not self.topic.wanted:
            self._sent_at.clear()
            return
        ids = [head.id for head in result.heads]
        markers = []
        for lost in self._sent_at.keys() - ids:
            del self._sent_at[lost]
            markers += [
                Marker(header=result.header, ns=part, id=lost, action=Marker.DELETE)
                for part in ("head", "axes")
            ]
        due = [i for i in ids if monotonic() - self._sent_at.get(i, -np.inf) > _REFRESH_S]
        for head_id in due[:1]:  # one a frame, so that a crowd does not hold up the next pose
            self._sent_at[head_id] = monotonic()
            frame_id = prefixed(f"head_{head_id}", self._node, result)
            header = header_message(result.frame.stamp_ns, frame_id)
            markers += [self._mesh(header, head_id), _axes(header, head_id)]
        if markers:
            self.topic.publish(MarkerArray(markers=markers))

    def _mesh(self, header: Header, head_id: int) -> Marker:
        vertices, triangles = self._tracker.mesh(head_id)
        corners = _points(vertices)
        marker = _marker(header, "head", head_id, Marker.TRIANGLE_LIST, scale=1.0)
        marker.points.extend(corners[index] for index in triangles.ravel().tolist())
        return marker


def _axes(header: Header, head_id: int) -> Marker:
    marker = _marker(header, "axes", head_id, Marker.LINE_LIST, scale=0.005)
    for tip, (blue, green, red) in zip(AXIS_LENGTH_M * np.eye(3), AXIS_COLOURS, strict=True):
        marker.points += _points(np.array([np.zeros(3), tip]))
        marker.colors += 2 * [ColorRGBA(r=red / 255, g=green / 255, b=blue / 255, a=1.0)]
    return marker


def _marker(header: Header, part: str, head_id: int, kind: int, scale: float) -> Marker:
    return Marker(
        header=header,
        ns=part,
        id=head_id,
        type=kind,
        scale=Vector3(x=scale, y=scale, z=scale),
        color=_SKIN,
        lifetime=LIFETIME,
        frame_locked=True,
    )


def _points(rows: np.ndarray) -> list[Point]:
    return [Point(x=x, y=y, z=z) for x, y, z in rows.tolist()]
