"""MediaPipe FaceMesh, in a process and a venv of its own, since it pins old libraries."""

import json
import logging
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import IO, Any

import numpy as np

from headpose_ros.evaluation.user_cache import user_cache

VERSION = "0.10.21"  # the last with bundled weights


def facemesh_python() -> Path:
    """The Python of a venv in the user's cache, which the first call makes."""
    venv = user_cache() / f"facemesh-{VERSION}"
    python, done = venv / "bin" / "python", venv / "installed"
    if not done.exists():
        logging.warning("installing mediapipe %s into %s", VERSION, venv)
        for command in (
            [sys.executable, "-m", "venv", "--clear", str(venv)],
            [str(python), "-I", "-m", "pip", "install", "--quiet", f"mediapipe=={VERSION}"],
        ):
            if subprocess.run(command, check=False).returncode:
                raise ValueError(
                    f"could not install mediapipe {VERSION}, which needs Python 3.9 to 3.12; "
                    "give a Python that has it with --peer-python"
                )
        done.touch()
    return python


class FaceMesh:
    def __init__(self, process: subprocess.Popen, log: IO[str]) -> None:
        self._process, self._log = process, log
        if (version := self._answer()) != VERSION:
            raise ValueError(f"the peer must be mediapipe {VERSION}, not {version}")

    def time_frames(self, mode: str, count: int) -> list[float]:
        """Seconds for each of the next frames, `tracking` or `detecting`. All must show a face."""
        print(mode, count, file=self._process.stdin, flush=True)
        seconds, found = zip(*self._answer(), strict=True)
        if not all(found):
            raise ValueError("FaceMesh lost the face, so its time means nothing; adjust --window")
        return list(seconds)

    def _answer(self) -> Any:
        if self._process.stdout and (line := self._process.stdout.readline()):
            return json.loads(line)
        last_words = Path(self._log.name).read_text().strip().rpartition("\n")[2]
        raise ValueError(f"FaceMesh did not run: {last_words}")


@contextmanager
def start_facemesh(python: Path, pictures: Sequence[np.ndarray]) -> Iterator[FaceMesh]:
    """FaceMesh, ready to run on these RGB pictures. It inherits this process's pinned core."""
    worker = Path(__file__).with_name("facemesh_worker.py")
    with NamedTemporaryFile(suffix=".npy") as file, NamedTemporaryFile("w") as log:
        np.save(file.name, pictures)
        pipes: Any = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": log}
        with subprocess.Popen([python, "-I", worker, file.name], text=True, **pipes) as process:
            try:
                yield FaceMesh(process, log)
            finally:
                process.kill()
