"""The node with a RealSense camera or, with camera:=none, on any depth topic."""

from pathlib import Path

from launch.actions import (
    GroupAction,
    IncludeLaunchDescription,
    OpaqueFunction,
    SetEnvironmentVariable,
)
from launch.launch_description_sources import PythonLaunchDescriptionSource

from headpose_ros.node import launching
from headpose_ros.node.launching import argument
from headpose_ros.node.transport import profile_environment
from launch import LaunchDescription

SETTINGS = ("autostart", "fixed_frame", "image_transport", "ros4hri")
STREAMS = {
    "aligned": ("aligned_depth_to_color/image_raw", "aligned_depth_to_color/camera_info"),
    "native": ("depth/image_rect_raw", "depth/camera_info"),
}


def generate_launch_description():
    return LaunchDescription(
        [
            *launching.node_arguments(*SETTINGS),
            argument("use_sim_time", "", "Follow /clock. Overrules params_file."),
            argument("camera", "realsense", "The driver to start.", "realsense", "none"),
            argument("depth_topic", "", "Default: the driver's, or else depth/image."),
            argument("camera_info_topic", "", "Default: camera_info beside depth_topic."),
            argument("camera_name", "", "Default: camera, after the namespace's name if any."),
            argument("serial_no", "", "Which camera, where several are plugged in."),
            argument("profile", "640x480x30", "Width, height and frame rate."),
            argument("camera_params_file", "", "The driver's own parameter file."),
            argument("depth", "aligned", "Native has the wider view and no colour.", *STREAMS),
            OpaqueFunction(function=start),
        ]
    )


def start(context):
    given = context.launch_configurations
    parameters = launching.node_parameters(context, "use_sim_time", *SETTINGS)
    actions, image, info, view = [], "depth/image", "depth/camera_info", ""
    if given["camera"] == "realsense":
        namespace = launching.full_namespace(context)
        # The name starts the driver's TF frames, which two cameras must not share.
        name = given["camera_name"] or f"{namespace}/camera".lstrip("/").replace("/", "_")
        namespace = namespace or "/camera"
        actions.append(realsense(context, namespace, name))
        image, info = (f"{namespace}/{name}/{topic}" for topic in STREAMS[given["depth"]])
        view = f"{name}_link"
    if given["depth_topic"]:
        image = given["depth_topic"]
        info = str(Path(image.removesuffix("/compressedDepth")).with_name("camera_info"))
    remappings = [("depth/image", image), ("depth/camera_info", given["camera_info_topic"] or info)]
    view = parameters.get("fixed_frame") or view
    return [
        *actions,
        launching.node_action(context, parameters, remappings),
        *launching.rviz_actions(context, view, parameters.get("use_sim_time", False)),
    ]


def realsense(context, namespace, name):
    given = context.launch_configurations
    driver = launching.share_of("realsense2_camera", "camera:=none") / "launch/rs_launch.py"
    colour = "true" if given["depth"] == "aligned" else "false"
    serial = given["serial_no"].strip("_'\"")
    arguments = {
        "camera_namespace": namespace,
        "camera_name": name,
        "serial_no": f"'{serial}'",  # unquoted, it would reach the driver as a number
        "depth_module.depth_profile": given["profile"],
        "depth_module.color_profile": given["profile"],  # the D405's colour
        "rgb_camera.color_profile": given["profile"],
        "enable_color": colour,
        "enable_sync": colour,
        "align_depth.enable": colour,
    }
    if given["camera_params_file"]:
        file = Path(given["camera_params_file"]).expanduser()
        arguments["config_file"] = str(file.resolve(strict=True))
    # The group keeps our arguments from the driver. It also resets the environment, so that what
    # a parent launch file has set is set again.
    environment = {**context.environment, **profile_environment(context.environment)}
    return GroupAction(
        [
            *(SetEnvironmentVariable(key, value) for key, value in environment.items()),
            IncludeLaunchDescription(PythonLaunchDescriptionSource(str(driver))),
        ],
        scoped=True,
        forwarding=False,
        launch_configurations=arguments,
    )
