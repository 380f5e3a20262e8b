import os
import subprocess
import sys


def test_telemetry_is_off_before_onnx_runtime_loads(tmp_path):
    # A stand-in, since the real one would report to its maker whenever this test fails.
    (tmp_path / "onnxruntime.py").write_text("import os; print(os.getenv('ORT_DISABLE_TELEMETRY'))")
    environment = os.environ | {"PYTHONPATH": os.pathsep.join([str(tmp_path), *sys.path])}
    environment.pop("ORT_DISABLE_TELEMETRY", None)
    command = [sys.executable, "-c", "from headpose_ros import HeadTracker"]
    assert subprocess.check_output(command, env=environment, text=True) == "1\n"
