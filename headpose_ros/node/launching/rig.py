"""What `rig.launch.py` is made of."""

from collections import Counter
from contextlib import suppress
from pathlib import Path
from typing import Any

from launch.actions import GroupAction, IncludeLaunchDescription
from launch.launch_description_sources import PythonLaunchDescriptionSource
from launch_ros.actions import Node

from headpose_ros.formats.parameters import MERGE_NODE_NAME, NODE_NAME, read_parameters
from headpose_ros.formats.rig import RigCamera, read_rig
from headpose_ros.node.launching import tracker as launching
from headpose_ros.node.launching.camera import camera_arguments
from headpose_ros.node.launching.tracker import argument
from headpose_ros.settings.merge import TRACKER_ONLY
from launch import Action, LaunchContext

_BRINGUP = launching.CONFIG.with_name("launch") / "bringup.launch.py"
_MOUNT_OPTIONS = ("--x", "--y", "--z", "--roll", "--pitch", "--yaw")
_NOT_TO_SHARE = ("pose_file", "opentrack.address", "view_frame")


def rig_arguments() -> list[Action]:
    return [
        argument("cameras", None, "A YAML file that lists the cameras."),
        argument("only", "", "Start only these of them, such as door,desk. none starts none."),
        argument("merge", "true", "Start headpose_merge. Of several machines, one should."),
        argument("use_sim_time", "", "Follow /clock. Overrules params_file."),
        *launching.node_arguments(),
    ]


def rig_actions(context: LaunchContext) -> list[Action]:
    declared: list[Any] = [*camera_arguments(depth="aligned"), *launching.node_arguments()]
    keys = {each.name for each in declared} - {"namespace", "fixed_frame", "ros4hri"}
    cameras = read_rig(Path(context.launch_configurations["cameras"]).expanduser(), keys)
    shared, namespace = launching.node_parameters(context), launching.full_namespace(context)
    if not shared.get("fixed_frame"):
        raise ValueError("a rig needs fixed_frame:=NAME, the TF frame that its cameras stand in")
    _check_nothing_collides(cameras, shared)

    actions = []
    for camera in _chosen(cameras, context.launch_configurations["only"]):
        actions += _camera_actions(camera, f"{namespace}/{camera.name}", shared["fixed_frame"])
    if launching.is_on(context, "merge"):
        topics = [f"{namespace}/{camera.name}/{NODE_NAME}/heads" for camera in cameras]
        actions.append(_merge_action(context, shared | {"heads_topics": topics}))
    return actions + launching.with_rviz(context, shared)[1]


def _check_nothing_collides(cameras: list[RigCamera], shared: dict[str, Any]) -> None:
    for name in _NOT_TO_SHARE:
        values = Counter(camera.arguments.get(name) or shared.get(name) for camera in cameras)
        if any(value and count > 1 for value, count in values.items()):
            raise ValueError(f"two cameras would share one {name}: give it in the list of cameras")


def _chosen(cameras: list[RigCamera], only: str) -> list[RigCamera]:
    names, known = set(only.replace(",", " ").split()), [camera.name for camera in cameras]
    if unknown := names - {"none", *known}:
        raise ValueError(
            f"only names {', '.join(sorted(unknown))}, but there are {', '.join(known)}"
        )
    return [camera for camera in cameras if camera.name in names or not names]


def _camera_actions(camera: RigCamera, namespace: str, fixed_frame: str) -> list[Action]:
    """The rig's other arguments reach bringup by themselves."""
    arguments = {"namespace": namespace, "frame_prefix": namespace, "fixed_frame": fixed_frame}
    arguments |= {"ros4hri": "false", "rviz": "false"} | camera.arguments
    source = PythonLaunchDescriptionSource(str(_BRINGUP))
    actions = [GroupAction([IncludeLaunchDescription(source, launch_arguments=arguments.items())])]
    if camera.mount:
        name = camera.arguments.get("camera_name") or f"{namespace}/camera"[1:].replace("/", "_")
        words = ["--frame-id", fixed_frame, "--child-frame-id", camera.frame or f"{name}_link"]
        for option, number in zip(_MOUNT_OPTIONS, camera.mount, strict=True):
            words += [option, f"{number:f}"]
        mount = Node(
            package="tf2_ros",
            executable="static_transform_publisher",
            name="mount",
            namespace=namespace,
            arguments=words,
        )
        actions.append(mount)
    return actions


def _merge_action(context: LaunchContext, shared: dict[str, Any]) -> Action:
    """It takes the trackers' parameters, overruled by a section of its own if there is one."""
    given, namespace = context.launch_configurations, launching.full_namespace(context)
    values = dict(shared)
    with suppress(ValueError):  # the file has been read once, so it only lacks that section
        own = read_parameters(Path(given["params_file"]).expanduser(), namespace, MERGE_NODE_NAME)
        values |= {name: value for name, value in own.items() if not given.get(name)}
    return Node(
        package="headpose",
        executable=MERGE_NODE_NAME,
        name=MERGE_NODE_NAME,
        namespace=namespace or "/",
        # launch_ros cannot pass an empty list, which is also every list's default.
        parameters=[{k: v for k, v in values.items() if k not in TRACKER_ONLY and v != []}],
        output="screen",
    )
