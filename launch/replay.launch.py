"""A recording through the live node, on the recording's clock. It ends when the recording does."""

from contextlib import ExitStack
from pathlib import Path

from ament_index_python.packages import get_package_prefix
from launch.actions import ExecuteProcess, OpaqueFunction, RegisterEventHandler, Shutdown
from launch.event_handlers import OnProcessExit

from headpose_ros.formats.output import whole_or_nothing
from headpose_ros.formats.pose_kinds import TRACKED_POSES
from headpose_ros.node.launching import tracker as launching
from headpose_ros.node.launching.tracker import argument
from launch import LaunchDescription

PLAYER_OPTIONS = {
    "depth_topic": "--topic",
    "camera_info_topic": "--info-topic",
    "image_topic": "--color-topic",
    "speed": "--speed",
}
# The settings that say how the recording is read.
PLAYER_SETTINGS = ("color", "fallback", "fixed_frame", "intrinsics", "rectified")
# The robot's own parameter file describes its own connections, not the player's.
FROM_THE_PLAYER = {
    "use_sim_time": True,
    "autostart": True,
    "image_transport": "raw",
    "intrinsics": "",
    "rectified": "auto",
    "reliability": "reliable",
    "max_age": 0.0,
    "transform_timeout": 2.0,
    "opentrack.address": "",
}


def generate_launch_description():
    return LaunchDescription(
        [
            argument("bag", None, "A bag, or any recording that `headpose track` reads."),
            argument("output", "", "A CSV file to save the poses in."),
            argument("lock_step", "true", "Wait for each frame's answer, so that none is dropped."),
            argument("speed", "", "Times real time. Default: flat out in lock-step, else 1."),
            argument("depth_topic", "", "The bag's depth topic, where it has several."),
            argument("camera_info_topic", "", "That topic's camera_info."),
            argument("image_topic", "", "The bag's colour or infrared topic."),
            *launching.node_arguments(),
            OpaqueFunction(function=start),
        ]
    )


def start(context):
    given = context.launch_configurations
    wanted = launching.node_parameters(context)
    command = [
        str(Path(get_package_prefix("headpose"), "bin", "headpose")),
        "play",
        str(Path(given["bag"]).expanduser()),
        "--clock",
        "--lock-step" if launching.is_on(context, "lock_step") else "--wait=180",
        f"--namespace={launching.full_namespace(context)}",
        *(f"--set={name}={wanted[name]}" for name in PLAYER_SETTINGS if name in wanted),
        *(f"{option}={given[name]}" for name, option in PLAYER_OPTIONS.items() if given[name]),
    ]
    player = ExecuteProcess(cmd=command, name="player", output="screen")
    parameters, rviz = launching.with_rviz(context, wanted | FROM_THE_PLAYER)
    # As the node would, keep what an earlier run has left in the robot's own pose_file.
    outcome = Outcome(given["output"] or wanted.get("pose_file"), is_kept=not given["output"])
    node = launching.node_action(context, parameters | {"pose_file": outcome.partial})
    return [
        RegisterEventHandler(OnProcessExit(target_action=player, on_exit=outcome.player_ended)),
        RegisterEventHandler(OnProcessExit(target_action=node, on_exit=outcome.node_ended)),
        node,
        player,
        *rviz,
    ]


class Outcome:
    """Only a replay that ran to its end leaves a pose file and exits with 0."""

    def __init__(self, output, is_kept):
        self.partial, self._saving, self._played = "", ExitStack(), False
        if output:
            kind = TRACKED_POSES._replace(is_kept=is_kept)
            saving = whole_or_nothing(Path(output).expanduser(), kind)
            self.partial = str(self._saving.enter_context(saving))

    def player_ended(self, event, context):
        self._played = event.returncode == 0
        return [] if context.is_shutdown else [Shutdown(reason="the recording has ended")]

    def node_ended(self, event, context):
        with self._saving:
            if not (self._played and event.returncode == 0):
                raise RuntimeError("the replay did not reach the end, or could not save its poses")
