"""The second pose network answers only where the first is unsure, and a folder may lack it."""

import shutil

import numpy as np
import pytest

from headpose_ros.geometry.virtual_camera import IMAGE_UP, DepthImage
from headpose_ros.simulation.clips import demo_clip
from headpose_ros.simulation.smooth_stereo import SmoothStereo
from headpose_ros.tracking.depth import regression
from headpose_ros.tracking.depth.crop import crop_head
from headpose_ros.tracking.depth.regression import PoseRegressor
from headpose_ros.tracking.model_folder import BLOB_NETWORK, POSE_NETWORK, SHIPPED
from headpose_ros.tracking.shape.head_model import centre_of


@pytest.fixture
def alone(tmp_path):
    shutil.copy(SHIPPED / POSE_NETWORK, tmp_path)
    return tmp_path / POSE_NETWORK


def crop_by(sensor, distance_m):
    frame = next(iter(demo_clip(sensor, distance_m, seconds=0.03)))
    image = DepthImage.wrap(frame.depth, 0.001, frame.camera.lens)
    return crop_head(image, centre_of(*frame.truth[0]), IMAGE_UP)


@pytest.mark.parametrize(
    ("sensor", "distance_m", "is_changed"),
    [("kinect", 0.7, False), (SmoothStereo(flattening_px=8), 2.4, True)],
)
def test_it_changes_only_the_reading_of_a_blob(alone, sensor, distance_m, is_changed):
    crop = crop_by(sensor, distance_m)
    one, both = (PoseRegressor(path).read(crop) for path in (alone, SHIPPED / POSE_NETWORK))
    assert np.array_equal(one.summary, both.summary) != is_changed
    assert np.array_equal(one.votes, both.votes) != is_changed


def test_networks_that_read_a_head_as_facing_opposite_ways_are_unsure_together():
    towards, away = np.zeros((2, regression.SUMMARY_SIZE), np.float32)
    towards[regression.FORWARD : regression.SPREAD] = 0, 0, -1, 0, -1, 0
    away[regression.FORWARD : regression.SPREAD] = 0, 0, 1, 0, -1, 0
    agreed, opposed = (
        regression.regressed_pose(regression.mixture(towards, other, 0.75), 2.0)
        for other in (towards, away)
    )
    assert opposed.rotation[:, 0] == pytest.approx((0, 0, 1))
    assert np.degrees(agreed.covariance[4, 4] ** 0.5) < 10
    assert np.degrees(opposed.covariance[4, 4] ** 0.5) > 25


def test_a_damaged_one_is_refused_by_name(alone):
    alone.with_name(BLOB_NETWORK).write_bytes(b"cut short")
    with pytest.raises(ValueError, match=BLOB_NETWORK):
        PoseRegressor(alone)
