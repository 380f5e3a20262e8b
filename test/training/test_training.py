import numpy as np
import pytest

torch = pytest.importorskip("torch", reason="needs the train extra")

from stage import CAMERA  # noqa: E402

from headpose_ros import HeadTracker, Settings  # noqa: E402
from headpose_ros.cli.main import main  # noqa: E402
from headpose_ros.simulation.anatomy import load_anatomy  # noqa: E402
from headpose_ros.training import export, fit  # noqa: E402
from headpose_ros.training.detector_network import complete_iou  # noqa: E402
from headpose_ros.training.draws import drawing  # noqa: E402
from headpose_ros.training.pose_examples import pose_examples  # noqa: E402
from headpose_ros.training.pose_network import PoseNetwork, pose_loss  # noqa: E402
from headpose_ros.training.samples import PATCH, patches  # noqa: E402


@pytest.fixture(scope="module")
def draw():
    source = patches(load_anatomy(), np.random.default_rng(0))
    return drawing(np.array([next(source) for _ in range(8)], PATCH), pose_examples)


def fresh(attention="none"):
    torch.manual_seed(0)
    return PoseNetwork(attention)


def test_a_few_steps_write_a_folder_that_the_tracker_opens(tmp_path):
    words = ["train", "-o", str(tmp_path), "--effort", "1e-7", "--keep-anatomy", "--jobs", "1"]
    assert main(words) == 0
    tracker = HeadTracker(CAMERA, Settings(model_folder=str(tmp_path)))
    assert tracker.update(np.zeros((480, 640), np.uint16), 0) == []


def test_training_learns_and_an_interrupted_run_ends_as_an_unbroken_one(
    draw, tmp_path, monkeypatch
):
    monkeypatch.setattr(fit, "CHECKPOINT_STEPS", 10)
    unbroken, resumed, calls = fresh(), fresh(), iter(range(999))
    before = fit.validate(unbroken, pose_loss, draw, 64)
    fit.fit(unbroken, pose_loss, draw, 40, 8, 0)
    assert fit.validate(unbroken, pose_loss, draw, 64)["mean_deg"] < before["mean_deg"] / 2

    def failing(*arguments):
        if next(calls) == 25:
            raise KeyboardInterrupt
        return pose_loss(*arguments)

    with pytest.raises(KeyboardInterrupt):
        fit.fit(fresh(), failing, draw, 40, 8, 0, tmp_path / "checkpoint.pt")
    fit.fit(resumed, failing, draw, 40, 8, 0, tmp_path / "checkpoint.pt")
    assert next(calls) == 26 + 20
    torch.testing.assert_close(resumed.state_dict(), unbroken.state_dict())


@pytest.mark.parametrize("attention", ["none", "se", "eca"])
def test_an_exported_network_comes_back_the_same(attention, draw, tmp_path):
    network, channels = fresh(attention), torch.rand(2, *PoseNetwork.input_shape)
    fit.fit(network, pose_loss, draw, 2, 4, 0)
    export.export(network, tmp_path / "pose.onnx")
    loaded = export.load_pose_network(tmp_path / "pose.onnx")
    torch.testing.assert_close(loaded(channels), network(channels), atol=1e-4, rtol=1e-4)


def test_complete_iou():
    box = torch.tensor([[0.0, 0, 2, 2]] * 3)
    others = torch.tensor([[0.0, 0, 2, 2], [1, 0, 2, 2], [4, 0, 2, 2]])
    assert complete_iou(box, others).tolist() == pytest.approx([1, 1 / 3 - 1 / 13, -16 / 40])
