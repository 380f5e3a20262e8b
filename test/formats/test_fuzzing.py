import os
import subprocess
import sys
from pathlib import Path


def test_damage_gives_a_sane_result_or_a_refusal():
    command = [sys.executable, Path(__file__).parents[1] / "fuzz.py", "1000"]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    result = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr[-3000:]
    assert result.stdout.count("refused") == 7
