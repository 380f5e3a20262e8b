"""However depth is packed, the pose is the same; what is not depth is refused, with the cause."""

import struct
from dataclasses import replace

import cv2
import numpy as np
import pytest
from depth_encoders import compressed_depth, damaged, png, rvl
from ros_rig import assert_near, compressed_of, image_of, info_of

# isort: split
from sensor_msgs.msg import CompressedImage, RegionOfInterest

from headpose_ros import HeadTracker

COMPRESSED = {"kind": CompressedImage, "topic": "depth/image/compressedDepth"}


def metres(depth, no_reading=np.nan):
    return np.where(depth > 0, depth * 0.001, no_reading).astype(np.float32)


def padded(depth):
    return image_of(np.pad(depth, [(0, 0), (0, 7)], constant_values=900), width=depth.shape[1])


def first_pose(frame):
    return HeadTracker(frame.camera).update(frame.depth, 0.0)[0]


@pytest.fixture(scope="module")
def expected(scene):
    return first_pose(scene)


def fresh_pose(node, camera):
    """The pose of a first frame, which owes nothing to the filter."""
    camera.answer()
    assert node.change("deactivate", "activate")
    return camera.pose()


RAW = {
    "16UC1": image_of,
    "mono16": lambda depth: image_of(depth, encoding="mono16"),
    "big-endian": lambda depth: image_of(depth.astype(">u2"), is_bigendian=1),
    "padded rows": padded,
    "65535": lambda depth: image_of(np.where(depth > 0, depth, 65535).astype(np.uint16)),
    "NaN": lambda depth: image_of(metres(depth)),
    "Inf": lambda depth: image_of(metres(depth, np.inf)),
    "big-endian 32FC1": lambda depth: image_of(metres(depth, 0).astype(">f4"), is_bigendian=1),
}


def test_raw_encodings_give_the_trackers_own_pose(node, scene, expected):
    camera = node.camera(scene)
    for name, encode in RAW.items():
        print(name)
        camera.image = encode(scene.depth)
        assert_near(fresh_pose(node, camera), expected, 1e-4, 0.05)


def test_compressed_depth_gives_the_trackers_own_pose(node, scene, expected):
    assert node.set("image_transport", "compressedDepth").successful
    camera = node.camera(scene, **COMPRESSED)
    as_png = compressed_depth(scene.depth, png)
    for message in (
        as_png,
        ("16UC1; compressedDepth", as_png[1]),
        compressed_depth(scene.depth, rvl),
    ):
        camera.image = compressed_of(*message)
        assert_near(fresh_pose(node, camera), expected, 1e-6, 1e-4)
    for codec in (png, rvl):  # inverse depth is quantised
        camera.image = compressed_of(*compressed_depth(metres(scene.depth), codec))
        assert_near(fresh_pose(node, camera), expected, 0.001, 0.5)


def test_depth_scale_is_honoured(node, scene, expected):
    assert node.set("depth_scale", 0.00025).successful
    camera = node.camera(replace(scene, depth=scene.depth * 4))
    assert_near(fresh_pose(node, camera), expected, 1e-4, 0.05)


def test_distortion_binning_and_roi_are_honoured(node, scene, expected):
    lens = replace(scene.camera, distortion=(-0.4, 0.1, 0.02, 0.03, 0.0))
    camera = node.camera(replace(scene, camera=lens))
    assert_near(fresh_pose(node, camera), first_pose(replace(scene, camera=lens)), 1e-6, 1e-4)

    camera.image = image_of(scene.depth[20:, 40:])
    height, width = scene.depth.shape
    roi = RegionOfInterest(x_offset=80, y_offset=40, width=2 * width - 80, height=2 * height - 40)
    k = np.diag([2.0, 2, 1]) @ scene.camera.matrix
    whole = {"width": 2 * width, "height": 2 * height, "k": k.ravel()}
    camera.info = info_of(scene.camera, **whole, roi=roi, binning_x=2, binning_y=2)
    assert_near(fresh_pose(node, camera), expected, 0.003, 2.0)


def test_bad_input_is_refused_with_its_cause(node, scene):
    good, info = image_of(scene.depth), info_of(scene.camera)
    cases = [
        (image_of(scene.depth, encoding="mono8"), info, "8 bits"),
        (image_of(scene.depth, encoding="rgb8"), info, "colour"),
        (image_of(scene.depth[:100], height=480), info, "truncated"),
        (image_of(scene.depth, width=5000), info, "4096"),
        (good, info_of(scene.camera, k=np.zeros(9), width=0, height=0), "not calibrated"),
        (good, info_of(scene.camera, width=1280, height=720), "for 1280x720"),
    ]
    camera = node.camera(scene)
    for camera.image, camera.info, cause in cases:
        camera.stream(lambda cause=cause: node.says(cause) and cause in node.log(), cause)
        camera.assert_unanswered(frames=3)
    assert len(node.log().splitlines()) < len(camera.sent) / 10  # throttled

    camera.image, camera.info = good, info
    assert_near(camera.pose(), scene.truth[0])


def test_jpeg_is_refused_even_on_the_plain_topic(node, scene):
    camera = node.camera(scene, kind=CompressedImage)
    jpeg = cv2.imencode(".jpg", (scene.depth // 16).astype(np.uint8))[1].tobytes()
    camera.image = compressed_of("mono8; jpeg compressed mono8", jpeg)
    camera.until_node_says("bad encoding", "JPEG")


def test_it_tracks_again_after_a_thousand_malformed_messages(rig, node, scene):
    random = np.random.default_rng(0)
    small = scene.depth[::16, ::16]

    def number(bits=32):
        return int(random.choice([0, 1, 30, 40, 80, 4097, 2**bits - 1]) % 2**bits)

    def send_and_wait(camera):
        camera.send()
        rig.pause(0.003)

    camera = node.camera(scene)
    camera.answer()
    for _ in range(600):
        fields = {name: number() for name in ("width", "height", "step") if random.random() < 0.4}
        encoding = str(random.choice(["16UC1", "32FC1", "", "64FC1", "é" * 999]))
        noise = np.frombuffer(random.bytes(small.nbytes), np.uint16).reshape(small.shape)
        camera.image = image_of(noise, **fields, encoding=encoding, is_bigendian=number(8))
        k = random.choice([0, 1e-300, 1e300, np.nan, np.inf, -1, 40], 9)
        if random.random() < 0.5:
            k = np.array([k[0], 0, k[2], 0, k[4], k[5], 0, 0, 1])
        terms = random.choice([0, 1e9, np.nan], random.integers(15)).tolist()
        camera.info = info_of(scene.camera, width=40, height=30, k=k, d=terms, binning_x=number())
        send_and_wait(camera)
    camera.close()

    assert node.set("image_transport", "compressedDepth").successful
    camera = node.camera(scene, **COMPRESSED)
    camera.image = good = compressed_of(*compressed_depth(scene.depth, png))
    camera.answer()
    for codec in (png, rvl):
        format_, data = compressed_depth(small, codec)
        for broken in [
            *damaged(data, seed=1, count=200),
            data[:12] + struct.pack("<2I", 4096, 4096),
        ]:
            camera.image = compressed_of(format_, broken)
            send_and_wait(camera)

    camera.image = good
    assert_near(camera.pose(), scene.truth[0])
