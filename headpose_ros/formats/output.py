"""Output that appears whole or not at all."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory


@contextmanager
def whole_or_nothing(path: Path) -> Iterator[Path]:
    """A place to write a file or folder, which is moved to `path` if the block ends well."""
    if path.is_dir():
        raise ValueError(f"cannot write {path}: a folder of that name exists")
    if path.is_char_device() or path.is_fifo():  # /dev/stdout, say, must not be replaced
        yield path
        return
    target = path.resolve()
    if not target.parent.is_dir():
        raise ValueError(f"cannot write {path}: there is no folder {path.parent}")
    if not os.access(target.parent, os.W_OK):
        raise ValueError(f"cannot write {path}: the folder {target.parent} is not writable")
    with TemporaryDirectory(prefix=".partial-", dir=target.parent) as folder:
        partial = Path(folder, target.name)
        yield partial
        partial.replace(target)
