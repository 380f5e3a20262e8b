"""The folder that training writes to: what may be there already, and what can be gone on from."""

import hashlib
import json
import logging
from contextlib import suppress
from pathlib import Path

from headpose_ros.formats.output import free_name
from headpose_ros.tracking.model_folder import MANIFEST

PACKAGE = Path(__file__).parents[1]
# Samples and checkpoints depend on the code in these.
_SOURCES = ("geometry", "simulation", "tracking", "training")


def open_workspace(folder: Path, seed: int) -> Path:
    """The place for samples and checkpoints. Finished models in `folder` are first set aside."""
    files = [path for path in folder.glob("*") if path.is_file()]
    is_finished = (folder / MANIFEST).exists()
    if (files and not (folder / "work").is_dir()) or (is_finished and not _is_rebuilt(folder)):
        raise ValueError(
            f"{folder} holds fine-tuned models or other files, which will not be overwritten; "
            "choose another --output"
        )
    if is_finished:
        earlier = free_name(folder.resolve())
        earlier.mkdir()
        for path in sorted(files, key=lambda path: path.name == MANIFEST):
            path.rename(earlier / path.name)
        logging.warning("the earlier models of %s are now in %s", folder, earlier)
    work = folder / "work" / f"seed-{seed}-{_code_digest()}"
    work.mkdir(parents=True, exist_ok=True)
    return work


def _is_rebuilt(folder: Path) -> bool:
    """Whether its models came from a recipe alone."""
    with suppress(ValueError, TypeError):
        return "recipe" in json.loads((folder / MANIFEST).read_bytes())
    return False


def _code_digest() -> str:
    sources = sorted(path for name in _SOURCES for path in (PACKAGE / name).rglob("*.py"))
    return hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()[:8]
