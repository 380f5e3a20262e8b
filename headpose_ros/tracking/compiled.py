"""Compilation of per-frame loops, cached across runs."""

import hashlib
import os
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable)

_CONFIG: Any = numba.config  # its names are made at run time


@cache
def _cache_folder(package: Path) -> str:
    """Numba misses an edit to a callee in another file, so the folder is named by all of them."""
    sources = sorted({*package.glob("*.py"), *Path(__file__).parent.glob("*.py")})
    digest = hashlib.sha256(b"".join(path.read_bytes() for path in sources))
    home = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    return str(Path(_CONFIG.CACHE_DIR or home / "headpose") / digest.hexdigest()[:16])


def compiled(function: Function) -> Function:
    """Compile on first call. A compiled function calls only those of its package or of this one."""
    # No fastmath: with it, code rounds differently when fresh and when loaded from the cache.
    jitted = numba.njit(error_model="numpy", nogil=True)(function)
    users_folder = _CONFIG.CACHE_DIR
    _CONFIG.CACHE_DIR = _cache_folder(Path(function.__code__.co_filename).parent)
    try:
        jitted.enable_caching()
    except RuntimeError:
        pass  # Nowhere is writable: compile at every start.
    finally:
        _CONFIG.CACHE_DIR = users_folder
    return cast(Function, jitted)
