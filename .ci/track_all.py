"""Tracks recordings in one process, since an emulated one is slow to start.

Usage: track_all.py OUTPUT_FOLDER RECORDING...
"""

import platform
import sys
from pathlib import Path

import numpy as np

from headpose_ros.cli.main import main

output, *recordings = map(Path, sys.argv[1:])
print(f"{platform.machine()}, numpy {np.__version__}")
output.mkdir()
for recording in recordings:
    if status := main(["track", str(recording), "-o", str(output / f"{recording.name}.csv")]):
        sys.exit(status)
