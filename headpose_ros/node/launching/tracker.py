"""What the launch files share: the node, its arguments, and RViz."""

from collections.abc import Sequence
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from ament_index_python.packages import PackageNotFoundError, get_package_share_directory
from launch.actions import DeclareLaunchArgument
from launch.logging import get_logger
from launch_ros.actions import Node

from headpose_ros.formats.parameters import BOOLEANS, NODE_NAME, parse_assignment, read_parameters
from headpose_ros.node.transport import profile_environment
from headpose_ros.settings import DECLARATIONS, Settings
from launch import Action, LaunchContext

CONFIG = Path(get_package_share_directory("headpose"), "config")


def argument(name: str, default: str | None, description: str, *choices: str) -> Action:
    return DeclareLaunchArgument(
        name, default_value=default, description=description, choices=choices or None
    )


def node_arguments() -> list[Action]:
    """The arguments of every launch file, which include every setting."""
    return [
        argument("namespace", "", "Namespace of everything started. One for each camera."),
        argument("params_file", str(CONFIG / "headpose.yaml"), "The node's parameter file."),
        argument("rviz", "false", "Also start RViz."),
        *(
            argument(name, "", f"{declaration.description} Overrules params_file.")
            for name, declaration in DECLARATIONS.items()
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


def node_parameters(context: LaunchContext) -> dict[str, Any]:
    """The parameter file's values, overruled by the arguments that are given."""
    given = context.launch_configurations
    values = read_parameters(Path(given["params_file"]).expanduser(), full_namespace(context))
    for name, text in given.items():
        if text and (name in DECLARATIONS or name == "use_sim_time"):
            values.update([parse_assignment(f"{name}={text}")])
    # A parent's arguments are seen here too, so one that we do not know may be none of ours.
    for name, text in given.items():
        if Settings.declaration_of(name) and name.partition(".")[0] in values.get("targets", ()):
            values.update([parse_assignment(f"{name}={text}")])
        elif name not in DECLARATIONS and (alike := get_close_matches(name, DECLARATIONS, 1, 0.85)):
            get_logger("headpose").warning(f"{name} is no setting; did you mean {alike[0]}?")
    return values


def with_defaults(
    context: LaunchContext, parameters: dict[str, Any], defaults: dict[str, Any]
) -> dict[str, Any]:
    """With these in place of the settings' usual defaults, unless an argument asks for one."""
    usual = Settings().values() | {"use_sim_time": None}
    return parameters | {
        name: value
        for name, value in defaults.items()
        if parameters.get(name, usual[name]) == usual[name]
        and not context.launch_configurations.get(name)
    }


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


def with_rviz(
    context: LaunchContext, parameters: dict[str, Any], base_frame: str = ""
) -> tuple[dict[str, Any], list[Action]]:
    """The node's parameters, and RViz if it is wanted, fixed to a frame that will exist."""
    if not is_on(context, "rviz"):
        return parameters, []
    share_of("rviz2", "rviz:=false")
    namespace = full_namespace(context)
    frame = parameters.get("view_frame") or parameters.get("fixed_frame") or base_frame
    if not frame:  # only the first image will tell its frame's name
        frame = f"{namespace}/headpose_view".lstrip("/")
        parameters = parameters | {"view_frame": frame}
    rviz = Node(
        package="rviz2",
        executable="rviz2",
        namespace=namespace or "/",
        arguments=["-d", str(CONFIG / "headpose.rviz"), "-f", frame],
        parameters=[{"use_sim_time": parameters.get("use_sim_time", False)}],
    )
    return parameters, [rviz]


def share_of(package: str, alternative: str, source: str = "") -> Path:
    """A package's shared folder, or one line that says what to install."""
    try:
        return Path(get_package_share_directory(package))
    except PackageNotFoundError:
        debian_name = f"ros-$ROS_DISTRO-{package.replace('_', '-')}"
        cure = f"build it from {source}" if source else f"sudo apt install {debian_name}"
        raise RuntimeError(f"{package} is not installed: {cure}, or pass {alternative}") from None
