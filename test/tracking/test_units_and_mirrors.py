"""Depth that is mirrored, in another unit or through a many-term lens, with no ROS."""

from dataclasses import replace

import numpy as np
import pytest

from headpose_ros import HeadTracker, Settings
from headpose_ros.geometry.projection import project
from headpose_ros.simulation.clips import demo_clip


@pytest.fixture(scope="module")
def turned():
    frame = list(demo_clip(sensor="ideal", seconds=0.5))[-1]
    (head,) = HeadTracker(frame.camera).update(frame.depth, 0)
    assert abs(head.angles.yaw) > 0.1
    return frame, head


def assert_same(head, expected):
    assert head.position == pytest.approx(expected.position, abs=0.001)
    assert head.rotation == pytest.approx(expected.rotation, abs=0.01)


def test_mirrored_depth_gives_the_pose_in_the_world(turned):
    frame, expected = turned
    camera = replace(frame.camera, cx=frame.camera.width - 1 - frame.camera.cx)
    tracker = HeadTracker(camera, Settings(mirrored=True))
    (head,) = tracker.update(frame.depth[:, ::-1], 0)
    assert_same(head, expected)
    ear = (head.position + 0.08 * head.rotation[:, 1])[None]
    column, row = project(frame.camera, ear)[0]
    assert project(tracker.camera, ear)[0] == pytest.approx((camera.width - 1 - column, row))


def test_each_type_of_depth_has_its_own_unit(turned):
    frame, expected = turned
    millimetres = frame.depth.astype(np.float32)
    for depth, settings in (
        (millimetres, Settings(float_depth_scale=0.001)),
        (millimetres / 1000, Settings(depth_scale=0.00025)),
        (frame.depth, Settings(float_depth_scale=0.01)),
    ):
        assert_same(*HeadTracker(frame.camera, settings).update(depth, 0), expected)
