"""Fetch the two colour models from their makers, check them, and compile the tracker.

Run it once after installing or upgrading, as the user who will run headpose.
"""

import hashlib
from argparse import ArgumentParser, Namespace
from http.client import HTTPException
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO
from urllib.request import urlopen

if TYPE_CHECKING:
    from headpose_ros.tracking.colour.model_files import ModelFile

_TIMEOUT_S = 20
_MAX_MODEL_BYTES = 20 << 20  # ten times the larger one


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--from",
        dest="source",
        type=Path,
        metavar="FOLDER",
        help="take the models from here, with no network",
    )


def run(arguments: Namespace) -> int:
    from headpose_ros.tracking.colour import model_files

    faults = []
    for model in model_files.MODEL_FILES:
        try:
            print(f"{model.path}: {_install(model, arguments.source)}", flush=True)
        except (HTTPException, OSError, ValueError) as error:
            faults.append(f"{model.name} from {arguments.source or model.url}: {error}")

    print("Compiling the tracker, which can take a minute.", flush=True)
    _compile()
    if faults:
        raise ValueError(
            f"could not install {'; nor '.join(faults)}. Depth works without it. With no network, "
            "fetch the files elsewhere and run: headpose setup --from FOLDER"
        )
    print("Ready.")
    return 0


def _install(model: "ModelFile", source: Path | None) -> str:
    """Returns what was done, in words."""
    from headpose_ros.formats.output import OutputKind, whole_or_nothing

    if model.path.is_file() and _is_genuine(model.path.read_bytes(), model):
        return "already there"
    with _open(model, source) as file:
        data = file.read(_MAX_MODEL_BYTES)
    if not _is_genuine(data, model):
        raise ValueError(f"it is damaged or another file, as its SHA-256 is not {model.sha256}")
    model.path.parent.mkdir(parents=True, exist_ok=True)
    damaged_copy = OutputKind("a model", lambda path: True, is_kept=True)
    with whole_or_nothing(model.path, damaged_copy) as partial:
        partial.write_bytes(data)
    return "installed"


def _open(model: "ModelFile", source: Path | None) -> BinaryIO:
    return (source / model.name).open("rb") if source else urlopen(model.url, timeout=_TIMEOUT_S)


def _is_genuine(data: bytes, model: "ModelFile") -> bool:
    return hashlib.sha256(data).hexdigest() == model.sha256


def _compile() -> None:
    from headpose_ros.node.loading import warm_tracker
    from headpose_ros.settings import Settings

    warm_tracker(Settings())
