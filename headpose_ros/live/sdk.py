"""The RealSense SDK. Importing this without it is a ValueError that says what to install."""

from typing import Any

INSTALL = 'in headpose\'s folder, run: pip install ".[realsense]"'

try:
    import pyrealsense2 as rs
except ModuleNotFoundError:
    raise ValueError(f"the RealSense SDK is not installed; {INSTALL}") from None
except ImportError as error:  # its Linux wheel does not bring libusb along
    cure = "; on Ubuntu, run: sudo apt install libusb-1.0-0" if "libusb" in str(error) else ""
    raise ValueError(f"the RealSense SDK does not load: {error}{cure}") from None


def usb_context() -> Any:
    """One that looks for no cameras on the network."""
    return rs.context('{"dds": {"enabled": false}}')


def info_of(device: Any, name: str) -> str:
    """Such as its `serial_number`. Empty where the device does not say."""
    key = getattr(rs.camera_info, name)
    return device.get_info(key) if device.supports(key) else ""
