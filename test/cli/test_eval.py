import json
import re
import shutil
from pathlib import Path

import cv2
import numpy as np
import pytest
from depth_encoders import biwi_runs

from headpose_ros.formats.pose_table import read_poses
from headpose_ros.tracking.angles import FACING


def overall(result):
    assert result.status == 0, result.err
    return json.loads(result.out)["overall"]


def test_a_simulated_bag_is_scored_against_its_own_truth(headpose, bag):
    figures = overall(headpose("eval", bag, "--json"))
    assert (figures["frames"], figures["misses"]) == (30, 0)
    assert 0 < figures["aligned"]["geodesic_deg"] < figures["raw"]["geodesic_deg"] < 8
    assert overall(headpose("eval", bag, "--json", "--method", "regression")) != figures
    assert overall(headpose("eval", bag, "--json", "--each-frame-alone")) != figures


def test_the_tracker_scores_perfectly_against_itself(headpose, bag, tmp_path):
    poses, fixed = tmp_path / "poses.csv", ["--fixed-frame", "world"]
    headpose("track", bag, "-o", poses, *fixed)
    figures = overall(headpose("eval", bag, "--json", "--truth", poses, *fixed))
    assert figures["raw"]["geodesic_deg"] < 0.001
    assert figures["aligned"]["position_mm"] < 0.01


def test_truth_in_small_degrees_is_never_taken_for_radians(headpose, bag, tmp_path):
    table, truth = read_poses(bag / "truth.csv"), tmp_path / "mocap.csv"
    rows = np.column_stack([table.stamps_ns / 1e9, table.positions, np.degrees(table.angles)])
    small = rows[np.abs(rows[:, 4:]).max(axis=1) < 6.28]
    np.savetxt(truth, small, "%.6f", ",", header="stamp,x,y,z,yaw,pitch,roll")
    result = headpose("eval", bag, "--truth", truth)
    assert (result.status, "degrees or radians" in result.err) == (2, True)

    figures = overall(headpose("eval", bag, "--json", "--truth", truth, "--angle-unit", "deg"))
    assert figures["frames"] == len(small) and figures["raw"]["geodesic_deg"] < 8
    tolerances = ["--angle-unit", "deg", "--max-unmatched", 30]
    assert headpose("compare", bag / "truth.csv", truth, *tolerances).status == 0


def test_limits_give_a_pass_or_a_fail(headpose, bag):
    figures = overall(headpose("eval", bag, "--json"))
    found = {
        "--max-deg": figures["raw"]["geodesic_deg"],
        "--max-aligned-deg": figures["aligned"]["geodesic_deg"],
        "--max-mm": figures["aligned"]["position_mm"],
    }
    met = [f"{option}={value}" for option, value in found.items()]
    assert headpose("eval", bag, *met, "--max-misses=0").status == 0
    result = headpose("eval", bag, "--json", *(f"{k}={0.99 * v}" for k, v in found.items()))
    assert (result.status, json.loads(result.out)["overall"]) == (1, figures)
    assert re.findall(r"failed: .*(--\S+)", result.err) == list(found)


def test_finding_nobody_passes_no_limit(headpose, bag):
    empty_box = "--set=watch_box=0,0,5,1,1,6"
    result = headpose("eval", bag, empty_box, "--max-deg=180", "--max-misses=29")
    assert result.status == 1
    assert "no head was found" in result.err and "misses is 30" in result.err


def test_the_report_stands_alone_and_names_stay_text(headpose, bag, tmp_path):
    named = shutil.copytree(bag, tmp_path / "<script>")
    result = headpose("eval", named, "--report", tmp_path / "report.html")
    assert result.out.splitlines()[1].split()[:4] == ["<script>", "30", "0", "raw"]
    page = (tmp_path / "report.html").read_text("utf-8")
    assert re.findall(r'src="(\w+):', page) == ["data"] * 8
    assert "<script>" not in page


def test_a_recording_without_truth_asks_for_it(headpose, bag):
    result = headpose("eval", next(bag.glob("*.mcap")))
    assert (result.status, "--truth" in result.err) == (2, True)


def test_a_biwi_download_gives_a_row_a_sequence(headpose, scene, tmp_path):
    def text(*arrays):
        return "\n".join(" ".join(map(str, np.ravel(array))) for array in arrays)

    (truth,), lens = scene.truth, text(scene.camera.matrix, [0] * 4, np.eye(3), [0] * 3, [640, 480])
    (tmp_path / "readme.txt").write_text("24 sequences")
    for name in ("01", "02", "10"):
        (tmp_path / f"{name}.obj").write_text("v 0 0 0")
        (folder := tmp_path / name).mkdir()
        for camera in ("depth", "rgb"):
            (folder / f"{camera}.cal").write_text(lens)
        for frame in (f"{folder}/frame_{number:05}" for number in (3, 4, 9)):
            Path(f"{frame}_depth.bin").write_bytes(biwi_runs(scene.depth))
            pose = text(truth.rotation @ FACING.T, 1000 * truth.position)
            Path(f"{frame}_pose.txt").write_text(pose)
            cv2.imwrite(f"{frame}_rgb.png", np.zeros((480, 640, 3), np.uint8))
    result = headpose("eval", tmp_path)
    rows = [line.split() for line in result.out.splitlines()[1::2]]
    assert [row[:3] for row in rows] == [
        *([name, "3", "0"] for name in ("01", "02", "10")),
        ["overall", "9", "0"],
    ]
    assert 0 < float(rows[-1][7]) < 4  # the raw MAE


def test_the_original_biwi_frames_each_alone(headpose, data):
    result = headpose("eval", data / "biwi", "--each-frame-alone", "--json")
    sequences = json.loads(result.out)["sequences"]
    assert {name: one["frames"] for name, one in sequences.items()} == {"01": 4, "11": 3}
    assert overall(result)["raw"]["within_10_deg"] == pytest.approx(1)


def test_a_simulated_bag_can_have_colour_which_the_tracker_uses(headpose, data, tmp_path):
    headpose("simulate", tmp_path / "run", "--distance", 2, "--seconds", 0.2, "--color")
    assert headpose("track", tmp_path / "run").out.count("depth+image") == 6
