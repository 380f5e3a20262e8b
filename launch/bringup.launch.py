"""The node with a camera's driver or, with camera:=none, on any depth topic."""

from launch.actions import OpaqueFunction

from headpose_ros.node.launching.camera import camera_arguments, live_actions
from headpose_ros.node.launching.tracker import node_arguments, node_parameters
from launch import LaunchDescription


def generate_launch_description():
    return LaunchDescription(
        [*camera_arguments(depth="aligned"), *node_arguments(), OpaqueFunction(function=start)]
    )


def start(context):
    return live_actions(context, node_parameters(context))
