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


def test_a_stamp_that_jitters_back_keeps_the_id_and_one_that_loops_does_not(scene):
    tracker = HeadTracker(scene.camera)
    ids = [tracker.update(scene.depth, stamp)[0].id for stamp in (0.1, 0.099, 0.133, 0.0)]
    assert ids == [1, 1, 1, 2]
