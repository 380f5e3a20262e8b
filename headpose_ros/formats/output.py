"""The one guard for outputs: they appear whole or not at all, and replace only their own kind."""

import logging
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple, TextIO


class OutputKind(NamedTuple):
    """Says which existing files an output may take the place of."""

    words: str  # as in "it is not ..."
    matches: Callable[[Path], bool]
    is_kept: bool = False  # the earlier file is set aside, because someone may have edited it
    is_ambiguous: Callable[[Path], bool] = lambda path: False  # so is one that may be another kind


NEW = OutputKind("empty", lambda path: False)


def text_kind(words: str, start: str) -> OutputKind:
    """Files that begin with this text."""
    return OutputKind(words, lambda path: start_of(path).startswith(start))


def start_of(path: Path) -> str:
    """Enough of any file to tell whether we wrote it."""
    with path.open(encoding="utf-8", errors="replace") as file:
        return file.read(4096)


def is_stream(path: Path) -> bool:
    """A terminal or a pipe, or a name such as /dev/stdout, whichever file that leads to."""
    if path.is_char_device() or path.is_fifo():
        return True
    if not (path.is_symlink() and path.exists()):
        return False
    return path.parent.resolve().match("/proc/*/fd") or is_stream(path.parent / path.readlink())


def checked_target(path: Path, kind: OutputKind) -> Path:
    """The file behind any links, once it is known that writing there would destroy nothing."""
    if path.is_dir():
        raise ValueError(f"cannot write {path}: a folder of that name exists")
    target = Path(os.path.realpath(path))  # Path.resolve raises a RuntimeError for a loop
    if target.is_symlink():
        raise ValueError(f"cannot write {path}: its links lead round in a loop")
    if not target.parent.is_dir():
        raise ValueError(f"cannot write {path}: there is no folder {path.parent}")
    if not os.access(target.parent, os.W_OK):
        raise ValueError(f"cannot write {path}: the folder {target.parent} is not writable")
    if target.exists() and not (target.is_file() and (_is_empty(target) or kind.matches(target))):
        raise ValueError(
            f"{path} will not be overwritten, since it is not {kind.words}; "
            "choose another name, or move that file away"
        )
    return target


def set_aside(path: Path) -> Path | None:
    """Renames poses.csv to poses.1.csv, or the first such name that is free."""
    if not path.exists() or _is_empty(path):
        return None
    return path.rename(free_name(path))


def free_name(path: Path) -> Path:
    stem, suffix = (path.name, "") if path.is_dir() else (path.stem, path.suffix)
    names = (path.with_name(f"{stem}.{number}{suffix}") for number in count(1))
    return next(name for name in names if not os.path.lexists(name))


@contextmanager
def whole_or_nothing(path: Path, kind: OutputKind = NEW) -> Iterator[Path]:
    """A place to write a file or folder, which is moved to `path` if the block ends well."""
    target = checked_target(path, kind)
    with TemporaryDirectory(prefix=".partial-", dir=target.parent) as folder:
        partial = Path(folder, target.name)
        yield partial
        checked_target(path, kind)  # something may have been saved there meanwhile
        is_kept = kind.is_kept or (target.exists() and kind.is_ambiguous(target))
        if is_kept and (earlier := set_aside(target)):
            logging.warning("the earlier %s is now %s", path, earlier.name)
        partial.replace(target)


@contextmanager
def text_output(path: Path, kind: OutputKind) -> Iterator[TextIO]:
    """A text file that is whole or nothing. A stream is appended to."""
    if is_stream(path):
        with path.open("a", encoding="utf-8", newline="") as stream:
            yield stream
        return
    with (
        whole_or_nothing(path, kind) as partial,
        partial.open("w", encoding="utf-8", newline="") as file,
    ):
        yield file


def _is_empty(path: Path) -> bool:
    return path.stat().st_size == 0
