"""The node with a RealSense camera or, with camera:=none, on any depth topic."""

from launch.actions import OpaqueFunction

from headpose_ros.node.launching.camera import SETTINGS, camera_arguments, live_actions
from headpose_ros.node.launching.tracker import node_arguments, node_parameters
from launch import LaunchDescription


def generate_launch_description():
    return LaunchDescription(
        [
            *node_arguments(*SETTINGS),
            *camera_arguments(depth="aligned", profile="640x480x30"),
            OpaqueFunction(function=start),
        ]
    )


def start(context):
    return live_actions(context, node_parameters(context, "use_sim_time", *SETTINGS))
