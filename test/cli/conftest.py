from typing import NamedTuple

import pytest

from headpose_ros.cli.main import main


class Result(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture
def headpose(capfd):
    """Runs the command in this process."""

    def run(*words):
        return Result(main([str(word) for word in words]), *capfd.readouterr())

    return run


@pytest.fixture(scope="session")
def bag(tmp_path_factory):
    """A second of one simulated head, with its truth, before a camera that swings."""
    path = tmp_path_factory.mktemp("simulated") / "bag"
    assert (
        main(["simulate", str(path), "--sensor", "kinect", "--seconds", "1", "--pan", "0.5"]) == 0
    )
    return path
