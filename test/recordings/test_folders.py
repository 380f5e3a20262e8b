import struct

import numpy as np
import pytest
from depth_encoders import biwi_runs, png, speckled

from headpose_ros import Camera
from headpose_ros.formats.biwi_runs import decode_runs
from headpose_ros.formats.calibration import Calibration
from headpose_ros.recordings.reader import find_recordings, read_recording
from headpose_ros.recordings.recording import IncompleteRecording
from headpose_ros.tracking.angles import FACING

LENS = Calibration(20, 20, 8, 6)


@pytest.fixture
def pngs(tmp_path):
    for number in range(12):
        (tmp_path / f"depth{number}.png").write_bytes(png(speckled(number)))
    return tmp_path


@pytest.fixture
def biwi(tmp_path):
    folder = tmp_path / "01"
    folder.mkdir()
    (folder / "depth.cal").write_text("575 0 8\n0 576 6\n0 0 1\n\n0 0 0 0\n")
    (folder / "frame_00030_depth.bin").write_bytes(biwi_runs(speckled(0)))
    (folder / "frame_00030_pose.txt").write_text("1 0 0\n0 1 0\n0 0 1\n\n10 -20 900\n")
    return folder


def test_pngs_come_in_natural_order(pngs):
    (pngs / "._depth1.png").write_text("left by macOS")
    frames = list(read_recording(pngs, intrinsics=LENS, rate_hz=10))
    np.testing.assert_array_equal([frame.depth for frame in frames], [*map(speckled, range(12))])
    assert frames[11].stamp_ns == 1_100_000_000


def test_pngs_need_intrinsics(pngs):
    with pytest.raises(ValueError, match=r"camera_info\.yaml; give --intrinsics"):
        read_recording(pngs)


def test_a_truncated_png_costs_only_itself(pngs):
    (pngs / "depth3.png").write_bytes(png(speckled(3))[:50])
    recording = read_recording(pngs, intrinsics=LENS)
    assert len(list(recording.readable())) == 11
    with pytest.raises(IncompleteRecording, match=r"depth3\.png: the PNG is truncated"):
        recording.check_complete()


def test_8_bit_pngs_are_refused(tmp_path):
    (tmp_path / "0.png").write_bytes(png(np.zeros((12, 16), np.uint8)))
    with pytest.raises(ValueError, match=r"0\.png: the PNG has 8 bits"):
        next(read_recording(tmp_path, intrinsics=LENS))


def test_a_folder_cannot_honour_a_fixed_frame(pngs):
    with pytest.raises(ValueError, match="fixed_frame cannot be honoured"):
        read_recording(pngs, intrinsics=LENS, fixed_frame="world")


def test_a_biwi_sequence(biwi):
    (frame,) = read_recording(biwi)
    assert (frame.stamp, frame.camera) == (1.0, Camera(575, 576, 8, 6, 16, 12))
    np.testing.assert_array_equal(frame.depth, speckled(0))
    np.testing.assert_allclose(frame.truth[0].position, [0.01, -0.02, 0.9])
    np.testing.assert_allclose(frame.truth[0].rotation, FACING)


def test_sequences_are_found_in_their_parent(biwi):
    assert find_recordings(biwi.parent) == find_recordings(biwi) == [biwi]
    with pytest.raises(ValueError, match="folder of recordings; name one of 01"):
        read_recording(biwi.parent)


@pytest.mark.parametrize("depth", [*map(speckled, range(10)), np.zeros((3, 4), np.uint16)])
def test_biwi_runs(depth):
    np.testing.assert_array_equal(decode_runs(biwi_runs(depth)), depth)
    with pytest.raises(ValueError, match="truncated"):
        decode_runs(biwi_runs(depth)[:-1])


def test_runs_beyond_the_stated_size_are_refused():
    data = biwi_runs(np.array([[1, 0], [0, 0], [0, 2]], np.uint16))
    with pytest.raises(ValueError, match="no 1x1 image"):
        decode_runs(struct.pack("<ii", 1, 1) + data[8:])


def test_real_biwi_truth_lies_just_behind_the_face(data):
    for frame in read_recording(data / "biwi" / "11"):
        centre = frame.truth[0].position
        column, row, _ = (frame.camera.matrix @ centre / centre[2]).astype(int)
        assert 0.02 < centre[2] - frame.depth[row, column] / 1000 < 0.15
