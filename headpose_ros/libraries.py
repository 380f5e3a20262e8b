"""On a robot, our libraries lie in a folder that only our own programs put on their path.

The robot's other packages keep the numpy that they were built for.
"""

import os
import sys
from importlib.util import find_spec


def libraries_folder() -> str:
    """Where the README's pip line puts them. Empty when no ROS is sourced."""
    distro = os.environ.get("ROS_DISTRO")
    # Not Path.expanduser, which raises for a service that has no home.
    usual = os.path.expanduser(f"~/.local/share/headpose/{distro}") if distro else ""  # noqa: PTH111
    return os.environ.get("HEADPOSE_LIBRARIES") or usual


def use_own_libraries() -> None:
    """Call first in a program, and never in a launch file, whose process others share."""
    folder = libraries_folder()
    if folder not in sys.path and os.access(folder, os.R_OK):
        sys.path.insert(0, folder)
        paths = filter(None, (folder, os.environ.get("PYTHONPATH")))
        os.environ["PYTHONPATH"] = os.pathsep.join(paths)  # for the process that compiles
    if folder and find_spec("rosbags") is None:
        print(
            f"headpose: its libraries are not in {folder}; run: pip install --upgrade --target "
            f"{folder} -r src/headpose/requirements-robot.txt",
            file=sys.stderr,
        )
        raise SystemExit(2)
