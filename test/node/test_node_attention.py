import numpy as np
import pytest
from ros_rig import OPTICAL, assert_near, event_rows, image_of

# isort: split
from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import Point, Pose, PoseWithCovarianceStamped
from tf2_msgs.msg import TFMessage
from vision_msgs.msg import Detection3DArray

from headpose_ros.formats.stamps import stamp_ns
from headpose_ros.node.inputs.transforms import STATIC_QOS
from headpose_ros.node.messages import header_message, pose_from_message, transform_message

TARGETS = """
/**/headpose:
  ros__parameters:
    away_time: 0.5
    targets: [left, screen]
    left: {yaw: [0.5, 1.0], pitch: [-0.3, 0.4]}
    screen: {frame: desk, position: [1.0, 0.0, 0.0], radius: 0.3}
"""


def test_heads_has_each_persons_id_pose_covariance_and_target_in_every_frame(rig, node, scene):
    lists = rig.listen(Detection3DArray, f"{node.name}/heads")
    uncertain = rig.listen(PoseWithCovarianceStamped, f"{node.name}/pose_with_covariance")
    camera = node.camera(scene)
    camera.stream(lambda: lists and uncertain)
    camera.send()
    rig.wait(lambda: stamp_ns(lists[-1]) == stamp_ns(uncertain[-1]) == camera.sent[-1])

    (person,) = lists[-1].detections
    head, faced = person.results
    assert person.id.isdigit() and person.header == lists[-1].header == uncertain[-1].header
    assert (head.hypothesis.class_id, faced.hypothesis.class_id) == ("head", "camera")
    assert head.hypothesis.score > 0.9 and faced.hypothesis.score > 0.9
    assert head.pose == faced.pose == uncertain[-1].pose
    assert_near(pose_from_message(person.bbox.center), scene.truth[0], metres=0.11)

    camera.image = image_of(np.full_like(scene.depth, 2000))
    camera.stream(lambda: not lists[-1].detections)


def test_events_tell_an_absent_person_from_a_blind_or_stopped_camera(rig, node, scene):
    messages = rig.listen(DiagnosticArray, f"{node.name}/events")

    def going_on():
        latest = {(row["event"], row["target"]): row["end"] for row in event_rows(messages)}
        return {event for (event, _), end in latest.items() if not end}

    rig.wait(lambda: going_on() == {"no_input"}, "no_input before the first image")
    camera = node.camera(scene)
    for depth, event in ((scene.depth, "facing"), (2000, "absent"), (0, "no_input")):
        camera.image = image_of(np.broadcast_to(np.uint16(depth), scene.depth.shape))
        camera.stream(lambda event=event: going_on() == {event}, event)
    camera.image = image_of(scene.depth)
    camera.stream(lambda: "facing" in going_on())
    rig.wait(lambda: going_on() == {"no_input"}, "no_input from the stopped camera")
    assert float(event_rows(messages)[-1]["start"]) == pytest.approx(camera.sent[-1] / 1e9, abs=0.5)

    assert node.change("deactivate")
    rig.wait(lambda: not going_on(), "every event to end")
    assert node.change("activate")
    assert all(float(row["start"]) <= float(row["end"] or "inf") for row in event_rows(messages))


def test_targets_come_from_the_parameter_file_and_from_tf(rig, scene, tmp_path):
    (tmp_path / "desk.yaml").write_text(TARGETS)
    node = rig.start_node("--params-file", tmp_path / "desk.yaml", pose_file=tmp_path / "poses.csv")
    lists = rig.listen(Detection3DArray, f"{node.name}/heads")
    messages = rig.listen(DiagnosticArray, f"{node.name}/events")
    camera, static = node.camera(scene), rig.publisher(TFMessage, "/tf_static", STATIC_QOS)

    def put_desk_at(x):
        link = transform_message(header_message(0, OPTICAL), "desk", Pose(position=Point(x=x)))
        static.publish(TFMessage(transforms=[link]))

    def faces(target):
        return lists and [d.results[1].hypothesis.class_id for d in lists[-1].detections] == [
            target
        ]

    camera.stream(lambda: "it is unknown who faces screen" in node.process.log())
    assert "away" not in [row["event"] for row in event_rows(messages)]
    put_desk_at(-1.0)
    camera.stream(lambda: faces("screen"))
    put_desk_at(0.0)
    camera.stream(lambda: "away" in [row["event"] for row in event_rows(messages)])
    assert not node.set("left.yaw", [-20.0, 20.0]).successful
    assert not node.set("screen.radius", 0.0).successful
    assert node.set("left.yaw", [-0.5, 0.5]).successful
    camera.stream(lambda: faces("left"))
    rig.wait(lambda: (tmp_path / "poses.csv").read_text().endswith(",left\n"))

    assert node.change("deactivate", "cleanup")
    assert node.set("targets", ["ahead", "left", "screen"]).successful
    assert not node.change("configure")
    assert node.set("ahead.pitch", [-0.5, 0.5]).successful
    assert node.change("configure", "activate")
    camera.stream(lambda: faces("ahead"))
