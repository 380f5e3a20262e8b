"""Every setting, declared once for Python, the node, the parameter file and the docs."""

import difflib
import math
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields, replace
from typing import Any

from headpose_ros.tracking.declaration import Declaration, setting


@dataclass(frozen=True)
class Settings:
    """The tracker's and the node's settings. A bad value raises ValueError with its name."""

    method: str = setting(
        "fusion",
        "Which route gives the pose. The others are there to be scored against fusion.",
        choices=("fusion", "regression", "pnp", "icp"),
    )
    up: str = setting(
        "top",
        "The edge of the image that is up. With fixed_frame, up comes from TF instead.",
        choices=("top", "bottom", "left", "right"),
    )
    max_heads: int = setting(4, "The most heads to track at once.", limits=(1, 16))
    depth_scale: float = setting(
        0.001,
        "Metres per unit of 16-bit depth. Floating-point depth is always in metres.",
        limits=(1e-6, 0.1),
    )
    watch_box: tuple[float, ...] = setting(
        (),
        "Only heads in this box are tracked: xmin, ymin, zmin, xmax, ymax, zmax in metres, in "
        "fixed_frame if that is set, else in the image's frame. Empty watches everywhere.",
    )
    seat_radius: float = setting(
        0.0,
        "Report one head only: the one that is found within this many metres of the seat. "
        "0 reports every head.",
        limits=(0.0, 1.0),
    )
    seat_distance: float = setting(
        0.7,
        "Metres from the camera, along its axis, to the face in the seat. With centre set, the "
        "seat is there instead.",
        limits=(0.2, 3.0),
    )
    centre: tuple[float, ...] = setting(
        (),
        "Straight ahead, as ~/recenter gives it: x, y, z, qx, qy, qz, qw, in fixed_frame if that "
        "is set, else in the image's frame. Empty counts angles from facing the camera.",
    )
    fallback: bool = setting(
        False,
        "Follow a face that has no depth in fallback/image, a colour or infrared image aligned to "
        "the depth.",
        read_at_configure=True,
    )
    fallback_model: str = setting(
        "",
        "YuNet's ONNX file, for fallback. Empty fetches it from the Hugging Face hub, once.",
        read_at_configure=True,
    )
    model_folder: str = setting(
        "", "A folder of fine-tuned models. Empty takes the shipped ones.", read_at_configure=True
    )
    fixed_frame: str = setting(
        "",
        "A TF frame whose z is up, to track and publish in when the camera moves or is tilted. "
        "Empty uses the image's frame.",
    )
    transform_timeout: float = setting(
        0.2,
        "Seconds that an image may wait for its transform to fixed_frame.",
        limits=(0.0, 2.0),
        node_only=True,
    )
    image_transport: str = setting(
        "raw",
        "With compressedDepth the node subscribes to that sub-topic of depth/image.",
        choices=("raw", "compressedDepth"),
        node_only=True,
    )
    reliability: str = setting(
        "auto",
        "Reliability of the subscriptions. With auto they match the publisher's.",
        choices=("auto", "reliable", "best_effort"),
        node_only=True,
    )
    max_age: float = setting(
        0.0,
        "Images stamped more than this many seconds ago are refused. 0 takes any, since a "
        "camera's clock need not be the node's.",
        limits=(0.0, 60.0),
        node_only=True,
    )
    frame_prefix: str = setting(
        "",
        "Keeps the TF frames and ids of two nodes apart: left gives left/head. "
        "Empty takes the node's namespace.",
        node_only=True,
    )
    ros4hri: bool = setting(
        False,
        "Also publish REP-155's face and gaze frames and /humans/faces/tracked. Needs hri_msgs.",
        node_only=True,
        read_at_configure=True,
    )
    torso: bool = setting(
        False,
        "Also publish the primary head's torso, as a TF frame and a box among the markers.",
        node_only=True,
    )
    opentrack_address: str = setting(
        "",
        "Also send each centred pose to opentrack at this host:port, such as 127.0.0.1:4242. "
        "Empty sends nothing.",
        node_only=True,
        read_at_configure=True,
        parameter="opentrack.address",
    )
    pose_file: str = setting(
        "",
        "Also save the poses to this CSV file, which is written or replaced when the node is "
        "cleaned up or ends. Empty saves nothing.",
        node_only=True,
        read_at_configure=True,
    )
    autostart: bool = setting(
        True, "Configure and activate at start, with no lifecycle manager.", node_only=True
    )

    def __post_init__(self) -> None:
        for name, declaration in DECLARATIONS.items():
            object.__setattr__(self, _FIELDS[name], declaration.checked(name, self.value(name)))
        for name, (is_valid, form) in _FORMS.items():
            if (value := self.value(name)) and not is_valid(value):
                shown = list(value) if isinstance(value, tuple) else value
                raise ValueError(f"{name} must be empty or {form}, not {shown!r}")

    def value(self, name: str) -> Any:
        """Of the parameter with this name."""
        return getattr(self, _FIELDS[name])

    def changed(self, values: Mapping[str, Any]) -> "Settings":
        """A copy with these parameters, whose names come from a user and may be misspelt."""
        for name in values:
            if name not in DECLARATIONS:
                similar = difflib.get_close_matches(str(name), DECLARATIONS, n=1)
                hint = f"; did you mean {similar[0]}?" if similar else ""
                raise ValueError(f"there is no setting {name!r}{hint}")
        return replace(self, **{_FIELDS[name]: value for name, value in values.items()})


def _is_box(box: tuple[float, ...]) -> bool:
    return len(box) == 6 and all(box[axis] < box[axis + 3] for axis in range(3))


def _is_pose(numbers: tuple[float, ...]) -> bool:
    return len(numbers) == 7 and abs(math.hypot(*numbers[3:]) - 1) < 0.02


def _is_address(text: str) -> bool:
    parts = re.fullmatch(r"(?:[\w.-]+|\[[\w:.%]+\]):([0-9]{1,5})", text)
    return parts is not None and 0 < int(parts[1]) < 65536


_FORMS: dict[str, tuple[Callable[[Any], bool], str]] = {
    "watch_box": (_is_box, "xmin, ymin, zmin, xmax, ymax, zmax, each minimum below its maximum"),
    "centre": (_is_pose, "x, y, z and a unit quaternion, as ~/recenter gives them"),
    "opentrack.address": (_is_address, "host:port, such as 127.0.0.1:4242"),
}
DECLARATIONS: dict[str, Declaration] = {
    each.metadata["declaration"].parameter or each.name: each.metadata["declaration"]
    for each in fields(Settings)
}
_FIELDS = {name: name.replace(".", "_") for name in DECLARATIONS}
