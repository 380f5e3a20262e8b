"""How images, their calibration and their transforms are received."""

from dataclasses import dataclass

from headpose_ros.settings.declaration import PATH, Declared, setting


@dataclass(frozen=True)
class InputSettings(Declared):
    intrinsics: str = setting(
        "",
        "The depth's calibration, as fx,fy,cx,cy in pixels or as a file. It overrules "
        "camera_info, which is then not needed.",
        form=PATH,
        read_at_configure=True,
    )
    rectified: str = setting(
        "auto",
        "Whether the depth is already free of lens distortion, so that camera_info's P describes "
        "it and not K. With auto, it is taken to be so if its topic's name has the word rect.",
        choices=("auto", "true", "false"),
    )
    frame_axes: str = setting(
        "auto",
        "The axes of the depth's frame_id: optical (z forward), or x_forward as in Gazebo and "
        "Webots. With auto they are optical, and a frame that TF shows not to be is refused. "
        "With by_name they are x_forward unless the frame's name has the word optical.",
        choices=("auto", "optical", "x_forward", "by_name"),
    )
    transform_timeout: float = setting(
        0.2,
        "Seconds that an image may wait for its transform to fixed_frame.",
        limits=(0.0, 2.0),
    )
    image_transport: str = setting(
        "raw",
        "How the depth is compressed. With any but raw, the node subscribes to the sub-topic of "
        "depth/image that has this name.",
        choices=("raw", "compressedDepth", "zstd"),
    )
    reliability: str = setting(
        "auto",
        "The QoS reliability of the subscriptions. With auto it matches the publisher's.",
        choices=("auto", "reliable", "best_effort"),
    )
    max_age: float = setting(
        0.0,
        "Images stamped more than this many seconds ago are refused. 0 takes any, since a "
        "camera's clock need not be the node's.",
        limits=(0.0, 60.0),
    )

    @property
    def is_rectified(self) -> bool | None:
        """None leaves it to the topic's name."""
        return None if self.rectified == "auto" else self.rectified == "true"

    def is_x_forward(self, frame_id: str) -> bool:
        """Whether the frame of this name is to be taken for a link, and not for an optical one."""
        by_name = self.frame_axes == "by_name" and "optical" not in frame_id.lower()
        return by_name or self.frame_axes == "x_forward"
