"""What the networks see in training is what they see in the tracker."""

from itertools import islice

import numpy as np
import pytest

torch = pytest.importorskip("torch", reason="needs the train extra")

from headpose_ros.geometry.virtual_camera import DepthImage  # noqa: E402
from headpose_ros.simulation.anatomy import load_anatomy  # noqa: E402
from headpose_ros.tracking.depth import crop, detector  # noqa: E402
from headpose_ros.training import inputs, samples  # noqa: E402


def batch_of(array):
    return torch.tensor(np.array(array), dtype=torch.float32)[None]


@pytest.mark.parametrize("seed", range(6))
def test_the_crop_and_its_channels(seed):
    rng = np.random.default_rng(seed)
    depth_mm, range_m, *_ = next(samples.patches(load_anatomy(), rng))
    aim, up = rng.normal((0, 0, range_m), 0.03), rng.normal((0, -1, 0), 0.2)
    lens = samples.patch_camera(range_m).lens
    theirs = crop.crop_head(DepthImage.wrap(depth_mm, 0.001, lens), aim, up)

    view, aim_m = inputs.look_at(batch_of(aim), batch_of(up)), batch_of(theirs.range_m)
    patch, patch_m = torch.from_numpy(depth_mm.view(np.int16))[None], batch_of(range_m)
    assert theirs.depth.any()
    for depth in (
        inputs.crop_head(patch, batch_of(0.001), patch_m, view, aim_m),
        inputs.crop_at_once(patch * 0.001, patch_m, view, aim_m),  # as on a GPU
    ):
        assert np.mean(np.abs(depth[0].numpy() - theirs.depth) > 1e-5) < 0.001  # on a pixel's edge
    for normalise in (inputs.normalise, inputs.normalise_at_once):
        channels = normalise(batch_of(theirs.depth), aim_m)
        expected = crop.normalise(theirs.depth, theirs.range_m)
        np.testing.assert_allclose(channels, expected, atol=1e-3)


def test_the_detectors_channels():
    for depth_mm, *_ in islice(samples.frames(load_anatomy(), np.random.default_rng(0)), 6):
        depth = depth_mm * np.float32(0.001)
        channels = inputs.describe(batch_of(depth))
        np.testing.assert_allclose(channels, detector.describe(depth), atol=1e-4)
