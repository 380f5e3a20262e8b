"""What the launch files share: the node, its arguments, and RViz."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ament_index_python.packages import PackageNotFoundError, get_package_share_directory
from launch.actions import DeclareLaunchArgument
from launch_ros.actions import Node

from headpose_ros.formats.parameters import BOOLEANS, NODE_NAME, read_parameters, typed_value
from headpose_ros.node.transport import profile_environment
from headpose_ros.settings import DECLARATIONS
from launch import Action, LaunchContext

CONFIG = Path(get_package_share_directory("headpose"), "config")


def argument(name: str, default: str | None, description: str, *choices: str) -> Action:
    return DeclareLaunchArgument(
        name, default_value=default, description=description, choices=choices or None
    )


def node_arguments(*settings: str) -> list[Action]:
    """The arguments of every launch file, and one for each of these settings."""
    return [
        argument("namespace", "", "Namespace of everything started. One for each camera."),
        argument("params_file", str(CONFIG / "headpose.yaml"), "The node's parameter file."),
        argument("rviz", "false", "Also start RViz."),
        *(
            argument(name, "", f"{DECLARATIONS[name].description} Overrules params_file.")
            for name in settings
        ),
    ]


def is_on(context: LaunchContext, name: str) -> bool:
    text = context.launch_configurations[name]
    if text.lower() not in BOOLEANS:
        raise ValueError(f"{name} must be true or false, not {text!r}")
    return BOOLEANS[text.lower()]


def full_namespace(context: LaunchContext) -> str:
    """Our `namespace`, inside any that a parent launch file has pushed. The root is empty."""
    own = context.launch_configurations["namespace"]
    parent = "" if own.startswith("/") else context.launch_configurations.get("ros_namespace", "")
    return "".join(f"/{part}" for part in f"{parent}/{own}".split("/") if part)


def node_parameters(context: LaunchContext, *settings: str) -> dict[str, Any]:
    """The parameter file's values, overruled by those of these arguments that are given."""
    given = context.launch_configurations
    values = read_parameters(Path(given["params_file"]).expanduser(), full_namespace(context))
    return values | {name: typed_value(name, given[name]) for name in settings if given[name]}


def node_action(
    context: LaunchContext, parameters: dict[str, Any], remappings: Sequence[tuple[str, str]] = ()
) -> Node:
    # launch_ros cannot pass an empty list, which is also every list's default.
    passable = {name: value for name, value in parameters.items() if value != []}
    return Node(
        package="headpose",
        executable="headpose_node",
        name=NODE_NAME,
        namespace=full_namespace(context) or "/",
        parameters=[passable] if passable else [],
        remappings=remappings,
        additional_env=profile_environment(context.environment),
        output="screen",
    )


def rviz_actions(context: LaunchContext, frame: str, use_sim_time: bool) -> list[Action]:
    if not is_on(context, "rviz"):
        return []
    share_of("rviz2", "rviz:=false")
    rviz = Node(
        package="rviz2",
        executable="rviz2",
        namespace=full_namespace(context) or "/",
        arguments=["-d", str(CONFIG / "headpose.rviz"), *(["-f", frame] if frame else [])],
        parameters=[{"use_sim_time": use_sim_time}],
    )
    return [rviz]


def share_of(package: str, alternative: str) -> Path:
    """A package's shared folder, or one line that says what to install."""
    try:
        return Path(get_package_share_directory(package))
    except PackageNotFoundError:
        debian_name = f"ros-$ROS_DISTRO-{package.replace('_', '-')}"
        raise RuntimeError(
            f"{package} is not installed: sudo apt install {debian_name}, or pass {alternative}"
        ) from None
