"""Starts a camera's driver from its preset, apart from our own launch arguments."""

from collections.abc import Mapping
from copy import copy
from pathlib import Path
from typing import Any

from launch.actions import (
    GroupAction,
    IncludeLaunchDescription,
    OpaqueFunction,
    SetEnvironmentVariable,
)
from launch.launch_description_sources import PythonLaunchDescriptionSource
from launch_ros.actions import Node, PushRosNamespace, SetParameter, SetRemap
from launch_ros.parameter_descriptions import ParameterValue

from headpose_ros.node.launching.presets import Preset
from headpose_ros.node.launching.tracker import share_of
from headpose_ros.node.transport import profile_environment
from launch import Action, LaunchContext

# Where launch_ros keeps what a parent launch file has set for every node.
_INHERITED = ("ros_remaps", "global_params")


def driver_action(
    context: LaunchContext, preset: Preset, words: Mapping[str, str], extra: Mapping[str, str]
) -> Action:
    """`words` fill the preset's braces, and `extra` arguments overrule its own."""
    share = share_of(preset.package, "camera:=none", preset.source)
    arguments = _filled(preset.arguments, words) | dict(extra)
    environment = profile_environment(context.environment)
    actions: list[Action] = [
        OpaqueFunction(function=_replace_arguments, args=[arguments]),
        *(SetEnvironmentVariable(name, value) for name, value in environment.items()),
        *(SetRemap(old, new) for old, new in _filled(preset.remappings, words).items()),
        *(
            SetParameter(name, ParameterValue(value, value_type=type(value)))
            for name, value in _filled(preset.parameters, words).items()
        ),
    ]
    if preset.pushes_namespace and words["namespace"]:
        actions.append(PushRosNamespace(words["namespace"]))
    if preset.command:
        executable, *options = (part.format_map(words) for part in preset.command)
        actions.append(Node(package=preset.package, executable=executable, arguments=options))
    else:
        source = PythonLaunchDescriptionSource(str(_launch_file(share, preset, words)))
        actions.append(IncludeLaunchDescription(source))
    return GroupAction(actions, scoped=True)


def _replace_arguments(context: LaunchContext, arguments: Mapping[str, str]) -> None:
    """Ours, and a parent's, would be taken for the driver's own of the same name."""
    given = context.launch_configurations
    inherited = {name: copy(given[name]) for name in _INHERITED if name in given}
    given.clear()
    given.update(inherited, **arguments)


def _filled(templates: Mapping[str, Any], words: Mapping[str, str]) -> dict[str, Any]:
    filled = {
        name: value.format_map(words) if isinstance(value, str) else value
        for name, value in templates.items()
    }
    return {name: value for name, value in filled.items() if value != ""}


def _launch_file(share: Path, preset: Preset, words: Mapping[str, str]) -> Path:
    paths = [share / "launch" / name.format_map(words) for name in preset.launch_files]
    if found := next(filter(Path.is_file, paths), None):
        return found
    others = sorted(path.name.removesuffix(".launch.py") for path in share.glob("launch/*.py"))
    raise RuntimeError(f"{preset.package} has no {paths[0].name}, but has {', '.join(others)}")
