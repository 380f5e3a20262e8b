import shutil

import pytest

from headpose_ros import HeadTracker, Settings
from headpose_ros.tracking import model_folder


def test_a_folder_with_the_wrong_network_is_refused_and_costs_no_track(scene, tmp_path):
    folder = shutil.copytree(model_folder.SHIPPED, tmp_path / "models")
    shutil.copy(folder / model_folder.DETECTOR, folder / model_folder.POSE_NETWORK)
    tracker = HeadTracker(scene.camera)
    tracker.update(scene.depth, 0)
    with pytest.raises(ValueError, match="cannot run"):
        tracker.reconfigure(scene.camera, Settings(model_folder=folder))
    assert tracker.update(scene.depth, 1 / 30)[0].id == 1
