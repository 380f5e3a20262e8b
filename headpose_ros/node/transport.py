"""Process settings that let whole depth images through DDS quickly. Launch files import this."""

import ctypes
import os
from collections.abc import Mapping
from pathlib import Path

PROFILE = Path(__file__).with_name("fastdds.xml")
PROFILE_VARIABLES = ("FASTRTPS_DEFAULT_PROFILES_FILE", "FASTDDS_DEFAULT_PROFILES_FILE")
_PROFILES_IN_WORKING_FOLDER = ("DEFAULT_FASTRTPS_PROFILES.xml", "DEFAULT_FASTDDS_PROFILES.xml")

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3  # from glibc's malloc.h


def profile_environment(environment: Mapping[str, str]) -> dict[str, str]:
    """The variables that select our Fast DDS profile; none if the user has set up their own."""
    chosen = any(map(environment.get, (*PROFILE_VARIABLES, "FASTDDS_BUILTIN_TRANSPORTS")))
    if chosen or any(Path(name).exists() for name in _PROFILES_IN_WORKING_FOLDER):
        return {}
    before_kilted = environment.get("ROS_DISTRO") in ("humble", "iron", "jazzy")
    return {PROFILE_VARIABLES[0 if before_kilted else 1]: str(PROFILE)}


def prepare_process() -> None:
    """Call before `rclpy.init`, in any process that sends or receives images."""
    os.environ.update(profile_environment(os.environ))
    # Otherwise each copy of an image is mapped, faulted in page by page, and unmapped again.
    libc = ctypes.CDLL(None)
    libc.mallopt(_M_MMAP_THRESHOLD, 32 << 20)
    libc.mallopt(_M_TRIM_THRESHOLD, 32 << 20)
