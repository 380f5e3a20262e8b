"""`headpose live --from`, on files that the real SDK has written."""

import csv
import io
from dataclasses import replace
from itertools import count

import numpy as np
import pytest

from headpose_ros.cli.main import main
from headpose_ros.evaluation.cockpit import centring
from headpose_ros.formats.pose_table import read_poses
from headpose_ros.formats.stamps import stamp_ns


def rows_of(path):
    return list(csv.DictReader(io.StringIO(path.read_text())))


def sent_by_live(live, path, udp):
    udp.received().clear()
    status, events, messages = live("--from", path, "--opentrack", udp.address)
    assert status == 0
    return np.array(udp.received()), events, messages


def test_a_turn_reaches_opentrack_as_it_does_from_the_node(live, recorded, turn, udp, request):
    sent, events, messages = sent_by_live(live, recorded(turn), udp)
    assert "centred on the first steady second, 0.7" in messages
    assert f"found a head in {len(turn)} of {len(turn)} frames" in messages
    assert events.startswith("start,end,id,event,target\n") and ",1,away," in events
    true_yaw = centring.true_yaw_deg(np.arange(len(turn)) / 30)[-len(sent) :]
    assert len(sent) > len(turn) - 35 and -sent[:, 3] == pytest.approx(true_yaw, abs=4)
    fine, _, messages = sent_by_live(live, recorded(turn, unit_m=0.0001), udp)
    assert "in units of 0.1 mm" in messages and fine == pytest.approx(sent, abs=0.5)

    pytest.importorskip("rclpy", reason="the comparison with the node needs ROS")
    from ros_rig import image_of

    udp.received().clear()
    rig = request.getfixturevalue("rig")
    node = rig.start_node(**{"opentrack.address": udp.address, "seat_radius": 0.2})
    camera = node.camera(replace(turn[0], depth=np.zeros_like(turn[0].depth)))
    camera.clock = count(10**9, 10**9 // 30).__next__
    camera.stream(lambda: node.answers)
    camera.frame_id = "another_optical_frame"  # for which the node starts afresh, as live does
    camera.clock = (frame.stamp_ns + 100 * 10**9 for frame in turn).__next__
    for frame in turn:
        camera.image = image_of(frame.depth)
        camera.send()
        rig.wait(lambda: node.answers and stamp_ns(node.answers[-1]) == camera.sent[-1])
    by_node = np.array(udp.received())
    print(f"{np.abs([sent - by_node, fine - by_node])[..., 3:].max():.2f}° from the node's angles")
    assert sent == pytest.approx(by_node, abs=0.5) and fine == pytest.approx(by_node, abs=0.5)


@pytest.mark.parametrize("name", ["sdk-recorded.db3", "sdk-converted.db3", "realsense-viewer.bag"])
def test_real_recordings_give_the_poses_of_track(live, data, name, tmp_path, capfd):
    path, ours, tracks = data / "bags" / name, tmp_path / "live.csv", tmp_path / "track.csv"
    status, _, messages = live("--from", path, "-o", ours)
    assert status == main(["track", str(path), "-o", str(tracks)]) == 0
    assert messages.splitlines()[-1].startswith(capfd.readouterr().err.splitlines()[-1])
    assert [row["source"] for row in rows_of(ours)] == [row["source"] for row in rows_of(tracks)]
    if name == "sdk-recorded.db3":  # it has colour, and a unit of 0.1 mm
        assert "depth+image" in ours.read_text()
        assert read_poses(ours).angles == pytest.approx(read_poses(tracks).angles, abs=0.01)


def test_a_seat_that_is_given_is_kept_and_its_emptiness_explained(live, recorded, turn, udp):
    words = ["--opentrack", udp.address, "--set", "seat_distance=1.3"]
    _, _, messages = live("--from", recorded(turn[:5]), *words)
    assert "0 of 5 frames; nobody in the seat: the nearest head is 0.6" in messages


def test_the_printed_centre_can_be_given_back(live, recorded, turn, udp):
    path = recorded(turn[:36])
    first, _, messages = sent_by_live(live, path, udp)
    centre = messages.partition("--set ")[2].split()[0]
    udp.received().clear()
    assert "centred" not in live("--from", path, "--opentrack", udp.address, "--set", centre)[2]
    assert len(udp.received()) == 36
    assert np.array(udp.received()[-len(first) :]) == pytest.approx(first, abs=0.01)


def test_an_error_is_one_line_and_costs_no_file(live, recorded, turn, tmp_path):
    path, text = recorded(turn[:2]), tmp_path / "notes.db3"
    text.write_text("notes")
    for words, cause in [
        (["--from", "nowhere.db3"], "nowhere.db3 does not exist"),
        (["--from", tmp_path], "is not a file"),
        (["--from", text], "is not a .db3 or .bag of the RealSense SDK"),
        (["--from", path, "--profile", "1x2x3"], "but as 848x480x30"),
        (["--from", path, "-o", text], "will not be overwritten"),
        (["--from", path, "-o", "-"], "standard output has the events"),
        (["--from", path, "--opentrack", "4242"], "host:port"),
        (["--from", path, "--fixed-frame", "base_link"], "TF"),
    ]:
        status, _, messages = live(*words)
        assert status == 2 and cause in messages.splitlines()[-1]
    assert text.read_text() == "notes"
