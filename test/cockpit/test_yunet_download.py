"""Against a stand-in for the Hugging Face hub on loopback."""

import os
import subprocess
import sys
from hashlib import sha256
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from threading import Thread

import pytest

from headpose_ros.tracking.colour.yunet import HUB_FILE, HUB_REPOSITORY, YuNet


class Hub(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.server.requests += 1
        is_there = self.server.model and self.path == f"/{HUB_REPOSITORY}/resolve/main/{HUB_FILE}"
        self.send_response(200 if is_there else 404)
        self.send_header("X-Repo-Commit", 40 * "1")
        self.send_header("ETag", sha256(self.server.model).hexdigest())
        self.send_header("Content-Length", len(self.server.model))
        self.end_headers()

    def do_GET(self):
        self.do_HEAD()
        self.wfile.write(self.server.model)


@pytest.fixture
def hub(tmp_path):
    pytest.importorskip("huggingface_hub")
    with HTTPServer(("127.0.0.1", 0), Hub) as server:
        server.model, server.requests = b"", 0
        environment = {k: v for k, v in os.environ.items() if not k.startswith("HF_")}
        environment |= {"HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}"}
        environment |= {"HF_HOME": str(tmp_path), "no_proxy": "127.0.0.1"}
        environment |= {"HEADPOSE_COLOR_MODELS": str(tmp_path)}
        command = [sys.executable, "-c", f"from {YuNet.__module__} import YuNet; YuNet('')"]
        server.load = lambda: subprocess.run(
            command, env=environment, cwd=Path(__file__).parents[2], capture_output=True, text=True
        )
        Thread(target=server.serve_forever).start()
        yield server
        server.shutdown()


def test_it_is_fetched_once(hub, data):
    hub.model = (data / "models" / HUB_FILE).read_bytes()
    assert hub.load().returncode == 0
    requests = hub.requests
    assert hub.load().returncode == 0 and hub.requests == requests > 0


def test_a_failed_fetch_says_what_to_do(hub):
    assert "set fallback_model to a copy of" in hub.load().stderr.splitlines()[-1]


def test_without_the_hubs_client_it_says_what_to_install(monkeypatch, tmp_path):
    monkeypatch.setenv("HEADPOSE_COLOR_MODELS", str(tmp_path))
    monkeypatch.setitem(sys.modules, "huggingface_hub", None)
    with pytest.raises(ValueError, match="pip install huggingface_hub"):
        YuNet("")
