import csv
import re
from dataclasses import replace
from functools import cache

import av
import numpy as np
import pytest
from stage import CAMERA, actor, shot

from headpose_ros.evaluation.overview.tally import Envelope
from headpose_ros.recordings.bag_writer import write_bag
from headpose_ros.recordings.frame import Frame
from headpose_ros.simulation.acting import facing_camera

TARGETS = """
headpose:
  ros__parameters:
    targets: [road]
    road: {yaw: [-0.35, 0.35], pitch: [-0.3, 0.4]}
"""
RATE_HZ, FIRST_S = 10, 100
# The camera stands 30° aside. From each second on: the head's yaw, nobody, or no frames.
SCRIPT = {0: 0, 3: 50, 6: 0, 8: "nobody", 10: 0, 11: "dropped", 13: 0}


@pytest.fixture(scope="module")
def drive(tmp_path_factory):
    viewpoint = facing_camera(0.8, np.radians(30))
    depth_of = cache(lambda *yaws: shot(*map(actor, yaws), viewpoint=viewpoint)[0])
    frames, yaw = [], 0
    for number in range(15 * RATE_HZ):
        aim = SCRIPT[max(second for second in SCRIPT if second <= number / RATE_HZ)]
        yaw += 0 if isinstance(aim, str) else np.clip(aim - yaw, -25, 25)
        frame = Frame(depth_of(*[yaw] * (aim != "nobody")), 0, CAMERA, camera_pose=viewpoint)
        if aim != "dropped":
            frames.append(replace(frame, stamp_ns=FIRST_S * 10**9 + number * 10**9 // RATE_HZ))
    folder = tmp_path_factory.mktemp("drive")
    write_bag(folder / "<b>bag", frames)
    (folder / "car.yaml").write_text(TARGETS)
    return folder / "<b>bag", "--params", folder / "car.yaml"


def rows_of(text):
    return list(csv.DictReader(text.splitlines()))


def test_a_drive_gives_its_events_and_its_report(headpose, drive, tmp_path):
    events, report = tmp_path / "events.csv", tmp_path / "report.html"
    result = headpose("track", *drive, "--auto-centre", "--events", events, "--report", report)
    assert result.status == 0 and "centred on the usual pose:\ncentre: [" in result.err

    assert events.read_text().startswith("start,end,id,event,target\n")
    found = [row for row in rows_of(events.read_text()) if row["target"] != "camera"]
    assert [row["target"] or row["event"] for row in found] == [
        *("road", "away", "road", "absent", "road", "no_input", "road")
    ]
    spans = [(float(row["start"]) - FIRST_S, float(row["end"]) - FIRST_S) for row in found]
    expected = [(0, 3), (3, 6), (6, 8), (8, 10), (10, 11), (11, 13), (13, 15)]
    np.testing.assert_allclose(spans, expected, atol=0.35)

    poses = rows_of(result.out)
    assert abs(np.median([float(row["yaw"]) for row in poses])) < 0.03
    assert (poses[10]["target"], poses[50]["target"]) == ("road", "away")

    page = report.read_text()
    assert "<b>" not in page and "&lt;b&gt;bag" in page
    assert float(re.search(r"facing road</td><td>([\d.]+)", page)[1]) == pytest.approx(8, abs=0.8)
    pictured = re.findall(r"<figcaption>(?:id \d+: )?(\w+)", page)
    assert sorted(pictured) == ["absent", "away", "no_input"]


def test_start_and_end_choose_a_span(headpose, drive):
    poses = rows_of(headpose("track", *drive, "--start", 1, "--end", 2).out)
    assert [float(poses[at]["stamp"]) - FIRST_S for at in (0, -1)] == pytest.approx([1, 2])
    assert "--end must come after" in headpose("track", *drive, "--start", 2, "--end", 1).err
    assert "no frame from 99 s on" in headpose("track", *drive, "--start", 99).err


def test_a_target_in_the_bags_tf_is_found_and_one_that_is_not_is_named(headpose, drive):
    def track(frame):
        thing = ("targets=desk", f"desk.frame={frame}", "desk.position=2,0,0", "desk.radius=0.6")
        return headpose("track", drive[0], "--end", 0.5, *(f"--set={each}" for each in thing))

    assert {row["target"] for row in rows_of(track("world").out)} == {"desk"}
    lost = track("kitchen")
    assert {row["target"] for row in rows_of(lost.out)} == {"unknown"}
    assert "unknown who faces desk" in lost.err and "kitchen" in lost.err


def test_the_video_shows_each_frames_time(headpose, drive, tmp_path):
    def first_picture(start_s):
        span = ("--start", start_s, "--end", start_s + 0.1)
        assert headpose("track", *drive, *span, "--video", tmp_path / "moment.mp4").status == 0
        with av.open(str(tmp_path / "moment.mp4")) as video:
            return next(video.decode(video=0)).to_ndarray(format="gray").astype(int)

    # The depth of these two frames is the same.
    rows, _ = np.nonzero(abs(first_picture(1) - first_picture(2)) > 60)
    assert len(rows) > 20 and rows.min() > 440


def test_nobody_to_centre_on_is_an_error(headpose, drive):
    result = headpose("track", *drive, "--auto-centre", "--start", 8.2, "--end", 9)
    assert result.status == 2 and "no usual pose" in result.err


@pytest.mark.parametrize("option", ["--events", "--report"])
def test_only_an_output_of_the_same_kind_is_replaced(headpose, drive, tmp_path, option):
    def track(*words):
        return headpose("track", *drive, "--end", 0.3, option, *words)

    assert track(tmp_path / "out").status == track(tmp_path / "out").status == 0
    assert "will not be overwritten" in track(drive[2]).err
    assert drive[2].read_text() == TARGETS
    assert "name the same file" in track(tmp_path / "new", "-o", tmp_path / "new").err


def test_a_long_timeline_keeps_its_size_and_its_one_brief_peak():
    envelope = Envelope(0.0)
    shape = envelope.highs.shape
    for second in range(3600):
        envelope.add(second, (second == 77, 0, 0))
    assert envelope.highs.shape == shape
    assert envelope.times_s[np.nanargmax(envelope.highs[:, 0])] == pytest.approx(77, abs=2)
