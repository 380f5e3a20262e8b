"""The names and values expected here are those in each driver's own source."""

from pathlib import Path

import pytest
import yaml
from ros_rig import Remote

BRINGUP = ("headpose", "bringup.launch.py")
PACKAGES = {
    "realsense": "realsense2_camera",
    "oak": "depthai_ros_driver",
    "orbbec": "orbbec_camera",
    "zed": "zed_wrapper",
    "azure_kinect": "azure_kinect_ros_driver",
    "gazebo": "ros_gz_bridge",
}


@pytest.fixture
def start(rig, launch, scene, seen_by):
    """Launches a preset, checks that the node tracks these topics, and gives the driver's view."""

    def start(camera, depth, image, *arguments, namespace=""):
        arguments += (f"namespace:={namespace}",) * bool(namespace)
        node = Remote(rig, namespace, launch(*BRINGUP, f"camera:={camera}", *arguments))
        prefix, _, topic = depth.rpartition("/")
        node.camera(scene, prefix=prefix, topic=topic).answer()
        assert node.state() == "active"
        rig.wait(lambda: rig.ros.count_subscribers(image), image)
        return seen_by(PACKAGES[camera]) | {"node": node}

    return start


def parameters_in(file):
    return yaml.safe_load(Path(file).read_text())["/**"]["ros__parameters"]


def test_oak(start):
    seen = start("oak", "/oak/stereo/image_raw", "/oak/rgb/image_raw", "serial_no:=1844E0")
    assert (seen["file"], seen["arguments"]["name"]) == ("camera.launch.py", "oak")
    parameters = parameters_in(seen["arguments"]["params_file"])
    assert parameters["camera"]["i_nn_type"] == parameters["pipeline_gen"]["i_nn_type"] == "none"
    assert {"robot_description:=oak_description", "camera.i_mx_id:=1844E0"} <= set(seen["words"])


def test_a_second_oak_with_the_newer_driver(start, stand_ins):
    folder = stand_ins / "share/depthai_ros_driver/launch"
    (folder / "camera.launch.py").rename(folder / "driver.launch.py")
    topics = "/left/left_oak/stereo/image_raw", "/left/left_oak/rgb/image_raw"
    given = start("oak", *topics, namespace="/left")["arguments"]
    assert (given["namespace"], given["name"]) == ("/left", "left_oak")
    assert given["parent_frame"] == "left_oak-d-base-frame"


def test_orbbec(start):
    topics = "/left/left_camera/depth/image_raw", "/left/left_camera/color/image_raw"
    arguments = "camera_model:=femto_bolt", "serial_no:=CL8", "camera_arguments:=depth_fps:=15 a:=b"
    seen = start("orbbec", *topics, *arguments, namespace="/left")
    assert seen["file"] == "femto_bolt.launch.py" and "__ns:=/left" in seen["words"]
    expected = {"camera_name": "left_camera", "serial_number": "CL8", "enable_point_cloud": "false"}
    assert seen["arguments"].items() >= (expected | {"depth_fps": "15", "a": "b"}).items()


def test_zed(start):
    topics = "/zed/zed_node/depth/depth_registered", "/zed/zed_node/rgb/color/rect/image"
    given = start("zed", *topics, "camera_model:=zedm")["arguments"]
    assert parameters_in(given.pop("ros_params_override_path"))["general"]["pub_frame_rate"] == 30
    switches = dict.fromkeys(("publish_tf", "publish_map_tf", "publish_imu_tf"), "false")
    assert given == {"camera_name": "zed", "camera_model": "zedm"} | switches


def test_azure_kinect(start):
    seen = start("azure_kinect", "/depth/image_raw", "/rgb/image_raw", "serial_no:=000123")
    given = seen["arguments"]
    assert (given["fps"], given["depth_mode"]) == ("30", "NFOV_UNBINNED")
    assert given["point_cloud"] == given["overwrite_robot_description"] == "false"
    assert yaml.safe_load(given["sensor_sn"]) == "000123"  # as launch_ros will read it
    assert "joint_states:=azure_joint_states" in seen["words"]


def test_gazebo(start):
    seen = start("gazebo", "/head/rgbd/depth_image", "/head/rgbd/image", "camera_name:=/head/rgbd")
    assert seen["words"][:3] == [
        "/head/rgbd/depth_image@sensor_msgs/msg/Image[gz.msgs.Image",
        "/head/rgbd/image@sensor_msgs/msg/Image[gz.msgs.Image",
        "/head/rgbd/camera_info@sensor_msgs/msg/CameraInfo[gz.msgs.CameraInfo",
    ]
    assert (seen["node"].get("use_sim_time"), seen["node"].get("frame_axes")) == (True, "by_name")


@pytest.mark.parametrize(
    ("camera", "cure"),
    [
        ("realsense", "apt install ros-$ROS_DISTRO-realsense2-camera"),
        ("oak", "apt install ros-$ROS_DISTRO-depthai-ros-driver"),
        ("orbbec", "apt install ros-$ROS_DISTRO-orbbec-camera"),
        ("zed", "github.com/stereolabs/zed-ros2-wrapper"),
        ("azure_kinect", "github.com/microsoft/Azure_Kinect_ROS_Driver"),
        ("gazebo", "apt install ros-$ROS_DISTRO-ros-gz-bridge"),
    ],
)
def test_a_missing_driver_gives_one_line(refusal, camera, cure):
    from ament_index_python.packages import get_packages_with_prefixes

    if PACKAGES[camera] in get_packages_with_prefixes():
        pytest.skip("the driver is installed")
    assert cure in refusal(*BRINGUP, f"camera:={camera}")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["camera:=zed", "profile:=640x480x30"], "camera:=zed takes no profile"),
        (["camera:=orbbec", "camera_model:=bolt"], "but has femto_bolt, gemini_330_series"),
        (["camera_arguments:=fps=15"], "must be like name:=value"),
    ],
)
def test_what_a_driver_cannot_take_is_refused(refusal, stand_ins, arguments, cause):
    assert cause in refusal(*BRINGUP, *arguments)
