"""Compilation of per-frame loops, cached across runs."""

import hashlib
import os
import sys
import tempfile
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from pickle import UnpicklingError
from typing import Any, TypeVar, cast

import numba
from numba.core.caching import FunctionCache

Function = TypeVar("Function", bound=Callable)

_KERNEL_PACKAGES = ("geometry", "tracking", "simulation")
_CONFIG: Any = numba.config  # its names are made at run time


def compiled(function: Function) -> Function:
    """Compile on first call. It may use what is in its own file and in `_KERNEL_PACKAGES`."""
    # No fastmath: with it, code rounds differently when fresh and when loaded from the cache.
    jitted: Any = numba.njit(error_model="numpy", nogil=True)(function)
    if root := _cache_root():
        users_folder = _CONFIG.CACHE_DIR
        _CONFIG.CACHE_DIR = str(root / _digest())
        with suppress(RuntimeError):  # the disk is full: compile at every start
            jitted._cache = _ForgivingCache(function)
        _CONFIG.CACHE_DIR = users_folder
    return cast(Function, jitted)


class _ForgivingCache(FunctionCache):
    """Numba's own raises at every start once a power cut has left one of its files empty."""

    def load_overload(self, *arguments: Any) -> Any:
        try:
            return super().load_overload(*arguments)
        except (EOFError, OSError, UnpicklingError):
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, *arguments: Any) -> None:
        with suppress(EOFError, OSError, UnpicklingError):
            super().save_overload(*arguments)


@cache
def _cache_root() -> Path | None:
    """The user's cache or, for a service that has no home to write in, a temporary folder."""
    with suppress(OSError, RuntimeError):
        home = Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache")
        folder = Path(_CONFIG.CACHE_DIR or home.expanduser() / "headpose")
        folder.mkdir(parents=True, exist_ok=True)
        if os.access(folder, os.W_OK):
            return folder
    if sys.platform == "win32":  # where owners cannot be checked like this
        return None
    with suppress(OSError):
        folder = Path(tempfile.gettempdir(), f"headpose-{os.geteuid()}")
        folder.mkdir(0o700, exist_ok=True)
        # What is cached gets run, so nobody else may have made the folder or be able to fill it.
        found = folder.lstat()
        if found.st_uid == os.geteuid() and not found.st_mode & 0o077:
            return folder
    return None


@cache
def _digest() -> str:
    """Numba misses an edit to a callee or a constant in another file, so the cache's folder is
    named by every file that a compiled function may take one from."""
    package = Path(__file__).parent
    sources = sorted(path for name in _KERNEL_PACKAGES for path in (package / name).rglob("*.py"))
    return hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()[:16]
