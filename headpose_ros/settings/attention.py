"""What people may face, and when that makes an event."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from headpose_ros.settings.declaration import Declaration, Declared, Form, Group, setting

CAMERA, AWAY, UNKNOWN = "camera", "away", "unknown"
MAX_TARGETS = 64


def _are_names(names: tuple[str, ...]) -> bool:
    words = {name for name in names if re.fullmatch(r"[A-Za-z]\w*", name, re.ASCII)}
    return len(words - {AWAY, UNKNOWN}) == len(names) <= MAX_TARGETS


def _angles(most: float) -> Form:
    return Form(
        lambda limits: len(limits) == 2 and -most <= limits[0] < limits[1] <= most,
        f"a lower and a higher limit in radians, from {-most:.2f} to {most:.2f}",
    )


# A target named road has the parameters road.yaw, road.pitch and so on.
_ZONE = {
    "yaw": Declaration(
        (), "The zone's limits, positive to the person's left.", form=_angles(math.pi + 0.01)
    ),
    "pitch": Declaration((), "The zone's limits, positive down.", form=_angles(math.pi / 2 + 0.01)),
}
_THING = {
    "frame": Declaration("", "The TF frame that the thing is in. Empty takes that of the poses."),
    "position": Declaration(
        (), "The thing's centre in that frame.", form=Form(lambda p: len(p) == 3, "x, y and z")
    ),
    "radius": Declaration(0.0, "The thing's radius in metres.", limits=(0.0, 100.0)),
}
_PARTS = _ZONE | _THING


@dataclass(frozen=True)
class AttentionSettings(Declared):
    targets: tuple[str, ...] = setting(
        (),
        "What people may face, besides camera. Each is described under its own name, as a zone "
        "such as road: {yaw: [-0.35, 0.35], pitch: [-0.3, 0.4]} or as a thing such as screen: "
        "{frame: base_link, position: [0.6, 0.0, 1.1], radius: 0.2}.",
        item=str,
        form=Form(
            _are_names,
            f"up to {MAX_TARGETS} different words of letters, digits and _, other than away and "
            "unknown",
        ),
        read_at_configure=True,
    )
    camera_angle: float = setting(
        0.35,
        "A person faces the target camera when their face points within this many radians of it.",
        limits=(0.01, 1.5),
    )
    away_time: float = setting(
        2.0,
        "The event away is sent once a person has faced none of the targets for this many seconds.",
        limits=(0.0, 3600.0),
    )
    # Such as ("road.yaw", (-0.35, 0.35)). Set them with `changed`.
    target_parameters: tuple[tuple[str, Any], ...] = ()

    @classmethod
    def declaration_of(cls, name: str) -> Declaration | None:
        target, _, part = name.partition(".")
        return super().declaration_of(name) or (_PARTS.get(part) if target != CAMERA else None)

    def value(self, name: str) -> Any:
        if self._is_of_a_target(name):
            return dict(self.target_parameters).get(name, _PARTS[name.partition(".")[2]].default)
        return super().value(name)

    def values(self) -> dict[str, Any]:
        return super().values() | dict(self.target_parameters)

    @property
    def parameter_names(self) -> list[str]:
        """Those of `values`, and those that a listed target may have but does not."""
        listed = (f"{name}.{part}" for name in self.targets if name != CAMERA for part in _PARTS)
        return list(dict.fromkeys([*self.values(), *listed]))

    def changed(self: Group, values: Mapping[str, Any]) -> Group:
        """A target's parameters may be given as `road.yaw`, or as a mapping under `road`."""
        assert isinstance(self, AttentionSettings)
        of_targets, others = dict(self.target_parameters), {}
        for name, value in _dotted(values).items():
            if self._is_of_a_target(name):
                of_targets[name] = _PARTS[name.partition(".")[2]].checked(name, value)
            else:
                others[name] = value
        settings = replace(self, target_parameters=tuple(sorted(of_targets.items())))
        return Declared.changed(settings, others)

    def described_targets(self) -> dict[str, dict[str, Any]]:
        """What is given of each target but `camera`, or a ValueError if that is not enough."""
        described: dict[str, dict[str, Any]] = {name: {} for name in self.targets if name != CAMERA}
        for parameter, value in self.target_parameters:
            name, _, part = parameter.partition(".")
            if value and name not in described:
                raise ValueError(f"{parameter} is given, but {name} is not listed in targets")
            if value:
                described[name][part] = value
        for name, parts in described.items():
            is_zone = parts and parts.keys() <= _ZONE.keys()
            is_thing = "radius" in parts and len(parts) > 1 and parts.keys() <= _THING.keys()
            if not (is_zone or is_thing):
                raise ValueError(
                    f"the target {name} needs either yaw and pitch, or frame, position and radius, "
                    f"but has {', '.join(parts) or 'none of them'}"
                )
        return described

    @property
    def target_frames(self) -> set[str]:
        """The TF frames that targets are in."""
        return {
            value for name, value in self.target_parameters if name.endswith(".frame") and value
        }

    def check_whole(self) -> None:
        super().check_whole()
        self.described_targets()

    def _is_of_a_target(self, name: str) -> bool:
        return name.partition(".")[2] in _PARTS and self.declaration_of(name) is not None


def _dotted(values: Mapping[str, Any]) -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for name, value in values.items():
        is_nested = isinstance(value, Mapping) and value
        flat |= {f"{name}.{k}": v for k, v in value.items()} if is_nested else {str(name): value}
    return flat
