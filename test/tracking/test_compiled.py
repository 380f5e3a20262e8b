import os
import subprocess
import sys
from pathlib import Path

import pytest

import headpose_ros

PROGRAM = """
from headpose_ros.compiled import compiled

@compiled
def double(number):
    return 2 * number

assert double(21) == 42
print(len(double.stats.cache_hits))
"""


@pytest.fixture
def is_loaded_from_cache(tmp_path):
    """Runs a compiled function in a new process, with this home and tmp_path as TMPDIR."""
    program = tmp_path / "program.py"
    program.write_text(PROGRAM)

    def run(home):
        paths = [str(Path(headpose_ros.__file__).parents[1]), *sys.path]
        environment = os.environ | {"HOME": str(home), "TMPDIR": str(tmp_path)}
        environment |= {"XDG_CACHE_HOME": "", "NUMBA_CACHE_DIR": "", "PYTHONPATH": ":".join(paths)}
        return bool(int(subprocess.check_output([sys.executable, program], env=environment)))

    return run


def test_a_cache_emptied_by_a_power_cut_mends_itself(is_loaded_from_cache, tmp_path):
    assert not is_loaded_from_cache(tmp_path)
    for file in (tmp_path / ".cache" / "headpose").rglob("*.nb?"):
        file.write_bytes(b"")
    assert [is_loaded_from_cache(tmp_path) for _ in range(2)] == [False, True]


def test_without_a_home_only_a_private_temporary_folder_is_used(is_loaded_from_cache, tmp_path):
    assert [is_loaded_from_cache(os.devnull) for _ in range(2)] == [False, True]
    (tmp_path / f"headpose-{os.geteuid()}").chmod(0o777)
    assert not is_loaded_from_cache(os.devnull)
