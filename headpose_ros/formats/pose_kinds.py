"""Tells tracked poses from truth and labels. Launch files import this, so it needs no library."""

import csv
from pathlib import Path

from headpose_ros.formats.output import OutputKind, start_of

# Every version's pose files start so. New columns go at the end.
FIRST_COLUMNS = "stamp,frame_id,id,x,y,z,qx,qy,qz,qw,yaw,pitch,roll,confidence"

TRUTH_FILE = "truth.csv"  # in a recording's folder
LABELS_SUFFIX = ".labels.csv"  # after a recording's name
TRUTH, LABEL = "truth", "label"  # the source of poses that are not the tracker's answer


def _source_of(path: Path) -> str | None:
    """That of a pose file's first row; empty if it has none; None if we did not write the file."""
    lines = start_of(path).replace("\0", "").splitlines()[:2]
    if not lines or not lines[0].startswith(FIRST_COLUMNS):
        return None
    return next(csv.DictReader(lines), {}).get("source") or ""


def is_reference(path: Path) -> bool:
    """Whether a file holds truth or labels, by its name or its contents."""
    is_named_so = path.name.lower() == TRUTH_FILE or path.name.lower().endswith(LABELS_SUFFIX)
    return is_named_so or _source_of(path) in (TRUTH, LABEL)


TRACKED_POSES = OutputKind(
    "a file of tracked poses",
    lambda path: _source_of(path) is not None and not is_reference(path),
    # Without the column `source`, true poses look just like tracked ones.
    is_ambiguous=lambda path: start_of(path).splitlines()[:1] == [FIRST_COLUMNS],
)
LABELS = OutputKind(
    "a file of model-labelled poses, and may hold true ones",
    lambda path: _source_of(path) == LABEL or TRACKED_POSES.matches(path),
    is_kept=True,
)
