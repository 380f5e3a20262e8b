import numpy as np
import pytest

from headpose_ros.formats import pose_log
from headpose_ros.formats.pose_csv import PoseRow
from headpose_ros.formats.pose_log import PoseLog
from headpose_ros.formats.pose_table import read_poses
from headpose_ros.geometry.pose import Pose


def write(log, stamps):
    for stamp in stamps:
        log.write([PoseRow(stamp, "eye", 1, Pose(np.ones(3), np.eye(3)), (0, 0, 0), 1, "depth")])


def stamps_in(path):
    return read_poses(path).stamps_ns.tolist()


def test_each_run_has_its_own_file_whose_rows_are_there_at_once(tmp_path):
    for stamp in range(3):
        log = PoseLog(tmp_path / "poses.csv")
        write(log, [stamp])
        assert stamps_in(tmp_path / "poses.csv") == [stamp]
        log.close()
    found = {path.name: stamps_in(path) for path in tmp_path.iterdir()}
    assert found == {"poses.1.csv": [0], "poses.2.csv": [1], "poses.csv": [2]}


@pytest.mark.parametrize("name", ["truth.csv", "run.labels.csv", "run.mcap"])
def test_a_recordings_files_are_not_even_moved(tmp_path, name):
    (tmp_path / name).write_text("precious")
    with pytest.raises(ValueError, match="will not be overwritten"):
        PoseLog(tmp_path / name)
    assert (tmp_path / name).read_text() == "precious"


@pytest.mark.parametrize("room", np.random.default_rng(0).integers(120, 1500, 6).tolist())
def test_a_full_disk_leaves_whole_rows_and_the_rest_follow_later(tmp_path, full_disk, room):
    log = PoseLog(tmp_path / "poses.csv")
    with full_disk(room):
        write(log, range(20))
    assert "poses.csv cannot be written" in log.fault
    assert stamps_in(log.path) == list(range(log.path.read_text().count("\n") - 1))
    assert log.path.stat().st_size > room - 160
    write(log, [20])
    assert not log.fault and stamps_in(log.path) == list(range(21))
    log.close()


def test_rows_that_never_reach_the_disk_are_counted(tmp_path, full_disk, monkeypatch):
    monkeypatch.setattr(pose_log, "_MAX_BACKLOG_BYTES", 500)
    log = PoseLog(tmp_path / "poses.csv")
    with full_disk(log.path.stat().st_size), pytest.raises(OSError, match="20 rows are lost"):
        write(log, range(20))
        log.close()
    assert log.lost_rows == 16
