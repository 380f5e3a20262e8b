"""6-DoF head tracking from depth images. Importing this needs neither ROS nor PyTorch."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from headpose_ros.tracking.camera import Camera
    from headpose_ros.tracking.head import Head
    from headpose_ros.tracking.settings import Settings
    from headpose_ros.tracking.tracker import HeadTracker

__all__ = ["Camera", "Head", "HeadTracker", "Settings"]

_MODULES = {"Camera": "camera", "Head": "head", "HeadTracker": "tracker", "Settings": "settings"}


def __getattr__(name: str) -> type:
    # On first use, so that `headpose --help` does not wait for numba and ONNX Runtime.
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.tracking.{_MODULES[name]}"), name)
