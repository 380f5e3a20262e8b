"""Several cameras from a YAML list, each with its tracker, and the node that merges them."""

from launch.actions import OpaqueFunction

from headpose_ros.node.launching.rig import rig_actions, rig_arguments
from launch import LaunchDescription


def generate_launch_description():
    return LaunchDescription([*rig_arguments(), OpaqueFunction(function=rig_actions)])
