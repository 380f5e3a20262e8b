import sys
from itertools import groupby
from time import time_ns

import numpy as np
import pytest
from people import camera_at, head
from ros_rig import Remote, event_rows, image_of, new_namespace

# isort: split
from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import PoseStamped
from sensor_msgs.msg import CameraInfo
from stage import CAMERA, actor, shot
from tf2_msgs.msg import TFMessage
from vision_msgs.msg import Detection3DArray

from headpose_ros import Attention
from headpose_ros.formats.stamps import stamp_ns
from headpose_ros.geometry.pose import Pose
from headpose_ros.node.detections import DetectionWriter, heads_in
from headpose_ros.node.inputs.transforms import STATIC_QOS
from headpose_ros.node.messages import header_message, info_message, pose_message, transform_message
from headpose_ros.node.outputs.topic import LATCHED
from headpose_ros.recordings.frame import Frame
from headpose_ros.simulation.acting import facing_camera


def start_merge(rig, **parameters):
    namespace = new_namespace()
    settings = [word for name, text in parameters.items() for word in ("-p", f"{name}:={text}")]
    command = [sys.executable, "-m", "headpose_ros.node.merge", "--ros-args", *settings]
    process = rig.run(*command, "-r", f"__ns:={namespace}")
    merge = Remote(rig, namespace, process, name="headpose_merge")
    merge.lists = rig.listen(Detection3DArray, f"{merge.name}/heads")
    merge.ids = lambda: [one.id for one in merge.lists[-1].detections] if merge.lists else None
    return merge


class Tracker:
    """Publishes what a tracker at `y` would, of people at these y who face along -x."""

    def __init__(self, merge, name, y, people):
        self.pose, self.people, self.frame_id, self.behind_s = camera_at(y), people, "room", 0
        rig, node = merge.rig, f"{merge.namespace}/{name}/headpose"
        self._heads = rig.publisher(Detection3DArray, f"{node}/heads")
        pose = PoseStamped(pose=pose_message(self.pose))
        rig.publisher(PoseStamped, f"{node}/camera_pose", LATCHED).publish(pose)
        info = info_message(header_message(0, name), CAMERA)
        rig.publisher(CameraInfo, f"{node}/camera_info", LATCHED).publish(info)

    def send(self):
        seen = [head(at=(self.pose.position[1] - y, 0, 2), id=n) for n, y in enumerate(self.people)]
        facings = Attention().update(seen, 0.0).facings
        header = header_message(time_ns() - self.behind_s * 10**9, self.frame_id)
        placed = [one.placed_by(self.pose) for one in seen]
        self._heads.publish(DetectionWriter().message(header, placed, facings))


def stream(rig, trackers, until, what="the condition"):
    def send_and_look():
        for tracker in trackers:
            tracker.send()
        rig.pause(1 / 30)
        return until()

    assert any(send_and_look() for _ in range(3000)), f"timed out waiting for {what}"


def test_cameras_join_stop_and_go_wrong_while_the_rest_are_merged(rig):
    merge = start_merge(rig, fixed_frame="room", max_heads=2)  # a tracker's setting does no harm
    messages, tf = rig.listen(DiagnosticArray, f"{merge.name}/events"), rig.listen(TFMessage, "/tf")
    rig.wait(lambda: merge.says("no tracker publishes"))

    def told(event, target):
        return any((r["event"], r["target"]) == (event, target) for r in event_rows(messages))

    left = Tracker(merge, "left", 0.5, people=[0.0])
    stream(rig, [left], lambda: merge.ids() == ["1"] and told("facing", "camera") and tf)
    right = Tracker(merge, "right", -0.5, people=[-1.5, 0.0])
    stream(rig, [left, right], lambda: merge.says("2 heads from 2 of 2") and len(merge.ids()) == 2)
    first, _ = heads_in(merge.lists[-1])
    np.testing.assert_allclose([first.id, *first.position], [1, 2, 0, 1.6], atol=1e-6)
    assert {link.child_frame_id.split("/")[1] for link in tf[-1].transforms} >= {"head", "head_1"}

    topic = f"{merge.namespace}/left/headpose/heads"
    stream(rig, [right], lambda: merge.says(f"{topic}: it has stopped") and told("no_input", topic))
    left.frame_id = "left_optical"
    stream(rig, [left, right], lambda: merge.says("left_optical", "fixed_frame to room"))
    left.frame_id, left.behind_s = "room", 60
    stream(rig, [left, right], lambda: merge.says("s behind the others"))
    left.behind_s, left.people = 0, [np.nan]
    stream(rig, [left, right], lambda: merge.says("not finite"))
    assert merge.ids()[0] == "1" and len(merge.ids()) == 2
    stamps = list(map(stamp_ns, merge.lists))
    assert stamps == sorted(set(stamps))

    rig.wait(lambda: told("no_input", ""), "no_input once all have stopped")
    assert merge.change("deactivate", "cleanup", "configure", "activate")
    merge.lists.clear()
    stream(rig, [right], lambda: merge.lists and len(merge.ids()) == 2)
    assert "unexpected error" not in merge.process.log()


def test_a_missing_frame_and_a_bad_topic_are_named(rig):
    merge = start_merge(rig)
    rig.wait(lambda: merge.says("configure failed", "fixed_frame must name"))
    assert "heads_topics must be" in merge.set("heads_topics", ["my camera"]).reason


def test_with_hri_msgs_there_is_one_list_and_each_face_has_a_region(rig):
    hri = pytest.importorskip("hri_msgs.msg", reason="needs hri_msgs")
    merge = start_merge(rig, fixed_frame="room", ros4hri=True, frame_prefix="/")
    tracked = rig.listen(hri.IdsList, "/humans/faces/tracked")
    regions = rig.listen(hri.NormalizedRegionOfInterest2D, "/humans/faces/h1/roi")
    trackers = [Tracker(merge, "left", 0.5, [0.0]), Tracker(merge, "right", -0.5, [0.0])]
    stream(rig, trackers, lambda: tracked and regions and merge.says("2 of 2"))
    assert {tuple(each.ids) for each in tracked} <= {("h1",), ()}
    region = regions[-1]
    column = (CAMERA.cx + CAMERA.fx * {"left": 0.25, "right": -0.25}[region.header.frame_id]) / 640
    assert region.xmin < column < region.xmax < region.xmin + 0.1
    rig.wait(lambda: not tracked[-1].ids)


def test_a_person_who_walks_from_one_camera_to_another_keeps_one_id(rig):
    merge = start_merge(rig, fixed_frame="room")
    ahead = facing_camera(1.2)
    poses = [Pose(ahead.position + np.array([0, y, 0]), ahead.rotation) for y in (-0.4, 0.4)]
    walk = [actor(at=(0, y, 0)) for y in np.linspace(-0.6, 0.6, 37)]  # at 1 m/s
    static, cameras, own = rig.publisher(TFMessage, "/tf_static", STATIC_QOS), [], []
    links = []
    for name, pose in zip(("left", "right"), poses, strict=True):
        node = rig.start_node(namespace=f"{merge.namespace}/{name}", fixed_frame="room")
        links.append(
            transform_message(header_message(0, "room"), f"{name}_optical", pose_message(pose))
        )
        camera = node.camera(Frame(np.full((480, 640), 3000, np.uint16), 0, CAMERA))
        camera.frame_id = f"{name}_optical"
        camera.depths = [shot(step, viewpoint=pose)[0] for step in walk]
        cameras.append(camera)
        own.append(rig.listen(Detection3DArray, f"{node.name}/heads"))
    static.publish(TFMessage(transforms=links))
    stream(rig, cameras, lambda: all(own) and merge.lists and merge.says("2 of 2"))

    # On a clock of its own, each pair of frames waits for its answers however busy the machine is.
    start_ns, seen_by = time_ns(), []
    for number in range(len(walk)):
        now_ns = start_ns + number * 10**9 // 30
        for camera in cameras:
            camera.image, camera.clock = image_of(camera.depths[number]), lambda now=now_ns: now
            camera.send()
        rig.wait(lambda now=now_ns: all(stamp_ns(lists[-1]) == now for lists in own))
        seen_by.append(tuple(bool(lists[-1].detections) for lists in own))
    rig.wait(lambda: stamp_ns(merge.lists[-1]) >= now_ns - 10**8)

    phases = [phase for phase, _ in groupby(seen_by) if any(phase)]
    assert (phases[0], phases[-1]) == ((True, False), (False, True)) and (True, True) in phases
    merged = [one for each in merge.lists for one in heads_in(each)]
    assert {one.id for one in merged} == {1}
    assert merged[0].position[1] < -0.25 and merged[-1].position[1] > 0.4

    # A covered camera does not say that nobody is there: it counts as one that has stopped.
    messages = rig.listen(DiagnosticArray, f"{merge.name}/events")
    cameras[0].image = image_of(np.zeros((480, 640), np.uint16))
    for camera in cameras:
        camera.clock = time_ns
    covered = ("no_input", f"{merge.namespace}/left/headpose/heads")
    stream(
        rig, cameras, lambda: covered in [(r["event"], r["target"]) for r in event_rows(messages)]
    )
