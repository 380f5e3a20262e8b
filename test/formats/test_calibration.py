from types import SimpleNamespace

import pytest

from headpose_ros import Camera
from headpose_ros.formats.calibration import Calibration
from headpose_ros.formats.calibration_file import parse_intrinsics, read_calibration

TERMS = (0.1, -0.2, 1e-05, 0.0, 0.3)
CAMERA = Camera(600, 610, 320, 240, 640, 480, TERMS)
CALIBRATION_FILE = """\
image_width: 640
image_height: 480
camera_matrix:
  rows: 3
  cols: 3
  data: [600., 0, 320, 0, 6.1e2, 240, 0, 0, 1]
distortion_model: plumb_bob
distortion_coefficients: {rows: 1, cols: 5, data: [0.1, -0.2, 1e-05, 0, 0.3]}
"""
ECHOED_MESSAGE = """\
height: 480
width: 640
distortion_model: plumb_bob
d: [0.1, -0.2, 1.0e-05, 0.0, 0.3]
k: [600.0, 0.0, 320.0, 0.0, 610.0, 240.0, 0.0, 0.0, 1.0]
binning_x: 0
binning_y: 0
roi: {x_offset: 0, y_offset: 0, height: 0, width: 0, do_rectify: false}
---
"""


def info(roi=(0, 0, 0, 0), **changes):
    fields = {
        "width": 640,
        "height": 480,
        "k": [600, 0, 320, 0, 610, 240, 0, 0, 1],
        "d": TERMS,
        "p": [0] * 12,
        "header": SimpleNamespace(frame_id="eye"),
        "distortion_model": "plumb_bob",
        "binning_x": 0,
        "binning_y": 0,
        "roi": SimpleNamespace(x_offset=roi[0], y_offset=roi[1], width=roi[2], height=roi[3]),
    }
    return SimpleNamespace(**fields | changes)


def camera_from_info(message, width, height, rectified=False):
    return Calibration.of_info(message).camera(width, height, rectified)


@pytest.mark.parametrize("model", ["plumb_bob", "Brown Conrady", "Inverse Brown Conrady", ""])
def test_camera_info(model):
    assert camera_from_info(info(distortion_model=model), 640, 480) == CAMERA


def test_the_region_is_cut_out_before_binning():
    camera = camera_from_info(info((100, 40, 400, 300), binning_x=2, binning_y=4), 200, 75)
    assert camera == Camera(300, 152.5, 110, 50, 200, 75, TERMS)


@pytest.mark.parametrize(
    ("message", "cause"),
    [
        (info(k=[0] * 9, width=0, height=0), "not calibrated"),
        (info(width=1280, height=720), "for 1280x720 images, but the image is 640x480"),
        (info(binning_x=2, binning_y=2), "for 320x240"),
        (info(k=[float("nan"), 0, 320, 0, 610, 240, 0, 0, 1]), "fx must be a finite"),
        (info(k=[600, 0, 0, 0, 610, 0, 320, 240, 1]), "row by row"),
        (info(distortion_model="equidistant", d=[0] * 4), "equidistant"),
        (info(d=[0.1] * 11), "12 or 14"),
    ],
)
def test_bad_camera_info_names_the_cause(message, cause):
    with pytest.raises(ValueError, match=cause):
        camera_from_info(message, 640, 480)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    "text",
    [
        CALIBRATION_FILE,
        ECHOED_MESSAGE,
        ECHOED_MESSAGE * 1000,
        "%YAML:1.0\n---\n" + CALIBRATION_FILE.replace("matrix:", "matrix: !!opencv-matrix"),
    ],
    ids=["file", "echo", "long echo", "opencv"],
)
def test_calibration_files(tmp_path, text, encoding):
    path = tmp_path / "camera.yaml"
    path.write_text(text.replace("\n", "\r\n"), encoding)
    assert read_calibration(path).camera(640, 480) == CAMERA
    assert parse_intrinsics(str(path)) == read_calibration(path)


def test_an_echoed_message_keeps_its_binning(tmp_path):
    path = tmp_path / "camera.yaml"
    path.write_text(ECHOED_MESSAGE.replace("binning_x: 0", "binning_x: 2"))
    assert read_calibration(path).camera(320, 480).fx == 300


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "not a camera calibration"),
        ("a: [", "expected"),
        pytest.param("a: [" + "1, " * 10**6, "too long", id="endless"),
        (CALIBRATION_FILE.replace("plumb_bob", "[plumb_bob]"), "distortion_model must be a name"),
        (CALIBRATION_FILE.replace("camera_matrix", "matrix"), "camera_matrix is missing"),
        (CALIBRATION_FILE.replace("600.", "600,5"), "10 numbers"),
        (CALIBRATION_FILE.replace("600.", "wide"), "camera_matrix must hold numbers"),
    ],
)
def test_bad_calibration_files_name_the_file_and_cause(tmp_path, text, cause):
    path = tmp_path / "camera.yaml"
    path.write_text(text)
    with pytest.raises(ValueError, match=f"(?s)camera.yaml: .*{cause}"):
        read_calibration(path)


def test_intrinsics_on_the_command_line():
    assert parse_intrinsics("600, 610,320 240").camera(64, 48) == Camera(600, 610, 320, 240, 64, 48)
    with pytest.raises(ValueError, match="fx,fy,cx,cy"):
        parse_intrinsics("600,610")
    doubt = parse_intrinsics("0.96,1.28,0.5,0.5").fit(640, 480).doubt
    assert doubt.is_certain and "must be in pixels" in doubt.words
