import json
from types import SimpleNamespace

import numpy as np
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


P = [387, 0, 318, 0, 0, 388, 242, 0, 0, 0, 1, 0]
RECTIFIED = Camera(387, 388, 318, 242, 640, 480)


@pytest.mark.parametrize("model", ["plumb_bob", "equidistant"])
def test_a_rectified_image_takes_p_and_no_distortion(model):
    fit = Calibration.of_info(info(p=P, distortion_model=model)).fit(640, 480, rectified=True)
    assert fit.camera == RECTIFIED and fit.choice.startswith("P with no distortion")
    assert Calibration.of_info(info(p=P)).fit(640, 480).choice.startswith("K with its distortion")


@pytest.mark.parametrize("k", [[0] * 9, [1, 0, 0, 0, 1, 0, 0, 0, 1]])
def test_p_stands_in_for_a_k_that_is_not_filled_in(k):
    assert camera_from_info(info(k=k, p=P), 640, 480) == RECTIFIED


def test_a_file_is_read_as_the_message_is(tmp_path):
    path = tmp_path / "camera.yaml"
    path.write_text(CALIBRATION_FILE + f"projection_matrix: {{data: {P}}}")
    assert read_calibration(path).camera(640, 480, rectified=True) == RECTIFIED
    path.write_text(CALIBRATION_FILE + "fisheye_model: 1")
    with pytest.raises(ValueError, match=r"'fisheye' .* not supported"):
        read_calibration(path).camera(640, 480)


@pytest.mark.parametrize(
    ("pinhole", "is_certain"),
    [
        ((277, 277, 160, 120), True),
        ((3690, 3690, 1917, 1437), True),
        ((0.96, 1.28, 0.5, 0.5), True),
        ((3690, 3690, 319.5, 239.5), False),
        ((615, 615, 50, 239.5), False),
        ((615, 615, 330, 130), None),
        ((185, 185, 319.5, 239.5), None),
    ],
)
def test_implausible_intrinsics_are_doubted(pinhole, is_certain):
    doubt = Calibration(*pinhole).fit(640, 480).doubt
    assert (doubt and doubt.is_certain) is is_certain


def test_a_stated_region_may_lie_anywhere():
    assert Calibration.of_info(info((320, 240, 320, 240))).fit(320, 240).doubt is None


COLUMNS = [600.0, 0, 0, 0, 610, 0, 320, 240, 1]
OPEN3D = json.dumps({"height": 480, "intrinsic_matrix": COLUMNS, "width": 640}, indent="\t")


@pytest.mark.parametrize(
    "text",
    [
        OPEN3D,
        f'{{"extrinsic": [], "intrinsic": {OPEN3D}}}',
        "600 0 320\n0 610 240\n0 0 1\n",
        '"600","0","320"\n"0","610","240"\n"0","0","1"',
        "# K\n6.0e+02,0,3.2e+02\n0,6.1e+02,2.4e+02\n0,0,1",
        "[[600.   0. 320.]\n [  0. 610. 240.]\n [  0.   0.   1.]]",
        "600 0 320 0\n0 610 240 0\n0 0 1 0\n0 0 0 1\n",
    ],
)
def test_open3ds_json_and_plain_matrices(tmp_path, text):
    (tmp_path / "K").write_text(text)
    assert read_calibration(tmp_path / "K").camera(640, 480) == Camera(600, 610, 320, 240, 640, 480)


def test_a_matrix_saved_by_numpy(tmp_path):
    np.save(tmp_path / "K.npy", RECTIFIED.matrix)
    assert read_calibration(tmp_path / "K.npy").camera(640, 480) == RECTIFIED


@pytest.mark.parametrize("text", ["600,5 0 320\n0 610 240\n0 0 1", "600 0 0\n0 610 0\n320 240 1"])
def test_a_matrix_that_could_be_misread_is_refused(tmp_path, text):
    (tmp_path / "K.txt").write_text(text)
    with pytest.raises(ValueError, match=r"3x3 matrix|row by row"):
        read_calibration(tmp_path / "K.txt")
