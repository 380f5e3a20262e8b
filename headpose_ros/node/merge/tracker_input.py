"""One tracker, as the merge node hears it."""

from collections.abc import Callable
from functools import partial
from time import monotonic

from geometry_msgs.msg import PoseStamped
from rclpy.node import Node
from rclpy.qos import QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import CameraInfo
from vision_msgs.msg import Detection3DArray

from headpose_ros.formats.calibration import Calibration
from headpose_ros.formats.parameters import MERGE_NODE_NAME
from headpose_ros.formats.stamps import stamp_ns
from headpose_ros.geometry.camera import Camera
from headpose_ros.geometry.pose import Pose
from headpose_ros.node.detections import HEADS_TYPE, heads_in, parsed
from headpose_ros.node.inputs.subscription import OnlyWhile, subscribe, take
from headpose_ros.node.messages import pose_from_message
from headpose_ros.node.outputs.group import SILENT_AFTER_S
from headpose_ros.node.outputs.snapshot import Viewpoint
from headpose_ros.node.outputs.topic import LATCHED
from headpose_ros.settings import Settings
from headpose_ros.tracking.head import Head

# A lost list is outdated before it could be sent again, and this hears any publisher.
_HEADS_QOS = QoSProfile(depth=10, reliability=ReliabilityPolicy.BEST_EFFORT)


def trackers_topics(node: Node) -> list[str]:
    """Every `~/heads` in the node's namespace, but those of merge nodes."""
    own, folder = node.resolve_topic_name("~/heads"), node.get_namespace().rstrip("/") + "/"
    return [
        name
        for name, types in node.get_topic_names_and_types()
        if HEADS_TYPE in types
        and name.startswith(folder)
        and name.endswith("/heads")
        and not (name == own or name.endswith(f"/{MERGE_NODE_NAME}/heads"))
    ]


class TrackerInput:
    """Hands `deliver` each list of heads that is in `fixed_frame`."""

    def __init__(
        self,
        node: Node,
        topic: str,
        settings: Settings,
        deliver: Callable[["TrackerInput", list[Head]], None],
    ) -> None:
        self.topic, self.fault = topic, ""
        self.stamp_ns = 0
        self.camera_pose: Pose | None = None
        self._node, self._deliver = node, deliver
        self._fixed_frame = settings.fixed_frame.lstrip("/")
        self._heard_at: float | None = None
        self._lens: tuple[Camera, str] | None = None
        # Each list fetches these, so that they need not wake the executor.
        tracker, never = topic.rpartition("/")[0], OnlyWhile(lambda: False)
        beside = partial(subscribe, node, qos=LATCHED, callback_group=never)
        self._beside = [beside(PoseStamped, f"{tracker}/camera_pose", self._on_pose)]
        if settings.ros4hri:  # for each face's region
            self._beside.append(beside(CameraInfo, f"{tracker}/camera_info", self._on_info))
        self._heads = subscribe(node, Detection3DArray, topic, self._on_heads, _HEADS_QOS, raw=True)

    @property
    def silence(self) -> str:
        """In words; empty while lists are coming."""
        if self._heard_at is None:
            return "nothing has come yet"
        return "it has stopped" if monotonic() - self._heard_at > SILENT_AFTER_S else ""

    @property
    def viewpoint(self) -> Viewpoint | None:
        if self._lens and self.camera_pose:
            return Viewpoint(self._lens[0], self.camera_pose, self._lens[1])
        return None

    def close(self) -> None:
        for subscription in (*self._beside, self._heads):
            self._node.destroy_subscription(subscription)

    def _on_heads(self, serialised: bytes) -> None:
        self._heard_at = monotonic()
        try:
            message = parsed(serialised)
            frame_id = message.header.frame_id.lstrip("/")
            if frame_id != self._fixed_frame:
                raise ValueError(
                    f"its heads are in the frame {frame_id!r:.100}: "
                    f"set that tracker's fixed_frame to {self._fixed_frame}"
                )
            for subscription in self._beside:
                take(subscription)
            heads, self.stamp_ns, self.fault = heads_in(message), stamp_ns(message), ""
            self._deliver(self, heads)
        except ValueError as error:
            self.fault = str(error)

    def _on_pose(self, message: PoseStamped) -> None:
        self.camera_pose = pose_from_message(message.pose)

    def _on_info(self, info: CameraInfo) -> None:
        camera = Calibration.of_info(info).camera(info.width, info.height)
        self._lens = (camera, info.header.frame_id)
