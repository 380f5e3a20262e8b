"""One seated person, at a RealSense's fastest rate, sent to opentrack."""

from launch.actions import OpaqueFunction

from headpose_ros.node.launching.camera import camera_arguments, live_actions
from headpose_ros.node.launching.tracker import node_arguments, node_parameters, with_defaults
from launch import LaunchDescription

TURNED_ON = {"opentrack.address": "127.0.0.1:4242", "seat_radius": 0.2}


def generate_launch_description():
    return LaunchDescription(
        [*camera_arguments(depth="native"), *node_arguments(), OpaqueFunction(function=start)]
    )


def start(context):
    parameters = with_defaults(context, node_parameters(context), TURNED_ON)
    return live_actions(context, parameters, profile="848x480x90")
