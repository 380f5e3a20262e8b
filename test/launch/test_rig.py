import pytest
from people import camera_at
from ros_rig import OPTICAL, Remote, new_namespace

# isort: split
from tf2_msgs.msg import TFMessage
from vision_msgs.msg import Detection3DArray

from headpose_ros.node.inputs.transforms import STATIC_QOS
from headpose_ros.node.messages import header_message, pose_message, transform_message

CAMERAS = """
- {name: door, serial_no: 0123, position: [0, 0.5, 1.5], rpy: [0, 0, -0.5], autostart: false}
- {name: desk, camera: none, max_heads: 2}
- {name: hall, camera: none}
"""
TARGETS = """
/**/headpose:
  ros__parameters:
    targets: [poster]
    poster: {position: [-1, 0, 1.6], radius: 0.6}
"""


@pytest.fixture
def command(tmp_path):
    (tmp_path / "rig.yaml").write_text(CAMERAS)
    (tmp_path / "room.yaml").write_text(TARGETS)
    files = (f"cameras:={tmp_path}/rig.yaml", f"params_file:={tmp_path}/room.yaml")
    return ("headpose", "rig.launch.py", *files)


def test_it_starts_the_chosen_cameras_and_merges_them(rig, launch, seen_by, command, scene):
    namespace = new_namespace()
    process = launch(*command, "fixed_frame:=room", "only:=door,desk", f"namespace:={namespace}")
    assert seen_by()["arguments"]["serial_no"] == "'0123'"
    words = seen_by("tf2_ros")["words"]
    mount = dict(zip(words[:16:2], words[1:16:2], strict=True))
    assert mount["--child-frame-id"] == seen_by()["arguments"]["camera_name"] + "_link"
    assert (mount["--frame-id"], float(mount["--yaw"])) == ("room", -0.5)

    link = transform_message(header_message(0, "room"), OPTICAL, pose_message(camera_at()))
    rig.publisher(TFMessage, "/tf_static", STATIC_QOS).publish(TFMessage(transforms=[link]))
    desk = Remote(rig, f"{namespace}/desk", process)
    merge = Remote(rig, namespace, process, name="headpose_merge")
    lists = rig.listen(Detection3DArray, f"{merge.name}/heads")
    desk.camera(scene).stream(lambda: lists and lists[-1].detections and merge.says("1 of 3"))
    assert lists[-1].detections[0].results[1].hypothesis.class_id == "poster"
    assert desk.get("max_heads") == 2
    assert not rig.ros.count_publishers(f"{namespace}/hall/headpose/heads")
    process.ctrl_c()
    rig.wait(lambda: process.poll() is not None)
    assert "Traceback" not in process.log()


def test_what_cannot_work_is_refused_in_one_line(refusal, command):
    assert "needs fixed_frame" in refusal(*command)
    assert "there are door, desk, hall" in refusal(*command, "fixed_frame:=room", "only:=dor")
    assert "one pose_file" in refusal(*command, "fixed_frame:=room", "pose_file:=poses.csv")
