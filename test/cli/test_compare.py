import tracemalloc

import numpy as np
import pytest

from headpose_ros import Head
from headpose_ros.formats.pose_csv import PoseRow, pose_file
from headpose_ros.tracking.angles import Angles, head_rotation


def row(frame, id_=1, x=0.0, yaw_deg=0.0, frame_id="eye"):
    rotation = head_rotation(frame / 10 + np.radians(yaw_deg), 0, 0)
    head = Head(id_, np.array([x, 0, 1]), rotation, np.eye(6), 1.0)
    return PoseRow.of(head, 1_700_000_000_123_456_789 + frame * 33_333_333, frame_id)


ROWS = [row(0), row(1), row(1, id_=2, x=0.5), row(2)]


@pytest.fixture
def compare(headpose, tmp_path):
    def compare(second, *options, first=ROWS, resave=lambda line: line):
        paths = tmp_path / "a.csv", tmp_path / "b.csv"
        for path, rows in zip(paths, (first, second), strict=True):
            with pose_file(path) as writer:
                for one in rows:
                    writer.write(one)
        header, *lines = paths[1].read_text().splitlines()
        paths[1].write_text("\n".join([header, *map(resave, lines)]))
        return headpose("compare", *paths, *options)

    return compare


@pytest.mark.parametrize("rows", [ROWS, ROWS + ROWS], ids=["plain", "looped"])
def test_the_same_poses_agree_in_any_order(compare, rows):
    result = compare(rows[::-1], "--max-mm", 0, "--max-deg", 0, first=rows)
    assert result.status == 0
    assert result.out.startswith(f"agree: {len(rows)} poses paired")


@pytest.mark.parametrize(
    ("last", "shown", "allowance"),
    [
        ([row(2, x=0.002)], "2.000", ["--max-mm", 3]),
        ([row(2, yaw_deg=0.2)], "0.200", ["--max-deg", 0.3]),
        ([row(2)._replace(angles=Angles(0.21, 0, 0))], "0.573", ["--max-deg", 0.6]),
        ([row(2, id_=3)], "1 became 3", ["--ignore-ids"]),
        ([], "vanished", ["--max-unmatched", 1]),
        ([row(2), row(2, id_=5, x=1)], "appeared", ["--max-unmatched", 1]),
    ],
)
def test_each_difference_is_shown_and_can_be_allowed(compare, last, shown, allowance):
    result = compare(ROWS[:-1] + last)
    assert result.status == 1
    assert result.out.splitlines()[2].startswith("1700000000.190123455")
    assert shown in result.out.splitlines()[2]
    assert compare(ROWS[:-1] + last, *allowance).status == 0


def test_two_files_with_no_poses_are_an_error_and_one_is_a_difference(compare):
    result = compare([], first=[])
    assert (result.status, result.out, "neither file has a pose" in result.err) == (2, "", True)
    assert compare([]).status == compare(ROWS, first=[]).status == 1


def test_a_clock_that_stands_still_takes_linear_memory(headpose, tmp_path):
    lines = [f"0.000000000,{index % 97 / 1000},0,1,0,0,0,1" for index in range(18_000)]
    for name, rows in (("a", lines), ("b", [*lines[:-1], "0,0.2,0,1,0,0,0,1"])):
        (tmp_path / name).write_text("\n".join(["stamp,x,y,z,qx,qy,qz,qw", *rows]))
    tracemalloc.start()
    try:
        result = headpose("compare", tmp_path / "a", tmp_path / "b")
        assert tracemalloc.get_traced_memory()[1] < 100e6  # all distances would take 2.6 GB
    finally:
        tracemalloc.stop()
    assert result.out.startswith("differ: 18000 poses paired, 1 out of tolerance")


def test_the_worst_frame_comes_first(compare):
    result = compare([row(0, x=0.002), *ROWS[1:3], row(2, yaw_deg=9)])
    assert result.out.splitlines()[2].endswith("9.000")


def test_poses_in_another_frame_differ(compare):
    result = compare([row(0, frame_id="world")], first=[row(0)])
    assert (result.status, "the second in world" in result.out) == (1, True)


@pytest.mark.parametrize(("digits", "status"), [(".15g", 0), (".2f", 0), (".0f", 2), (".2E", 2)])
def test_stamps_that_a_spreadsheet_rounded(compare, digits, status):
    result = compare(ROWS, resave=lambda line: format(float(line[:20]), digits) + line[20:])
    assert result.status == status
    assert ("stamps were rounded" in result.err) == bool(status)
