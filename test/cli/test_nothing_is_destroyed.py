import shutil
import subprocess
import sys

import av
import numpy as np
import pytest

from headpose_ros.formats.pose_table import read_poses
from headpose_ros.recordings.bag_writer import write_bag_with_truth
from headpose_ros.recordings.reader import read_recording
from headpose_ros.simulation.clips import demo_clip
from headpose_ros.tracking.model_folder import MANIFEST, SHIPPED

FRAMES = 6
COMMANDS = [("track", "-o"), ("track", "--video"), ("label", "-o"), ("eval", "--report")]


@pytest.fixture(scope="module")
def short_bag(tmp_path_factory):
    path = tmp_path_factory.mktemp("short") / "run"
    write_bag_with_truth(path, demo_clip(sensor="kinect", seconds=FRAMES / 30))
    return path


@pytest.fixture
def run(short_bag, tmp_path):
    return shutil.copytree(short_bag, tmp_path / "run")


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def save_footage(path):
    with av.open(str(path), "w") as video:
        stream = video.add_stream("h264", 30)
        video.mux(stream.encode(av.VideoFrame(64, 64, "yuv420p")) + stream.encode(None))


@pytest.mark.parametrize(("command", "option"), COMMANDS)
def test_no_output_replaces_what_is_of_another_kind(headpose, run, tmp_path, command, option):
    shutil.copy(run / "run.mcap", tmp_path / "other.mcap")
    shutil.copy(run / "truth.csv", tmp_path / "truth under another name.csv")
    shutil.copy(SHIPPED / MANIFEST, tmp_path)
    (tmp_path / "mocap.csv").write_text("stamp,x,y,z,qx,qy,qz,qw\n0,0,0,1,0,0,0,1\n")
    (tmp_path / "notes.html").write_text("<!doctype html><title>notes</title>")
    save_footage(tmp_path / "footage.mp4")
    for name in ("link.csv", "link.mp4", "link.html"):
        (tmp_path / name).symlink_to(run / "truth.csv")
    before = contents(tmp_path)

    for path in before:
        result = headpose(
            command, run / "metadata.yaml" if command == "track" else run, option, path
        )
        assert (result.status, path.name in result.err) == (2, True)
    assert contents(tmp_path) == before


@pytest.mark.parametrize(
    ("command", "option", "name"),
    [("track", "-o", "poses.csv"), ("track", "--video", "a.mp4"), ("eval", "--report", "a.html")],
)
def test_a_command_replaces_its_own_output(headpose, run, command, option, name):
    (run / name).touch()
    versions = set()
    for method in ("fusion", "regression"):
        assert headpose(command, run, option, run / name, "--method", method).status == 0
        versions.add((run / name).read_bytes())
    assert len(versions) == 2 and len(list(run.iterdir())) == 4


@pytest.mark.parametrize("name", ["run/truth.csv", "run.labels.csv"])
@pytest.mark.parametrize("command", ["track", "label"])
def test_the_name_of_truth_or_labels_protects_any_poses(headpose, run, tmp_path, command, name):
    poses = headpose("track", run).out
    (tmp_path / name).write_text(poses)
    assert "will not be overwritten" in headpose(command, run, "-o", tmp_path / name).err
    assert (tmp_path / name).read_text() == poses


def test_true_poses_saved_as_the_labels_are_kept(headpose, run, tmp_path):
    labels = shutil.copy(run / "truth.csv", tmp_path / "run.labels.csv")
    result = headpose("label", run)
    assert (result.status, "may hold true ones" in result.err) == (2, True)
    assert labels.read_bytes() == (run / "truth.csv").read_bytes()


def test_labelling_again_sets_the_earlier_labels_aside(headpose, run, tmp_path):
    labels, earlier = tmp_path / "run.labels.csv", tmp_path / "run.labels.1.csv"
    assert headpose("label", run).status == 0
    edited = "".join(labels.read_text().splitlines(keepends=True)[:2])
    labels.write_text(edited)
    assert headpose("label", run).status == 0
    assert headpose("track", run, "-o", earlier).status == 2
    assert earlier.read_text() == edited != labels.read_text()


def test_standard_output_by_name_is_appended_to(headpose, run, tmp_path):
    path = tmp_path / "all.csv"
    headpose("track", run, "-o", path)
    command = [sys.executable, "-m", "headpose_ros.cli.main", "track", run, "-o", "/dev/stdout"]
    with path.open("a") as appended:
        subprocess.run(command, stdout=appended, check=True)
    stamps = [frame.stamp_ns for frame in read_recording(run)]
    np.testing.assert_array_equal(read_poses(path).stamps_ns, 2 * stamps)


@pytest.mark.parametrize("name", ["overlay.mp4", "overlay.avi"])
def test_a_video_on_a_full_disk_is_an_error_and_no_file(headpose, run, tmp_path, full_disk, name):
    with full_disk(3000):
        result = headpose("track", run, "--video", tmp_path / name)
    assert (result.status, f"{name}: File too large" in result.err) == (2, True)
    assert list(tmp_path.iterdir()) == [run]


@pytest.mark.parametrize(("option", "name"), [("-o", "loop.csv"), ("--video", "loop.mp4")])
def test_a_link_to_itself_is_refused_in_one_line(headpose, run, tmp_path, option, name):
    (tmp_path / name).symlink_to(name)
    result = headpose("track", run, option, tmp_path / name)
    assert result.status == 2 and "loop" in result.err and (tmp_path / name).is_symlink()
