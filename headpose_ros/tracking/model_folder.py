"""Where the models lie: shipped with the package, or in a folder that `headpose train` wrote."""

import json
from pathlib import Path

SHIPPED = Path(__file__).parents[1] / "models"
FORMAT_VERSION = 1

MANIFEST = "manifest.json"
DETECTOR = "detector.onnx"
POSE_NETWORK = "pose.onnx"
BLOB_NETWORK = "pose-blobs.onnx"  # optional: the pose network, trained further on blurred heads
HEAD_MODEL = "head.npz"


def open_model_folder(folder: str) -> Path:
    """The folder, or the shipped one for "", once it is known to be whole and of our format."""
    path = Path(folder).expanduser() if folder else SHIPPED
    needed = (MANIFEST, DETECTOR, POSE_NETWORK, HEAD_MODEL)
    if missing := [name for name in needed if not (path / name).is_file()]:
        raise ValueError(f"{path} is not a model folder: it lacks {', '.join(missing)}")
    try:
        version = json.loads((path / MANIFEST).read_bytes())["format_version"]
    except (ValueError, KeyError, TypeError) as error:
        raise ValueError(f"{path / MANIFEST} states no format_version") from error
    if version != FORMAT_VERSION:
        raise ValueError(
            f"{path} has model format {version!r}; this headpose reads format {FORMAT_VERSION}"
        )
    return path


def write_manifest(folder: Path, **origin: object) -> None:
    """Mark a folder as a model folder, and note how its models were made."""
    manifest = {"format_version": FORMAT_VERSION, **origin}
    (folder / MANIFEST).write_text(json.dumps(manifest, indent=2) + "\n")
