"""The node's parameter file, read without ROS."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import yaml

from headpose_ros.settings import DECLARATIONS, Settings
from headpose_ros.settings.declaration import Declaration
from headpose_ros.settings.merge import MergeSettings

NODE_NAME, MERGE_NODE_NAME = "headpose", "headpose_merge"
MAX_FILE_BYTES = 1 << 20

# What ROS declares on every node. These are no settings of ours, and no misspellings either.
ROS_SWITCHES = ("use_sim_time", "start_type_description_service")

BOOLEANS = dict.fromkeys(("true", "yes", "y", "on"), True)
BOOLEANS |= dict.fromkeys(("false", "no", "n", "off"), False)


def read_settings(path: Path | str) -> Settings:
    """The settings in a parameter file. A bad value or an unknown name is a ValueError."""
    values = read_parameters(path)
    try:
        settings = Settings().changed({k: v for k, v in values.items() if k not in ROS_SWITCHES})
        settings.check_whole()
        return settings
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from None


def read_parameters(
    path: Path | str, namespace: str | None = None, node_name: str = NODE_NAME
) -> dict[str, Any]:
    """What the file gives the node in `namespace`, or in whichever one it names. Not validated."""
    with Path(path).open("rb") as file:
        text = file.read(MAX_FILE_BYTES + 1)
    try:
        if len(text) > MAX_FILE_BYTES:
            raise ValueError("it is over 1 MB, too large for a parameter file")
        # Scalars stay text until their declared type is known: YAML 1.1 takes 1e-3 for a word.
        sections = dict(_sections(yaml.load(text, yaml.BaseLoader), ""))
        names = _sections_for(list(sections), namespace, node_name)
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        raise ValueError(f"{path}: {' '.join(str(error).split())}") from None
    return {key: typed_value(key, text) for name in names for key, text in sections[name].items()}


def _sections(tree: Any, name: str) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each node's name, which may hold wildcards, with its parameters."""
    if not isinstance(tree, dict):
        place = f"{name.rpartition('/')[2]} is not" if name else "there is nothing"
        raise ValueError(f"{place} under a node's name and `ros__parameters:`")
    for key, branch in tree.items():
        if key != "ros__parameters":
            yield from _sections(branch, f"{name}/{key.strip('/')}")
        elif isinstance(branch, dict) or not branch:
            yield name, dict(_dotted(branch or {}))
        else:
            raise ValueError(f"ros__parameters must hold `name: value` lines, not {branch!r:.60}")


def _dotted(parameters: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    """To ROS, `address:` indented under `opentrack:` is `opentrack.address`."""
    for name, value in parameters.items():
        if isinstance(value, dict) and value and name not in DECLARATIONS:
            yield from ((f"{name}.{inner}", text) for inner, text in value.items())
        else:
            yield name, value


def _sections_for(names: list[str], namespace: str | None, node_name: str) -> list[str]:
    """The sections that apply, in the file's order, in which later ones win as they do in ROS."""
    if namespace is None:
        own = [name for name in names if name.endswith(f"/{node_name}") and "*" not in name]
        if len(own) > 1:
            raise ValueError(f"it is for several nodes ({', '.join(own)}); keep one")
        namespace = own[0].removesuffix(node_name) if own else ""
    node = "/".join(["", *filter(None, namespace.split("/")), node_name])
    # ROS would silently skip a plain `headpose:` in a namespace, which nobody means.
    plain = None if node in names else f"/{node_name}"
    matching = [name for name in names if name == plain or _matches(name, node)]
    if not matching:
        raise ValueError(f"it has no section for {node}, only for {', '.join(names) or 'no node'}")
    return matching


def _matches(pattern: str, node: str) -> bool:
    wildcards = {"*": "/[^/]+", "**": "(/[^/]+)*"}
    parts = (wildcards.get(part, f"/{re.escape(part)}") for part in pattern.split("/")[1:])
    return re.fullmatch("".join(parts), node) is not None


def parse_assignment(text: str) -> tuple[str, Any]:
    """`name=value`, or `name:=value` as ROS has it. A list is `[1, 2]` or `1,2`."""
    name, equals, value = (part.strip() for part in text.partition("="))
    if not equals:
        raise ValueError(f"--set takes NAME=VALUE, not {text!r}")
    name = name.removesuffix(":").strip()
    declaration = Settings.declaration_of(name)
    if declaration and isinstance(declaration.default, tuple):
        items = value.strip("[]()").replace(",", " ").split()
        return name, typed_value(name, [item.strip("'\"") for item in items])
    return name, typed_value(name, value)


def typed_value(name: str, text: Any) -> Any:
    """The text as its setting's type; unchanged if it is none, for validation to name it."""
    declaration = MergeSettings.declaration_of(name) or Declaration("", "")
    kind, item = type(declaration.default), declaration.item
    try:
        if kind is bool or name in ROS_SWITCHES:
            return BOOLEANS[text.lower()]
        if kind is tuple:
            return [item(each) for each in text] if isinstance(text, list) or not text else text
        return kind(text) if isinstance(text, str) else text
    except (AttributeError, KeyError, TypeError, ValueError):
        return text
