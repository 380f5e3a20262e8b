"""One seated person, at a RealSense's fastest rate, sent to opentrack."""

from launch.actions import OpaqueFunction

from headpose_ros.node.launching.camera import SETTINGS, camera_arguments, live_actions
from headpose_ros.node.launching.tracker import node_arguments, node_parameters
from launch import LaunchDescription

SEAT_SETTINGS = ("seat_distance", "seat_radius")
# For what the parameter file and the arguments leave off.
TURNED_ON = {"opentrack.address": "127.0.0.1:4242", "seat_radius": 0.2}


def generate_launch_description():
    return LaunchDescription(
        [
            *node_arguments(*SETTINGS, *SEAT_SETTINGS),
            *camera_arguments(depth="native", profile="848x480x90"),
            OpaqueFunction(function=start),
        ]
    )


def start(context):
    parameters = node_parameters(context, "use_sim_time", *SETTINGS, *SEAT_SETTINGS)
    for name, value in TURNED_ON.items():
        if not (parameters.get(name) or context.launch_configurations[name]):
            parameters[name] = value
    return live_actions(context, parameters)
