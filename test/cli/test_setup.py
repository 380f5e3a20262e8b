"""Against a stand-in for the models' makers, on loopback."""

from functools import partial
from hashlib import sha256
from http.server import HTTPServer, SimpleHTTPRequestHandler
from threading import Thread

import pytest

from headpose_ros.tracking.colour import model_files
from headpose_ros.tracking.colour.model_files import ModelFile

FILES = {"mesh.bin": b"a face mesh", "finder.bin": b"a face finder"}


class Maker(SimpleHTTPRequestHandler):
    def log_request(self, *_):
        self.server.requests += 1

    def log_message(self, *_):
        pass


@pytest.fixture
def installed(tmp_path, monkeypatch):
    """Gives the contents of a models' folder that starts empty."""
    monkeypatch.setenv("HEADPOSE_COLOR_MODELS", str(tmp_path / "home" / "models"))
    return lambda: {path.name: path.read_bytes() for path in tmp_path.glob("home/models/*")}


@pytest.fixture
def maker(tmp_path, monkeypatch):
    for name, data in FILES.items():
        (tmp_path / name).write_bytes(data)
    with HTTPServer(("127.0.0.1", 0), partial(Maker, directory=tmp_path)) as server:
        server.requests, site = 0, f"http://127.0.0.1:{server.server_port}"
        models = [
            ModelFile(name, f"{site}/{name}", sha256(data).hexdigest())
            for name, data in FILES.items()
        ]
        monkeypatch.setattr(model_files, "MODEL_FILES", models)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        Thread(target=partial(server.serve_forever, poll_interval=0.01)).start()
        yield server
        server.shutdown()


def test_the_models_are_fetched_once_and_again_when_damaged(headpose, maker, installed):
    assert headpose("setup").status == 0
    assert installed() == FILES
    assert headpose("setup").out.count("already there") == maker.requests == 2
    model_files.MODEL_FILES[0].path.write_bytes(b"a face")
    assert headpose("setup").status == 0
    assert installed().items() >= FILES.items()


@pytest.mark.parametrize(("served", "cause"), [(b"<html>Log in", "SHA-256"), (None, "404")])
def test_a_bad_download_installs_nothing_and_the_rest_is_done(
    headpose, maker, installed, tmp_path, served, cause
):
    (tmp_path / "mesh.bin").unlink()
    if served:
        (tmp_path / "mesh.bin").write_bytes(served)
    result = headpose("setup")
    assert (result.status, result.err.count("\n"), "Compiling" in result.out) == (2, 1, True)
    assert all(words in result.err for words in (cause, "/mesh.bin", "--from FOLDER"))
    assert list(installed()) == ["finder.bin"]


def test_a_folder_needs_no_network_and_is_checked_too(headpose, maker, installed, tmp_path):
    (tmp_path / "finder.bin").write_bytes(b"another file")
    assert "SHA-256" in headpose("setup", "--from", tmp_path).err
    assert (list(installed()), maker.requests) == (["mesh.bin"], 0)


def test_the_makers_own_files_have_the_stated_hashes(headpose, data, installed):
    assert headpose("setup", "--from", data / "models").status == 0
    assert set(installed()) == {model.name for model in model_files.MODEL_FILES}
