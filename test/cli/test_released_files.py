"""What version 0.1.0 wrote, shipped or showed in its docs still works."""

import csv
import json
import shutil
from pathlib import Path

import numpy as np
import pytest

from headpose_ros.evaluation.truth import TruthFile
from headpose_ros.formats.parameters import read_parameters, read_settings
from headpose_ros.formats.pose_table import read_poses
from headpose_ros.recordings.reader import read_recording

RELEASED = Path(__file__).parents[1] / "released"
RUN, FRAMES = RELEASED / "run1", 6
NEAR = ("--max-mm", 10, "--max-deg", 5)  # the tracker has changed since


@pytest.mark.parametrize("name", ["poses.csv", "run1.labels.csv", "run1/truth.csv"])
def test_a_pose_file_opens_whole(name):
    table = read_poses(RELEASED / name)
    rows = list(csv.DictReader((RELEASED / name).read_text().splitlines()))
    assert table.stamps_ns.tolist() == [int(row["stamp"].replace(".", "")) for row in rows]
    expected = [
        [float(row[key]) for key in ("x", "y", "z", "yaw", "pitch", "roll")] for row in rows
    ]
    np.testing.assert_array_equal(np.hstack([table.positions, table.angles]), expected)
    assert len(rows) == sum(map(len, map(TruthFile(RELEASED / name).at, read_recording(RUN))))
    assert len(rows) == FRAMES


def test_old_poses_compare_with_new_ones_and_are_set_aside(headpose, tmp_path):
    poses = shutil.copy(RELEASED / "poses.csv", tmp_path)
    assert headpose("track", RUN, "-o", poses).status == 0
    assert "source" in Path(poses).read_text()
    assert headpose("track", RUN, "-o", poses).status == 0
    assert [path.name for path in tmp_path.glob("poses.*.csv")] == ["poses.1.csv"]
    assert (tmp_path / "poses.1.csv").read_bytes() == (RELEASED / "poses.csv").read_bytes()
    assert headpose("compare", RELEASED / "poses.csv", poses, *NEAR).out.startswith("agree: 6")


def test_every_value_of_the_parameter_file_is_taken():
    values = read_parameters(RELEASED / "headpose.yaml")
    settings = read_settings(RELEASED / "headpose.yaml")
    assert len(values) == 20
    for name, value in values.items():
        assert settings.value(name) == (tuple(value) if isinstance(value, list) else value)


def test_the_model_folder_tracks(headpose):
    files = ["--params", RELEASED / "headpose.yaml", "--model-folder", RELEASED / "models"]
    figures = json.loads(headpose("eval", RUN, "--json", *files).out)["overall"]
    assert (figures["frames"], figures["misses"]) == (FRAMES, 0)
    assert figures["raw"]["geodesic_deg"] < 4


def run_examples(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(RUN, "run1")
    shutil.copy(RUN / "run1.mcap", "session.mcap")
    names = {}
    exec((RELEASED / f"{page}-examples.txt").read_text(), names)
    return names


def test_the_librarys_examples(tmp_path, monkeypatch, capsys):
    names = run_examples("python", tmp_path, monkeypatch)
    assert len(capsys.readouterr().out.splitlines()) == 30
    assert [names[angle] for angle in ("yaw", "pitch", "roll")] == pytest.approx([0] * 3, abs=1e-6)
    assert names["sideways"].settings.up == "left" and names["torso"].size_m is not None
    (head,) = names["heads"]
    assert head.position == pytest.approx(read_poses(RUN / "truth.csv").positions[-1], abs=0.015)


def test_the_recordings_example(tmp_path, monkeypatch, capsys):
    run_examples("recordings", tmp_path, monkeypatch)
    assert capsys.readouterr().out.count("yaw=") == FRAMES
