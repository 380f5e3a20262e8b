"""What the launch files for a live camera share: its arguments, its driver and its topics."""

import shlex
from pathlib import Path, PurePosixPath
from typing import Any

from headpose_ros.node.launching import tracker as launching
from headpose_ros.node.launching.driver import driver_action
from headpose_ros.node.launching.presets import NATIVE_REALSENSE, PRESETS, Preset
from headpose_ros.node.launching.tracker import argument
from launch import Action, LaunchContext

# The arguments that fill a preset's braces.
_WORDS = {
    "camera_model": "Which model of an OAK, Orbbec or ZED, by the driver's name for it.",
    "serial_no": "Which camera, where several are plugged in.",
    "profile": "A RealSense's width, height and frame rate, such as 848x480x30.",
    "color_profile": "Those of its colour. Default: profile with aligned depth, or 640x480x30.",
    "camera_params_file": "The driver's own parameter file.",
}


def camera_arguments(depth: str) -> list[Action]:
    """With this default."""
    return [
        argument("use_sim_time", "", "Follow /clock. Overrules params_file."),
        argument("camera", "realsense", "The driver to start.", *PRESETS, "none"),
        argument("depth_topic", "", "Default: the driver's, or else depth/image."),
        argument("camera_info_topic", "", "Default: camera_info beside depth_topic."),
        argument("image_topic", "", "Colour or infrared. Default: the driver's, or color/image."),
        argument("image_info_topic", "", "Default: camera_info beside image_topic."),
        argument("camera_name", "", "Default: the usual one, after the namespace's name if any."),
        *(argument(name, "", description) for name, description in _WORDS.items()),
        argument("camera_arguments", "", "More for the driver's launch file: 'fps:=15 a:=b'."),
        argument("depth", depth, "A RealSense's. Native has the wider view.", "aligned", "native"),
    ]


def live_actions(
    context: LaunchContext, parameters: dict[str, Any], profile: str = ""
) -> list[Action]:
    """The driver, the node on its topics, and RViz. `profile` is a RealSense's default."""
    given = context.launch_configurations
    actions, depth, image, base_frame = [], "", "", ""
    if preset := _chosen_preset(context, parameters):
        words = _words(context, preset, profile)
        actions.append(driver_action(context, preset, words, _extra_arguments(context)))
        depth, image, base_frame = (
            template.format_map(words)
            for template in (preset.depth_topic, preset.image_topic, preset.base_frame)
        )
        parameters = launching.with_defaults(context, parameters, preset.settings)
    depth = given["depth_topic"] or depth or "depth/image"
    beside = PurePosixPath(depth.removesuffix("/compressedDepth").removesuffix("/zstd"))
    topics = {
        "depth/image": depth,
        "depth/camera_info": given["camera_info_topic"] or str(beside.with_name("camera_info")),
        "color/image": given["image_topic"] or image,
        "color/camera_info": given["image_info_topic"],
    }
    remappings = [(ours, theirs) for ours, theirs in topics.items() if theirs]
    parameters, rviz = launching.with_rviz(context, parameters, base_frame)
    return [*actions, launching.node_action(context, parameters, remappings), *rviz]


def _chosen_preset(context: LaunchContext, parameters: dict[str, Any]) -> Preset | None:
    given = context.launch_configurations
    if (given["camera"], given["depth"]) != ("realsense", "native"):
        return PRESETS.get(given["camera"])
    if parameters.get("fallback") is True:
        return NATIVE_REALSENSE["infrared"]  # it sees all that the depth sees, also in the dark
    # Native depth is how users keep the colour camera off, so only the argument turns it on.
    return NATIVE_REALSENSE["color" if given["color"] and parameters["color"] is True else "none"]


def _words(context: LaunchContext, preset: Preset, profile: str) -> dict[str, str]:
    given = context.launch_configurations
    words = {name: given[name] for name in _WORDS}
    templates = repr(preset)
    if unused := [name for name in _WORDS if words[name] and f"{{{name}}}" not in templates]:
        raise ValueError(f"camera:={given['camera']} takes no {unused[0]}; try camera_arguments")

    words["serial_no"] = words["serial_no"].strip("_'\"")
    words["profile"] = words["profile"] or profile
    if given["depth"] == "aligned":
        words["color_profile"] = words["color_profile"] or words["profile"]
    if file := words["camera_params_file"]:
        words["camera_params_file"] = str(Path(file).expanduser().resolve(strict=True))
    words["namespace"] = launching.full_namespace(context)
    # The name starts the driver's TF frames, which two cameras must not share.
    words["prefix"] = f"{words['namespace']}/".lstrip("/").replace("/", "_")
    words["name"] = given["camera_name"].strip("/") or preset.name.format_map(words)
    for name, default in preset.defaults.items():
        words[name] = words[name] or default.format(config=launching.CONFIG)
    return words


def _extra_arguments(context: LaunchContext) -> dict[str, str]:
    pairs = shlex.split(context.launch_configurations["camera_arguments"])
    if malformed := [pair for pair in pairs if ":=" not in pair]:
        raise ValueError(f"camera_arguments must be like name:=value, not {malformed[0]!r}")
    return dict(pair.split(":=", 1) for pair in pairs)
