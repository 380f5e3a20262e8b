"""Depth and colour as people keep them in folders."""

import cv2
import numpy as np
import pytest
from depth_encoders import speckled

from headpose_ros.formats.calibration import Calibration
from headpose_ros.recordings.reader import find_recordings, read_recording

LENS = Calibration(20, 20, 8, 6)
DEPTHS = [speckled(number).clip(0, 60000) for number in range(3)]


def save(folder, names, images=DEPTHS):
    for name, image in zip(names, images, strict=False):
        (path := folder / name).parent.mkdir(exist_ok=True)
        assert (
            np.save(path, image) is None if name.endswith(".npy") else cv2.imwrite(str(path), image)
        )


def numbered(pattern):
    return [pattern.format(number) for number in (8, 9, 10)]


def greys(shape=(24, 32, 3), dtype=np.uint8):
    return [np.full(shape, level, dtype) for level in (50, 100, 150)]


def read(path, **how):
    frames = list(read_recording(path, **{"intrinsics": LENS} | how))
    return frames, [frame.image and int(frame.image.pixels[0, 0].max()) for frame in frames]


def assert_depths(frames, unit=1):
    np.testing.assert_allclose([frame.depth for frame in frames], np.multiply(DEPTHS, unit), 1e-6)


@pytest.mark.parametrize(
    ("suffix", "dtype"),
    [
        ("tif", "u2"),
        ("TIFF", "f4"),
        ("pgm", "u2"),
        *(("npy", t) for t in ("u2", ">u2", "i4", "f8")),
    ],
)
def test_every_format_gives_the_same_depth(tmp_path, suffix, dtype):
    save(tmp_path, numbered(f"{{}}.{suffix}"), [depth.astype(dtype) for depth in DEPTHS])
    frames, _ = read(tmp_path)
    assert_depths(frames)
    assert frames[0].depth.dtype == (np.float32 if "f" in dtype else np.uint16)


def test_one_npy_may_hold_all_the_frames(tmp_path):
    np.save(tmp_path / "all.npy", DEPTHS)
    assert_depths(read(tmp_path / "all.npy")[0])


@pytest.mark.parametrize(
    ("pixels", "cause"),
    [(np.array([{}]), "no whole .npy"), (greys()[0], "shape"), (np.ones((9, 9), "u1"), "16 bits")],
)
def test_an_npy_that_is_no_depth_is_refused(tmp_path, pixels, cause):
    np.save(tmp_path / "0.npy", pixels)
    with pytest.raises(ValueError, match=cause):
        read(tmp_path)


def test_a_glob_picks_its_files(tmp_path):
    save(tmp_path, numbered("left_{}.png"))
    save(tmp_path, numbered("right_{}.png"), DEPTHS[::-1])
    assert_depths(read(tmp_path / "left_*.png")[0])
    with pytest.raises(ValueError, match=r"does not exist.*\.mcap.*TUM.*\.npy.*glob"):
        read(tmp_path / "middle_*.png")


@pytest.mark.parametrize(
    ("stems", "first_ns"),
    [
        (["1700000000.0338728", "1700000000.1", "1700000000.2"], 1700000000_033872800),
        (["depth_9.95", "depth_10.05", "depth_10.1"], 9_950_000_000),
        (["1700000000033", "1700000000100", "1700000000200"], 1700000000_033000000),
        (["a_1700000000033.5", "a_1700000000100.0", "a_1700000000200.25"], 1700000000_033500000),
        (["take_1.0001", "take_1.0002", "take_1.0003"], 0),
        (["1.1", "1.2", "1.10"], 0),
    ],
)
def test_names_that_hold_times_order_and_stamp_their_frames(tmp_path, stems, first_ns):
    save(tmp_path, [f"{stem}.png" for stem in stems])
    frames, _ = read(tmp_path)
    assert_depths(frames)
    assert frames[0].stamp_ns == first_ns


@pytest.mark.parametrize(
    ("depth", "image"),
    [
        ("{}_depth.png", "{}_color.png"),
        ("{}.png", "{}_rgb.png"),
        ("depth_{}.npy", "color_{:04}.jpg"),
        ("{}.png", "color/{}.jpg"),
        ("d435_depth_{}.png", "color/frame{}.png"),
        ("depth/{}.png", "rgb/{}.png"),
        ("aligned_depth_to_color_{}.png", "color_{}.png"),
    ],
)
def test_colour_is_found_beside_the_depth_and_never_taken_for_it(tmp_path, depth, image):
    save(tmp_path, numbered(depth))
    save(tmp_path, numbered(image), greys())
    save(tmp_path, numbered("{}_ir.png"), greys((12, 16), np.uint16))
    frames, levels = read(tmp_path)
    assert_depths(frames)
    assert levels == [50, 100, 150] and find_recordings(tmp_path) == [tmp_path]
    assert [(frame.stamp, frame.image.stamp) for frame in frames][1] == pytest.approx((1 / 30,) * 2)
    assert read(tmp_path, color=False)[1] == [None] * 3


def test_16_bit_infrared_stands_in_for_colour(tmp_path):
    save(tmp_path, numbered("{}_depth.png"))
    save(tmp_path, numbered("{}_ir.png"), greys((12, 16), np.uint16))
    frames, levels = read(tmp_path)
    assert_depths(frames)
    assert levels == [255] * 3


def test_colour_that_is_not_aligned_or_is_damaged_costs_no_depth(tmp_path):
    save(tmp_path, numbered("{}.png"))
    save(tmp_path, numbered("color/{}.png"), greys((18, 32, 3)))
    (tmp_path / "color/9.png").write_bytes(b"")
    frames, levels = read(tmp_path)
    assert_depths(frames)
    assert levels == [None] * 3
    assert "not aligned" in frames[0].image_fault and "9.png" in frames[1].image_fault


def test_a_tum_folder_has_its_own_times_and_unit(tmp_path):
    for stream, times, images in (
        ("depth", ["1305031102.160407", "1305031102.194330", "1305031103.000000"], DEPTHS),
        ("rgb", ["1305031102.100000", "1305031102.175304", "1305031102.211214"], greys()),
    ):
        save(tmp_path, [f"{stream}/{time}.png" for time in times], images)
        lines = [f"{time} {stream}/{time}.png" for time in times]
        (tmp_path / f"{stream}.txt").write_text("\r\n".join(["# timestamp filename", *lines, ""]))
    (tmp_path / "K.txt").write_text("20 0 8\n0 20 6\n0 0 1\n")
    frames, levels = read(tmp_path, intrinsics=None)
    assert_depths(frames, unit=1 / 5000)
    assert frames[0].stamp_ns == 1305031102_160407000 and levels == [100, 150, None]
