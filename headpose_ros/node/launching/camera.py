"""What the launch files for a live camera share: its arguments, its driver and its topics."""

from pathlib import Path
from typing import Any

from launch.actions import GroupAction, IncludeLaunchDescription, SetEnvironmentVariable
from launch.launch_description_sources import PythonLaunchDescriptionSource

from headpose_ros.node.launching import tracker as launching
from headpose_ros.node.launching.tracker import argument
from headpose_ros.node.transport import profile_environment
from launch import Action, LaunchContext

# The settings that are launch arguments too.
SETTINGS = (
    "autostart",
    "fallback",
    "fallback_model",
    "fixed_frame",
    "image_transport",
    "opentrack.address",
    "ros4hri",
    "torso",
)
# The driver's depth, and the image that is aligned to it.
_STREAMS = {
    "aligned": ("aligned_depth_to_color/image_raw", "color/image_raw"),
    "native": ("depth/image_rect_raw", "infra1/image_rect_raw"),
}


def camera_arguments(depth: str, profile: str) -> list[Action]:
    """With these defaults."""
    return [
        argument("use_sim_time", "", "Follow /clock. Overrules params_file."),
        argument("camera", "realsense", "The driver to start.", "realsense", "none"),
        argument("depth_topic", "", "Default: the driver's, or else depth/image."),
        argument("camera_info_topic", "", "Default: camera_info beside depth_topic."),
        argument("image_topic", "", "For fallback. Default: the driver's, or else color/image."),
        argument("camera_name", "", "Default: camera, after the namespace's name if any."),
        argument("serial_no", "", "Which camera, where several are plugged in."),
        argument("profile", profile, "Width, height and frame rate."),
        argument("camera_params_file", "", "The driver's own parameter file."),
        argument("depth", depth, "Native has the wider view and no colour.", *_STREAMS),
    ]


def live_actions(context: LaunchContext, parameters: dict[str, Any]) -> list[Action]:
    """The driver, the node on its topics, and RViz."""
    given = context.launch_configurations
    actions, depth, image, view = [], "depth/image", "color/image", ""
    if given["camera"] == "realsense":
        namespace = launching.full_namespace(context)
        # The name starts the driver's TF frames, which two cameras must not share.
        name = given["camera_name"] or f"{namespace}/camera".lstrip("/").replace("/", "_")
        namespace = namespace or "/camera"
        actions.append(_realsense(context, namespace, name, parameters.get("fallback") is True))
        depth, image = (f"{namespace}/{name}/{topic}" for topic in _STREAMS[given["depth"]])
        view = f"{name}_link"
    depth = given["depth_topic"] or depth
    info = str(Path(depth.removesuffix("/compressedDepth")).with_name("camera_info"))
    remappings = [
        ("depth/image", depth),
        ("depth/camera_info", given["camera_info_topic"] or info),
        ("color/image", given["image_topic"] or image),
    ]
    view = parameters.get("fixed_frame") or view
    return [
        *actions,
        launching.node_action(context, parameters, remappings),
        *launching.rviz_actions(context, view, parameters.get("use_sim_time", False)),
    ]


def _realsense(context: LaunchContext, namespace: str, name: str, fallback: bool) -> Action:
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
    if fallback and given["depth"] == "native":
        arguments |= {"enable_infra1": "true", "depth_module.infra_profile": given["profile"]}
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
