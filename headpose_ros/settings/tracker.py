"""The settings that the tracker reads."""

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING

from headpose_ros.settings.declaration import PATH, Declared, Form, setting

if TYPE_CHECKING:
    import numpy as np


def _is_box(box: tuple[float, ...]) -> bool:
    return len(box) == 6 and all(box[axis] < box[axis + 3] for axis in range(3))


def _is_pose(numbers: tuple[float, ...]) -> bool:
    return len(numbers) == 7 and abs(math.hypot(*numbers[3:]) - 1) < 0.02


@dataclass(frozen=True)
class TrackerSettings(Declared):
    method: str = setting(
        "fusion",
        "How the pose is found in the depth. Leave it at fusion, which combines the other three. "
        "Those are there for comparison.",
        choices=("fusion", "regression", "pnp", "icp"),
    )
    up: str = setting(
        "top",
        "The edge of the image that points up, for a camera that is mounted on its side or upside "
        "down. With fixed_frame, up comes from TF instead.",
        choices=("top", "bottom", "left", "right"),
    )
    max_heads: int = setting(4, "The most heads to track at once.", limits=(1, 16))
    memory: float = setting(
        5.0,
        "Seconds for which a person who is no longer seen is remembered, and keeps their id.",
        limits=(0.0, 3600.0),
    )
    depth_scale: float = setting(0.001, "Metres per unit of 16-bit depth.", limits=(1e-6, 0.1))
    float_depth_scale: float = setting(
        1.0,
        "Metres per unit of floating-point depth: 0.001 where a driver gives millimetres.",
        limits=(1e-6, 10.0),
    )
    mirrored: bool = setting(
        False,
        "Set this if the images show left and right swapped, as libfreenect2's do. Poses are then "
        "given as they are in the world.",
    )
    watch_box: tuple[float, ...] = setting(
        (),
        "Only heads in this box are tracked: xmin, ymin, zmin, xmax, ymax, zmax in metres, in "
        "fixed_frame if that is set, else in the image's frame. Empty watches everywhere.",
        form=Form(_is_box, "xmin, ymin, zmin, xmax, ymax, zmax, each minimum below its maximum"),
    )
    seat_radius: float = setting(
        0.0,
        "If above 0, only one head is reported: the one that is found within this many metres of "
        "the seat. 0 reports every head.",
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
        "The head pose that counts as straight ahead, as ~/recenter gives it: x, y, z, qx, qy, qz, "
        "qw, in fixed_frame if that is set, else in the image's frame. If it is empty, angles "
        "count from facing the camera.",
        form=Form(_is_pose, "x, y, z and a unit quaternion, as ~/recenter gives them"),
    )
    color: bool = setting(
        True,
        "Use the colour or infrared image, whenever there is one, to tell which way a face points.",
        read_at_configure=True,
    )
    fallback: bool = setting(
        False,
        "Also find and follow a face that has no depth, in the colour or infrared image alone.",
        read_at_configure=True,
    )
    fallback_model: str = setting(
        "",
        "The ONNX file of the face detector YuNet, for fallback. Empty takes the one that headpose "
        "setup installed, or else fetches it once from the Hugging Face hub.",
        form=PATH,
        read_at_configure=True,
    )
    model_folder: str = setting(
        "",
        "A folder of fine-tuned models. Empty takes the shipped ones.",
        form=PATH,
        read_at_configure=True,
    )
    fixed_frame: str = setting(
        "",
        "A TF frame whose z is up, to track and publish in when the camera moves or is tilted. "
        "Empty uses the image's frame.",
    )

    @property
    def wants_image(self) -> bool:
        """Whether a colour or infrared image is of any use."""
        return self.color or self.fallback

    def depth_unit_m(self, depth: "np.ndarray") -> float:
        """Metres per unit of this depth image."""
        return self.float_depth_scale if depth.dtype.kind == "f" else self.depth_scale
