"""Feeds damaged files to our parsers, under a cap on memory and time. Usage: fuzz.py COUNT

Anything but a sane result or a ValueError ends it with a traceback.
"""

import os
import resource
import sys
import warnings
from pathlib import Path
from tempfile import TemporaryDirectory
from types import SimpleNamespace

# Compiled code would otherwise read past an array's end and go on. It gets a cache of its own.
scratch = TemporaryDirectory()
os.environ.update(NUMBA_BOUNDSCHECK="1", NUMBA_CACHE_DIR=scratch.name, OPENBLAS_NUM_THREADS="1")

POSES = b"""\
stamp,frame_id,id,x,y,z,qx,qy,qz,qw,yaw,pitch,roll,confidence
1556880098.313256495,"eye",1,0.1,-0.2,0.8,0.5,0.5,-0.5,0.5,0,0,0,0.9
1556880098.346589828,"eye",1,0.1,-0.2,0.8,0.608158,0.360754,-0.360754,0.608158,0.5,0,0,0.9
"""
CALIBRATION = b"""\
image_width: 640
image_height: 480
camera_matrix: {data: [600, 0, 320, 0, 610, 240, 0, 0, 1]}
distortion_model: plumb_bob
distortion_coefficients: {data: [0.1, -0.2, 0, 0, 0.3]}
"""


def parsers():
    """Each one's name, a good input, and a function that says whether its result is sane."""
    import numpy as np
    from depth_encoders import biwi_runs, compressed_depth, png, rvl, speckled

    from headpose_ros.formats.biwi_runs import decode_runs
    from headpose_ros.formats.calibration_file import read_calibration
    from headpose_ros.formats.depth import decode_compressed
    from headpose_ros.formats.pose_table import read_poses

    def saved(data):
        path = Path(scratch.name, "input")
        path.write_bytes(data)
        return path

    def has_rigid_poses(data):
        table = read_poses(saved(data))
        return np.isfinite(table.positions).all() and np.allclose(np.linalg.det(table.rotations), 1)

    yield "poses", POSES, has_rigid_poses
    yield "calibration", CALIBRATION, lambda data: read_calibration(saved(data)).camera(640, 480)
    yield "biwi", biwi_runs(speckled(0)), lambda data: decode_runs(data).dtype == np.uint16
    for depth in (speckled(0), speckled(1).astype("f4") / 9000 + 0.3):
        for codec in (png, rvl):
            text, good = compressed_depth(depth, codec)

            def keeps_its_type(data, text=text, dtype=depth.dtype):
                return decode_compressed(SimpleNamespace(format=text, data=data)).dtype == dtype

            yield text, good, keeps_its_type


def main(count):
    from depth_encoders import damaged

    cases = list(parsers())
    resource.setrlimit(resource.RLIMIT_DATA, (2**30, 2**30))
    resource.setrlimit(resource.RLIMIT_CPU, (60 + count // 100,) * 2)
    warnings.simplefilter("error", RuntimeWarning)
    for name, good, is_sane in cases:
        assert is_sane(good), name
        refusals = 0
        for copy in damaged(good, seed=0, count=count):
            try:
                assert is_sane(copy), (name, copy)
            except ValueError:
                refusals += 1
        print(f"{name}: refused {refusals} of {count}")
        assert refusals > count / 3


if __name__ == "__main__":
    with scratch:
        main(int(sys.argv[1]))
