"""Each camera's driver, as data. Words in braces are filled in from the launch arguments."""

from dataclasses import dataclass, field, replace
from typing import Any


@dataclass(frozen=True)
class Preset:
    package: str
    name: str  # the default camera_name
    depth_topic: str
    image_topic: str  # empty if the driver is asked for none
    launch_files: tuple[str, ...] = ()  # the first that this version of the driver has
    arguments: dict[str, str] = field(default_factory=dict)  # one that comes out empty is left out
    parameters: dict[str, Any] = field(default_factory=dict)  # those that no argument sets
    remappings: dict[str, str] = field(default_factory=dict)
    pushes_namespace: bool = False  # for a launch file that takes none
    command: tuple[str, ...] = ()  # an executable and its arguments, in place of a launch file
    defaults: dict[str, str] = field(default_factory=dict)  # of the words in braces
    settings: dict[str, Any] = field(default_factory=dict)  # the node's, unless the user sets them
    base_frame: str = ""  # the camera's own frame whose z is up
    source: str = ""  # where to get it, if apt does not have it


_REALSENSE = Preset(
    "realsense2_camera",
    name="{prefix}camera",
    depth_topic="{namespace}/{name}/aligned_depth_to_color/image_raw",
    image_topic="{namespace}/{name}/color/image_raw",
    launch_files=("rs_launch.py",),
    arguments={
        "camera_namespace": "{namespace}",
        "camera_name": "{name}",
        "serial_no": "'{serial_no}'",  # unquoted, it would reach the driver as a number
        "config_file": "{camera_params_file}",
        "depth_module.depth_profile": "{profile}",
        "depth_module.color_profile": "{profile}",  # a D405's colour comes from its depth imager
        "rgb_camera.color_profile": "{color_profile}",
        "enable_color": "true",
        "enable_sync": "true",
        "align_depth.enable": "true",
    },
    # In dim light it would halve the colour's rate, and with it the aligned depth's.
    parameters={"rgb_camera.auto_exposure_priority": False},
    # 0,0,0 is the camera's own default: 848×480 on a D435 and 1280×720 on a D415, as Intel advises.
    defaults={"namespace": "/camera", "profile": "0,0,0", "color_profile": "640x480x30"},
    base_frame="{name}_link",
)


def _native_realsense(image_topic: str, arguments: dict[str, str]) -> Preset:
    switches = {"enable_color": "false", "enable_sync": "false", "align_depth.enable": "false"}
    return replace(
        _REALSENSE,
        depth_topic="{namespace}/{name}/depth/image_rect_raw",
        image_topic=image_topic,
        arguments=_REALSENSE.arguments | switches | arguments,
    )


# With depth:=native, by the image that goes with it.
NATIVE_REALSENSE = {
    "none": _native_realsense("", {}),
    "color": _native_realsense(_REALSENSE.image_topic, {"enable_color": "true"}),
    "infrared": _native_realsense(
        "{namespace}/{name}/infra1/image_rect_raw",
        {"enable_infra1": "true", "depth_module.infra_profile": "{profile}"},
    ),
}

PRESETS = {
    "realsense": _REALSENSE,
    "oak": Preset(
        "depthai_ros_driver",
        name="{prefix}oak",
        depth_topic="{namespace}/{name}/stereo/image_raw",
        image_topic="{namespace}/{name}/rgb/image_raw",
        launch_files=("driver.launch.py", "camera.launch.py"),
        arguments={
            "name": "{name}",
            "namespace": "{namespace}",
            "camera_model": "{camera_model}",
            "params_file": "{camera_params_file}",
            "parent_frame": "{prefix}oak-d-base-frame",
            "rectify_rgb": "false",
        },
        parameters={"camera.i_mx_id": "{serial_no}", "driver.i_device_id": "{serial_no}"},
        remappings={"robot_description": "{name}_description"},  # or it replaces the robot's
        defaults={"camera_params_file": "{config}/oak.yaml"},
    ),
    "orbbec": Preset(
        "orbbec_camera",
        name="{prefix}camera",
        depth_topic="{namespace}/{name}/depth/image_raw",
        image_topic="{namespace}/{name}/color/image_raw",
        launch_files=("{camera_model}.launch.py",),
        arguments={
            "camera_name": "{name}",
            "serial_number": "{serial_no}",
            "config_file_path": "{camera_params_file}",
            "depth_fps": "30",
            "color_fps": "30",
            "enable_color": "true",
            "enable_color_auto_exposure_priority": "false",
            "enable_point_cloud": "false",
            "enable_colored_point_cloud": "false",
        },
        pushes_namespace=True,
        defaults={"camera_model": "gemini_330_series"},
    ),
    "zed": Preset(
        "zed_wrapper",
        name="{prefix}zed",
        depth_topic="/{name}/zed_node/depth/depth_registered",
        image_topic="/{name}/zed_node/rgb/color/rect/image",
        launch_files=("zed_camera.launch.py",),
        arguments={
            "camera_name": "{name}",
            "camera_model": "{camera_model}",
            "serial_number": "{serial_no}",
            "ros_params_override_path": "{camera_params_file}",
            "publish_tf": "false",  # odom and map are the robot's
            "publish_map_tf": "false",
            "publish_imu_tf": "false",
        },
        defaults={"camera_model": "zed2i", "camera_params_file": "{config}/zed.yaml"},
        source="https://github.com/stereolabs/zed-ros2-wrapper",
    ),
    "azure_kinect": Preset(
        "azure_kinect_ros_driver",
        name="",
        depth_topic="{namespace}/depth/image_raw",
        image_topic="{namespace}/rgb/image_raw",
        launch_files=("driver.launch.py",),
        arguments={
            "sensor_sn": "'{serial_no}'",
            "fps": "30",
            "depth_mode": "NFOV_UNBINNED",  # the default, WFOV_UNBINNED, reaches only 15 Hz
            "color_resolution": "720P",
            "point_cloud": "false",
            "rgb_point_cloud": "false",
            "overwrite_robot_description": "false",
        },
        remappings={"joint_states": "azure_joint_states"},  # or it joins the robot's
        pushes_namespace=True,
        source="https://github.com/microsoft/Azure_Kinect_ROS_Driver",
    ),
    "gazebo": Preset(
        "ros_gz_bridge",
        name="rgbd_camera",  # the sensor's <topic>
        depth_topic="/{name}/depth_image",
        image_topic="/{name}/image",
        command=(
            "parameter_bridge",
            "/{name}/depth_image@sensor_msgs/msg/Image[gz.msgs.Image",
            "/{name}/image@sensor_msgs/msg/Image[gz.msgs.Image",
            "/{name}/camera_info@sensor_msgs/msg/CameraInfo[gz.msgs.CameraInfo",
        ),
        settings={"use_sim_time": True, "frame_axes": "by_name"},
    ),
}
