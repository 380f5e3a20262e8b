"""The far end of test_two_hosts.py: sends compressedDepth, and checks the poses that return."""

import sys
from pathlib import Path
from types import SimpleNamespace

from depth_encoders import compressed_depth, png, rvl
from ros_rig import Remote, Rig, assert_near, compressed_of

# isort: split
from sensor_msgs.msg import CompressedImage

from headpose_ros.node.playback.client import client_node
from headpose_ros.simulation.clips import demo_clip

scene = next(demo_clip(sensor="kinect", motion="still"))
with client_node("camera") as ros, Rig(ros, Path(sys.argv[1])) as rig:
    node = Remote(rig, "", process=SimpleNamespace(poll=lambda: None))
    camera = node.camera(scene, kind=CompressedImage, topic="depth/image/compressedDepth")
    for codec in (png, rvl):
        camera.image = compressed_of(*compressed_depth(scene.depth, codec))
        for _ in range(10):
            assert_near(camera.pose(), scene.truth[0])
