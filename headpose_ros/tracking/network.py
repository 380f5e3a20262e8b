"""Runs an ONNX network on one thread."""

import os
from pathlib import Path

import numpy as np

# ONNX Runtime's official builds report to their maker, unless this is set before they load.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
import onnxruntime


class Network:
    def __init__(self, path: Path) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        try:
            self._session = onnxruntime.InferenceSession(
                str(path), options, providers=["CPUExecutionProvider"]
            )
        except Exception as error:  # ONNX Runtime's errors share no narrower base
            raise ValueError(f"{path} is not a usable ONNX network: {error}") from error
        self._outputs = [output.name for output in self._session.get_outputs()]

    def __call__(self, channels: np.ndarray) -> list[np.ndarray]:
        return self._session.run(self._outputs, {"channels": channels})
