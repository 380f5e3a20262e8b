"""ICT-FaceKit (USC ICT, MIT), from the data folder or else from its makers' repository."""

from collections.abc import Iterable
from functools import cache
from http.client import HTTPException
from itertools import pairwise
from pathlib import Path
from typing import BinaryIO, NamedTuple
from urllib.request import urlopen

import numpy as np
from tqdm import tqdm

from headpose_ros.evaluation.user_cache import user_cache
from headpose_ros.formats.output import whole_or_nothing

SITE = (
    "https://raw.githubusercontent.com/USC-ICT/ICT-FaceKit/"
    "da5f95a607f5e6b37755b38d3385d7f2853732e5/FaceXModel"
)
FILE_NAME = "ict_facekit.npz"
IDENTITY_MODES = 100
# The skin with the sockets of mouth and eyes, and each eye's white. No teeth, irises or lashes.
KEPT_VERTICES = np.r_[0:14062, 21451:22221, 23021:23791]
_TIMEOUT_S = 20


class FaceKit(NamedTuple):
    """In metres, with x to the person's left, y up and z out of the face."""

    neutral: np.ndarray  # (V, 3)
    triangles: np.ndarray
    identity_modes: np.ndarray  # (100, V, 3), one standard deviation each
    jaw_open: np.ndarray  # (1, V, 3)


@cache
def load_face_kit(data: Path) -> FaceKit:
    path = data / "heads" / FILE_NAME
    if not path.is_file():
        path = user_cache() / FILE_NAME
    if not path.is_file():
        _fetch(path)
    with np.load(path) as kit:
        jaw_open = kit["expression_modes"][kit["expression_names"] == "jawOpen"]
        modes = (each.astype(np.float32) for each in (kit["identity_modes"], jaw_open))
        return FaceKit(kit["neutral"], kit["triangles"], *modes)


def _fetch(path: Path) -> None:
    names = [*(f"identity{number:03}" for number in range(IDENTITY_MODES)), "jawOpen"]
    try:
        with _open("generic_neutral_mesh") as file:
            lines = file.readlines()
        neutral, modes = _vertices_m(lines), []
        for name in tqdm(names, "fetching ICT-FaceKit", leave=False, disable=None):
            with _open(name) as file:
                modes.append((_vertices_m(file) - neutral).astype(np.float16))
    except (HTTPException, OSError, IndexError, ValueError) as error:
        raise ValueError(
            f"the simulated people need ICT-FaceKit, and fetching it from {SITE} failed: {error}"
        ) from None
    path.parent.mkdir(parents=True, exist_ok=True)
    with whole_or_nothing(path) as partial:
        np.savez(
            partial,
            neutral=neutral.astype(np.float32),
            triangles=_triangles(lines),
            identity_modes=modes[:-1],
            expression_modes=modes[-1:],
            expression_names=names[-1:],
        )


def _open(name: str) -> BinaryIO:
    return urlopen(f"{SITE}/{name}.obj", timeout=_TIMEOUT_S)


def _vertices_m(obj_lines: Iterable[bytes]) -> np.ndarray:
    """Reads no further than it must, which spares three quarters of each file."""
    rows = (line for line in obj_lines if line.startswith(b"v "))
    centimetres = np.loadtxt(rows, usecols=(1, 2, 3), max_rows=KEPT_VERTICES[-1] + 1)
    return centimetres[KEPT_VERTICES] / 100


def _triangles(obj_lines: Iterable[bytes]) -> np.ndarray:
    """The polygons between the kept vertices, each as a fan from its first corner."""
    renumbered = {vertex + 1: number for number, vertex in enumerate(KEPT_VERTICES.tolist())}
    triangles = []
    for line in obj_lines:
        if line.startswith(b"f "):
            first, *others = (renumbered.get(int(c.split(b"/")[0])) for c in line.split()[1:])
            if None not in (first, *others):
                triangles += [(first, *edge) for edge in pairwise(others)]
    return np.array(triangles, np.int32)
