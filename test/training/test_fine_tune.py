import json
import shutil

import numpy as np
import pytest

pytest.importorskip("torch")

from headpose_ros import Settings
from headpose_ros.cli.main import main
from headpose_ros.evaluation.metrics import geodesic_rad
from headpose_ros.evaluation.rig import Rig
from headpose_ros.evaluation.unseen_sensor import CAMERA, record_people
from headpose_ros.recordings.reader import read_recording
from headpose_ros.simulation.clips import demo_clip
from headpose_ros.tracking import model_folder
from headpose_ros.training.draws import drawing
from headpose_ros.training.export import load_pose_network
from headpose_ros.training.fine_tune import labelled_patches
from headpose_ros.training.fit import validate
from headpose_ros.training.pose_examples import pose_examples
from headpose_ros.training.pose_network import pose_loss
from headpose_ros.training.samples import PATCH


@pytest.fixture(scope="module")
def rig(tmp_path_factory):
    """Three people, labelled with their truth."""
    folder = tmp_path_factory.mktemp("rig")
    record_people(folder, people=3, seconds=0.2)
    for truth in folder.glob("*/turning/truth.csv"):
        shutil.copy(truth, truth.parent.with_suffix(".labels.csv"))
    return folder


def test_fine_tuning_writes_a_folder_that_the_commands_take(rig, tmp_path, capfd):
    tuned = tmp_path / "tuned"
    words = f"train --fine-tune {rig} --hold-out person1 --effort 0.01 --jobs 1 -o {tuned}".split()
    assert main(words) == 0
    report = capfd.readouterr().out
    assert "Tuning on person0, person2; testing on person1." in report
    assert "against their truth" in report
    manifest = json.loads((tuned / model_folder.MANIFEST).read_text())
    assert manifest["format_version"] == model_folder.FORMAT_VERSION
    assert manifest["fine_tuned"]["frames"] == 12

    poses = []
    for folder in ("", str(tuned)):
        assert main(["track", str(rig / "person0" / "turning"), "--model-folder", folder]) == 0
        poses.append(capfd.readouterr().out)
    assert poses[0] != poses[1]
    assert main(words) == 2, "an earlier result is never replaced"


def test_labelled_patches_are_framed_as_the_network_expects():
    """Off the image's centre, where a wrong frame would show."""
    frames = list(demo_clip("ideal", seconds=0.1, camera=CAMERA, people=2))
    patches = labelled_patches(frames, Settings(), np.zeros((5, 3)), np.random.default_rng(0))
    records = np.array(list(patches), PATCH)
    second = records[records["present"]][1::2].copy()
    assert geodesic_rad(second[0]["rotation"], frames[0].truth[1].rotation) > np.radians(12)
    network = load_pose_network(model_folder.SHIPPED / model_folder.POSE_NETWORK)
    figures = validate(network, pose_loss, drawing(second, pose_examples), count=64)
    assert figures["median_deg"] < 8
    assert figures["centre_mm"] < 15


@pytest.mark.parametrize("seed", range(4))
def test_nobody_is_both_tuned_and_tested_on(rig, seed):
    tuned_on, held_out = Rig(rig, read_recording).split([], seed)
    assert (len(tuned_on), len(held_out), len({*tuned_on, *held_out})) == (2, 1, 3)


def test_a_split_that_cannot_be_made_is_refused(rig):
    with pytest.raises(ValueError, match="two people or more"):
        Rig(rig / "person0", read_recording)
    with pytest.raises(ValueError, match="person99 is not among person0"):
        Rig(rig, read_recording).split(["person99"], 0)
    with pytest.raises(ValueError, match="nobody is left"):
        Rig(rig, read_recording).split(["person0", "person1", "person2"], 0)
