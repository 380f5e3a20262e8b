"""6-DoF head tracking from depth images. Importing this needs neither ROS nor PyTorch."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from headpose_ros.attention.attention import Attention
    from headpose_ros.geometry.camera import Camera
    from headpose_ros.geometry.color_image import ColorImage
    from headpose_ros.merging.merger import HeadMerger
    from headpose_ros.settings import Settings
    from headpose_ros.tracking.head import Head
    from headpose_ros.tracking.tracker import HeadTracker

__all__ = ["Attention", "Camera", "ColorImage", "Head", "HeadMerger", "HeadTracker", "Settings"]

_MODULES = {
    "Attention": "attention.attention",
    "Camera": "geometry.camera",
    "ColorImage": "geometry.color_image",
    "Head": "tracking.head",
    "HeadMerger": "merging.merger",
    "HeadTracker": "tracking.tracker",
    "Settings": "settings",
}


def __getattr__(name: str) -> type:
    # On first use, so that `headpose --help` does not wait for numba and ONNX Runtime.
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
