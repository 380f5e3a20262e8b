"""The suites as an outsider runs them. A loopback server stands in for ICT-FaceKit's makers."""

import runpy
import sys
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from threading import Thread

import numpy as np
import pytest

from headpose_ros.evaluation.accuracy import face_kit
from headpose_ros.evaluation.accuracy.real import RECORDINGS

VERTICES_CM = np.random.default_rng(0).uniform(-9, 9, (26719, 3)).round(3)
SHIFTS_CM = {"generic_neutral_mesh": 0, "identity000": 1, "identity001": -2, "jawOpen": 0.5}
# A quadrilateral of skin, one of a tooth, and a triangle of an eye.
POLYGONS = "f 1/1 2/2 3/3 4/4\nf 17040/1 17041/2 17042/3 17043/4\nf 21452/1 21453/2 23022/3\n"


class Maker(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@pytest.fixture
def site(tmp_path, monkeypatch):
    """The served folder, for a user who has no data and an empty cache."""
    (folder := tmp_path / "FaceXModel").mkdir()
    for name, shift_cm in SHIFTS_CM.items():
        layout = {"header": "# ICT FaceKit\n\nmtllib a.mtl", "footer": f"vt 0 1\n{POLYGONS}"}
        np.savetxt(
            folder / f"{name}.obj", VERTICES_CM + shift_cm, "v %g %g %g", comments="", **layout
        )
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("HEADPOSE_DATA", raising=False)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(face_kit, "user_cache", lambda: tmp_path / "cache")
    monkeypatch.setattr(face_kit, "IDENTITY_MODES", 2)
    with HTTPServer(("127.0.0.1", 0), partial(Maker, directory=folder)) as server:
        monkeypatch.setattr(face_kit, "SITE", f"http://127.0.0.1:{server.server_port}")
        Thread(target=partial(server.serve_forever, poll_interval=0.01)).start()
        yield folder
        server.shutdown()
    face_kit.load_face_kit.cache_clear()


@pytest.fixture
def suite(site, monkeypatch):
    def run(name, *words):
        monkeypatch.setattr(sys, "argv", [name, *words])
        runpy.run_module(f"headpose_ros.evaluation.{name}", run_name="__main__")

    return run


def test_the_face_kit_is_fetched_once(site, tmp_path):
    face_kit.load_face_kit(tmp_path)
    (site / "jawOpen.obj").unlink()
    kit = face_kit.load_face_kit(tmp_path / "elsewhere")
    assert kit.neutral.shape == (15602, 3)
    np.testing.assert_allclose(kit.neutral[[0, 14062]], VERTICES_CM[[0, 21451]] / 100, 1e-6)
    np.testing.assert_allclose(kit.identity_modes[:, 978, 0], [0.01, -0.02], 1e-3)
    np.testing.assert_allclose(kit.jaw_open, np.full((1, 15602, 3), 0.005), 1e-3)
    assert kit.triangles.tolist() == [[0, 1, 2], [0, 2, 3], [14062, 14063, 14832]]


@pytest.mark.parametrize("served", [None, "v 1 2 3\nv 4 5 6\n"])
def test_a_failed_fetch_is_one_line_and_keeps_nothing(suite, site, tmp_path, capsys, served):
    (site / "identity001.obj").unlink()
    if served:
        (site / "identity001.obj").write_text(served)
    with pytest.raises(SystemExit, match="2"):
        suite("accuracy", "--sets", "0.6 m")
    (line,) = capsys.readouterr().err.splitlines()
    assert "need ICT-FaceKit" in line and not (tmp_path / "cache").exists()


@pytest.mark.parametrize(
    ("name", "option", "sets"),
    [("accuracy", "--sets", list(RECORDINGS)), ("people", "--parts", ["real", "merging"])],
)
def test_each_missing_recording_is_skipped_with_one_line(suite, capsys, name, option, sets):
    suite(name, "", option, *sets)  # as "$HEADPOSE_DATA" is when it is not set
    lines = capsys.readouterr().out.splitlines()
    assert [line.partition(": skipped, since there is no ")[0] for line in lines] == sets
