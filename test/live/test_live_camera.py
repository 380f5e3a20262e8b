"""Cameras that the real SDK lists and streams from, but that are made in software."""

from dataclasses import replace
from itertools import count
from types import SimpleNamespace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation
from stage import CAMERA

from headpose_ros import ColorImage, HeadTracker, Settings
from headpose_ros.attention.events import Event
from headpose_ros.geometry.pose import Pose


@pytest.fixture
def modules(sdk):
    from headpose_ros.live import profiles, session, sources, streams

    return SimpleNamespace(**vars(profiles) | vars(streams) | vars(sources) | vars(session))


def modes(names):
    numbers = [map(int, name.split("x")) for name in names.split()]
    return [(CAMERA.resized(width, height), rate) for width, height, rate in numbers]


@pytest.mark.parametrize(
    ("usb", "offered", "depth", "color"),
    [
        ("3.2", "848x480x30 1280x720x30 848x480x90 848x100x300", "848x480x90", "848x480x30"),
        ("3.2", "1280x720x30 848x480x90 1280x720x15", "1280x720x30", "848x480x30"),
        ("2.1", "640x480x15 848x480x10 640x480x30 480x270x60", "640x480x30", "424x240x30"),
        ("2.1", "640x480x6 640x480x15", "640x480x15", "424x240x30"),
    ],
)
def test_the_profile_is_one_that_is_offered(modules, software_camera, usb, offered, depth, color):
    colors = modes("1280x720x30 848x480x60 848x480x30 848x480x15 424x240x30")
    camera = software_camera(modes(offered), colors, usb_type_descriptor=usb)
    chosen = modules.choose_depth(camera.device)
    assert (chosen.name, modules.choose_color(camera.device, chosen).name) == (depth, color)
    assert modules.choose_depth(camera.device, offered.split()[1]).name == offered.split()[1]
    with pytest.raises(ValueError, match=f"not offered as 1x1x1 on USB {usb}, but as .*{depth}"):
        modules.choose_depth(camera.device, "1x1x1")


def test_a_frame_has_the_cameras_own_lenses_unit_and_colour(modules, software_camera, scene):
    small = CAMERA.resized(320, 240)
    placed = Pose(np.array([0.015, 0, 0]), Rotation.from_rotvec([0.01, 0.02, 0.03]).as_matrix())
    camera = software_camera([(CAMERA, 30)], [(small, 30)], 0.0001, placed)
    pixels = np.random.default_rng(0).integers(0, 255, (240, 320, 3), np.uint8)
    streams = modules.Streams(camera.device, Settings())
    camera.send(replace(scene, stamp_ns=10**9, image=ColorImage(pixels)))
    camera.send(replace(scene, stamp_ns=10**9 + 10**7))  # depth does not wait for colour
    frame = streams.newest_frame(5)
    assert frame.stamp_ns == 10**9 + 10**7 and streams.newest_frame(0.01) is None
    assert frame.camera == CAMERA and frame.image.camera == small
    assert streams.unit_m == 0.0001 and frame.depth[240, 320] == 10 * scene.depth[240, 320]
    assert np.array_equal(frame.image.pixels, pixels)
    assert frame.image.pose.position == pytest.approx(placed.position)
    assert frame.image.pose.rotation == pytest.approx(placed.rotation, abs=1e-6)
    camera.send(replace(scene, stamp_ns=2 * 10**9))
    assert "stale image" in streams.newest_frame(5).image_fault
    streams.close()
    assert not camera.is_streaming


def test_a_camera_is_waited_for_and_the_centre_outlasts_its_absence(
    modules, software_camera, scene, running, until
):
    plugged_in, settings = [], Settings(seat_radius=0.2)
    camera = software_camera([(CAMERA, 30)], serial_number="software-1")
    session = modules.Session(settings, HeadTracker(CAMERA, settings))

    def says(words, stamps=None):
        def send():
            camera.send(replace(scene, stamp_ns=next(stamps)))

        until(lambda: words in session.state.words, send if stamps else lambda: None)

    with running(session, modules.camera(plugged_in.copy, settings)):
        says("no RealSense is plugged in")
        plugged_in.append(camera.device)
        stamps = count(100 * 10**9, 10**9 // 30)
        says("hold still", stamps)
        says("tracking 1 head", stamps)
        other = software_camera([(CAMERA, 30)], serial_number="software-0")
        plugged_in[:] = [other.device]
        says("software-1 is not plugged in, only software-0")
        plugged_in.append(camera.device)
        assert session.state.angles is None
        says("tracking 1 head", count(10**9, 10**9 // 30))  # its clock has started again
        assert np.degrees(session.state.angles) == pytest.approx((0, 0, 0), abs=2)
    assert sum("centred" in news for news in session.news if isinstance(news, str)) == 1
    assert "no_input" in [news.event for news in session.news if isinstance(news, Event)]
    assert not camera.is_streaming


def test_a_camera_that_is_in_use_is_waited_for_and_its_colour_done_without(
    modules, software_camera, caplog
):
    camera = software_camera([(CAMERA, 30)], [(CAMERA, 30)])
    source = modules.camera(lambda: [camera.device], Settings())
    depth, color = camera.device.query_sensors()
    for sensor in (depth, color):
        sensor.open(sensor.get_stream_profiles()[0])
    assert "Is another program using it?" in next(source).reason
    depth.close()
    opened = next(item for item in source if isinstance(item, modules.Opened))
    assert "no colour" in opened.words and "going on without colour" in caplog.text
    source.close()
