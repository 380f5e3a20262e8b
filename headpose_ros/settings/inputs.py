"""How images, their calibration and their transforms are received."""

from dataclasses import dataclass

from headpose_ros.settings.declaration import Declared, setting


@dataclass(frozen=True)
class InputSettings(Declared):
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
