"""Every setting, declared once for Python, the node, the parameter file and the docs."""

import difflib
import math
from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from numbers import Integral, Real
from os import PathLike, fspath
from typing import Any

_KINDS: dict[type, tuple[type | tuple[type, ...], str]] = {
    bool: (bool, "true or false"),
    int: (Integral, "a whole number"),
    float: (Real, "a number"),
    str: (str, "text"),
    tuple: (tuple, "a list of numbers"),
}


@dataclass(frozen=True)
class Declaration:
    """What a setting means and may be. Its type is that of its default."""

    default: Any
    description: str
    choices: tuple[str, ...] = ()
    limits: tuple[float, float] | None = None
    node_only: bool = False  # about topics and frames: it changes no pose
    read_at_configure: bool = False  # a configured node refuses to change it

    @property
    def allowed(self) -> str:
        """The values that it takes, in words."""
        if self.choices:
            return "one of " + ", ".join(self.choices)
        kind = _KINDS[type(self.default)][1]
        return f"{kind} from {self.limits[0]:g} to {self.limits[1]:g}" if self.limits else kind

    def checked(self, name: str, given: Any) -> Any:
        """`given` as the declared type, or a ValueError that names the setting."""
        kind = type(self.default)
        value: Any = fspath(given) if isinstance(given, PathLike) else given
        if kind is tuple and not isinstance(value, str | Mapping) and hasattr(value, "__len__"):
            value = tuple(value)
        value = {choice.lower(): choice for choice in self.choices}.get(str(value).lower(), value)
        is_of_kind = isinstance(value, _KINDS[kind][0])
        valid = (
            is_of_kind
            and isinstance(value, bool) == (kind is bool)  # to Python, True is a number too
            and (kind is not tuple or all(map(_is_finite_number, value)))
            and (not self.choices or value in self.choices)
            and (not self.limits or self.limits[0] <= value <= self.limits[1])
        )
        if not valid:
            raise ValueError(f"{name} must be {self.allowed}, not {given!r}")
        return tuple(map(float, value)) if kind is tuple else kind(value)


def _is_finite_number(value: Any) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool) and math.isfinite(value)


def _setting(default: Any, description: str, **rules: Any) -> Any:
    declaration = Declaration(default, description, **rules)
    return field(default=default, metadata={"declaration": declaration})


@dataclass(frozen=True)
class Settings:
    """The tracker's and the node's settings. A bad value raises ValueError with its name."""

    method: str = _setting(
        "fusion",
        "Which route gives the pose. The others are there to be scored against fusion.",
        choices=("fusion", "regression", "pnp", "icp"),
    )
    up: str = _setting(
        "top",
        "The edge of the image that is up. With fixed_frame, up comes from TF instead.",
        choices=("top", "bottom", "left", "right"),
    )
    max_heads: int = _setting(4, "The most heads to track at once.", limits=(1, 16))
    depth_scale: float = _setting(
        0.001,
        "Metres per unit of 16-bit depth. Floating-point depth is always in metres.",
        limits=(1e-6, 0.1),
    )
    watch_box: tuple[float, ...] = _setting(
        (),
        "Only heads in this box are tracked: xmin, ymin, zmin, xmax, ymax, zmax in metres, in "
        "fixed_frame if that is set, else in the image's frame. Empty watches everywhere.",
    )
    model_folder: str = _setting(
        "", "A folder of fine-tuned models. Empty takes the shipped ones.", read_at_configure=True
    )
    fixed_frame: str = _setting(
        "",
        "A TF frame whose z is up, to track and publish in when the camera moves or is tilted. "
        "Empty uses the image's frame.",
    )
    transform_timeout: float = _setting(
        0.2,
        "Seconds that an image may wait for its transform to fixed_frame.",
        limits=(0.0, 2.0),
        node_only=True,
    )
    image_transport: str = _setting(
        "raw",
        "With compressedDepth the node subscribes to that sub-topic of depth/image.",
        choices=("raw", "compressedDepth"),
        node_only=True,
    )
    reliability: str = _setting(
        "auto",
        "Reliability of the subscriptions. With auto they match the publisher's.",
        choices=("auto", "reliable", "best_effort"),
        node_only=True,
    )
    max_age: float = _setting(
        0.0,
        "Images stamped more than this many seconds ago are refused. 0 takes any, since a "
        "camera's clock need not be the node's.",
        limits=(0.0, 60.0),
        node_only=True,
    )
    frame_prefix: str = _setting(
        "",
        "Keeps the TF frames and ids of two nodes apart: left gives left/head. "
        "Empty takes the node's namespace.",
        node_only=True,
    )
    ros4hri: bool = _setting(
        False,
        "Also publish REP-155's face and gaze frames and /humans/faces/tracked. Needs hri_msgs.",
        node_only=True,
        read_at_configure=True,
    )
    pose_file: str = _setting(
        "",
        "Also save the poses to this CSV file, which is written or replaced when the node is "
        "cleaned up or ends. Empty saves nothing.",
        node_only=True,
        read_at_configure=True,
    )
    autostart: bool = _setting(
        True, "Configure and activate at start, with no lifecycle manager.", node_only=True
    )

    def __post_init__(self) -> None:
        for name, declaration in DECLARATIONS.items():
            object.__setattr__(self, name, declaration.checked(name, getattr(self, name)))
        box = self.watch_box
        if box and not (len(box) == 6 and all(box[axis] < box[axis + 3] for axis in range(3))):
            raise ValueError(
                "watch_box must be empty or xmin, ymin, zmin, xmax, ymax, zmax, "
                f"each minimum below its maximum, not {list(box)}"
            )

    def changed(self, values: Mapping[str, Any]) -> "Settings":
        """A copy with these values, whose names come from a user and may be misspelt."""
        for name in values:
            if name not in DECLARATIONS:
                similar = difflib.get_close_matches(str(name), DECLARATIONS, n=1)
                hint = f"; did you mean {similar[0]}?" if similar else ""
                raise ValueError(f"there is no setting {name!r}{hint}")
        return replace(self, **values)


DECLARATIONS: dict[str, Declaration] = {
    setting.name: setting.metadata["declaration"] for setting in fields(Settings)
}
