import shutil

import pytest

from headpose_ros.tracking.model_folder import SHIPPED, write_manifest
from headpose_ros.training import workspace
from headpose_ros.training.workspace import open_workspace


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


@pytest.fixture
def models(tmp_path):
    return shutil.copytree(SHIPPED, tmp_path / "models")


@pytest.mark.parametrize("is_tuned", [True, False])
def test_models_that_were_not_trained_there_are_refused(models, is_tuned):
    if is_tuned:
        write_manifest(models, fine_tuned={"steps": 600})
        (models / "work").mkdir()
    before = contents(models)
    with pytest.raises(ValueError, match="will not be overwritten"):
        open_workspace(models, 0)
    assert contents(models) == before


def test_training_again_sets_the_finished_models_aside(models):
    (models / "work").mkdir()
    open_workspace(models, 0)
    assert (contents(models), contents(models.with_name("models.1"))) == ({}, contents(SHIPPED))


@pytest.mark.parametrize("changed", ["simulation/stereo.py", "training/pose_network.py"])
def test_checkpoints_are_gone_on_from_only_while_the_code_is_the_same(
    tmp_path, monkeypatch, changed
):
    code = shutil.copytree(
        workspace.PACKAGE, tmp_path / "code", ignore=shutil.ignore_patterns("models", "*.pyc")
    )
    monkeypatch.setattr(workspace, "PACKAGE", code)
    (open_workspace(tmp_path / "out", 0) / "checkpoint.pt").touch()
    (tmp_path / "out" / "head.npz").touch()  # as an interrupted run leaves it
    assert any(open_workspace(tmp_path / "out", 0).iterdir())
    with (code / changed).open("a") as file:
        file.write("NOISE = 2\n")
    assert not any(open_workspace(tmp_path / "out", 0).iterdir())
