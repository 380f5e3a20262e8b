"""A recording through the live node, on the recording's clock. It ends when the recording does."""

import os
from pathlib import Path

from ament_index_python.packages import get_package_prefix
from launch.actions import ExecuteProcess, OpaqueFunction, RegisterEventHandler, Shutdown
from launch.event_handlers import OnProcessExit

from headpose_ros.node.launching import tracker as launching
from headpose_ros.node.launching.tracker import argument
from launch import LaunchDescription

PLAYER_OPTIONS = {
    "depth_topic": "--topic",
    "camera_info_topic": "--info-topic",
    "intrinsics": "--intrinsics",
    "speed": "--speed",
}
# The robot's own parameter file describes its own connections, not the player's.
FROM_THE_PLAYER = {
    "use_sim_time": True,
    "autostart": True,
    "image_transport": "raw",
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
            argument(
                "intrinsics", "", "fx,fy,cx,cy or a YAML file, for a bag with no camera_info."
            ),
            *launching.node_arguments("fixed_frame"),
            OpaqueFunction(function=start),
        ]
    )


def start(context):
    given = context.launch_configurations
    bag = Path(given["bag"]).expanduser()
    parameters = launching.node_parameters(context, "fixed_frame") | FROM_THE_PLAYER
    if parameters.get("fallback") is True:
        raise ValueError("fallback cannot be honoured: a replay plays the depth alone")
    output = given["output"] or parameters.get("pose_file")
    outcome = Outcome(Path(output).expanduser() if output else None, bag)
    node = launching.node_action(context, parameters | {"pose_file": str(outcome.partial or "")})

    fixed_frame = parameters.get("fixed_frame", "")
    command = [
        str(Path(get_package_prefix("headpose"), "bin", "headpose")),
        "play",
        str(bag),
        "--clock",
        "--lock-step" if launching.is_on(context, "lock_step") else "--wait=180",
        f"--namespace={launching.full_namespace(context)}",
        f"--fixed-frame={fixed_frame}",
        *(f"{option}={given[name]}" for name, option in PLAYER_OPTIONS.items() if given[name]),
    ]
    player = ExecuteProcess(cmd=command, name="player", output="screen")
    return [
        RegisterEventHandler(OnProcessExit(target_action=player, on_exit=outcome.player_ended)),
        RegisterEventHandler(OnProcessExit(target_action=node, on_exit=outcome.node_ended)),
        node,
        player,
        *launching.rviz_actions(context, fixed_frame, use_sim_time=True),
    ]


class Outcome:
    """Only a replay that ran to its end leaves a pose file and exits with 0."""

    def __init__(self, output, bag):
        if output and (output.suffix != ".csv" or output.resolve() == bag.resolve() / "truth.csv"):
            raise ValueError(f"output must be a .csv file that is no part of the bag, not {output}")
        self.output = output
        self.partial = output and output.with_name(f".{output.name}.{os.getpid()}")
        self.played = False

    def player_ended(self, event, context):
        self.played = event.returncode == 0
        return [] if context.is_shutdown else [Shutdown(reason="the recording has ended")]

    def node_ended(self, event, context):
        if not (self.played and event.returncode == 0):
            if self.partial:
                self.partial.unlink(missing_ok=True)
            raise RuntimeError("the replay did not reach the end of the recording")
        if self.partial:
            self.partial.replace(self.output)
