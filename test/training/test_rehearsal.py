import copy
from itertools import islice

import numpy as np
import pytest

torch = pytest.importorskip("torch", reason="needs the train extra")

from headpose_ros.simulation.anatomy import load_anatomy  # noqa: E402
from headpose_ros.tracking import model_folder  # noqa: E402
from headpose_ros.tracking.depth.regression import SPREAD_UNITS  # noqa: E402
from headpose_ros.tracking.tuning import MEAN_ERROR_TO_SIGMA  # noqa: E402
from headpose_ros.training.draws import drawing  # noqa: E402
from headpose_ros.training.export import load_pose_network  # noqa: E402
from headpose_ros.training.fit import fit, validate  # noqa: E402
from headpose_ros.training.pose_examples import pose_examples  # noqa: E402
from headpose_ros.training.pose_network import pose_loss, rotation_of  # noqa: E402
from headpose_ros.training.rehearsal import rehearsal_loss, rehearsing  # noqa: E402
from headpose_ros.training.samples import PATCH, patches, smooth_patches  # noqa: E402


def rendered(source, count, **options):
    records = source(load_anatomy(), np.random.default_rng(0), **options)
    return drawing(np.array(list(islice(records, count)), PATCH), pose_examples)


@pytest.fixture
def network():
    return load_pose_network(model_folder.SHIPPED / model_folder.POSE_NETWORK)


def test_rehearsal_keeps_the_old_answers_while_new_ones_are_learned(network):
    new, old = rendered(smooth_patches, 8, faceless=True), rendered(patches, 8)
    draw, forgetful = rehearsing(network, new, old), copy.deepcopy(network)
    before = validate(network, rehearsal_loss, draw, 64)
    fit(network, rehearsal_loss, draw, 40, 12, 0, rate=0.002)
    fit(forgetful, pose_loss, new, 40, 8, 0, rate=0.002)
    after, unrehearsed = (validate(n, rehearsal_loss, draw, 64) for n in (network, forgetful))
    assert before["strayed"] < 0.1
    assert after["mean_deg"] < 0.8 * before["mean_deg"]
    assert after["strayed"] < unrehearsed["strayed"] / 2


def test_the_shipped_blob_network_is_the_better_judge_of_its_errors_on_blobs(network):
    blob_network = load_pose_network(model_folder.SHIPPED / model_folder.BLOB_NETWORK)
    torch.manual_seed(0)
    batch = rendered(smooth_patches, 160, faceless=True)(320, 1.0)
    heads = batch["present"] > 0

    @torch.no_grad()
    def share_beyond_two_sigma(network):
        summary = network(batch["channels"])[0][heads]
        cosine = ((rotation_of(summary) * batch["rotation"][heads]).sum((1, 2)) - 1) / 2
        sigma_rad = MEAN_ERROR_TO_SIGMA * SPREAD_UNITS[-1] * summary[:, -3:].exp().norm(dim=1)
        return (cosine.clamp(-1, 1).acos() > 2 * sigma_rad).float().mean()

    assert share_beyond_two_sigma(blob_network) < 0.7 * share_beyond_two_sigma(network)
