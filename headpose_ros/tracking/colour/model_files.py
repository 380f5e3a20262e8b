"""The two colour models: who makes them, and where `headpose setup` puts them."""

import os
from pathlib import Path
from typing import NamedTuple


class ModelFile(NamedTuple):
    name: str
    url: str
    sha256: str

    @property
    def path(self) -> Path:
        return models_folder() / self.name


FACE_MESH = ModelFile(  # MediaPipe's, by Google, Apache-2.0
    "face_landmark.tflite",
    "https://storage.googleapis.com/mediapipe-assets/face_landmark.tflite",
    "1055cb9d4a9ca8b8c688902a3a5194311138ba256bcc94e336d8373a5f30c814",
)
YUNET = ModelFile(  # by Shiqi Yu et al., MIT
    "face_detection_yunet_2023mar.onnx",
    "https://huggingface.co/opencv/face_detection_yunet/resolve/main/"
    "face_detection_yunet_2023mar.onnx",
    "8f2383e4dd3cfbb4553ea8718107fc0423210dc964f9f4280604804ed2552fa4",
)
MODEL_FILES = (FACE_MESH, YUNET)


def models_folder() -> Path:
    """With the user's data, not their cache: a robot may have no way to fetch them again."""
    if chosen := os.environ.get("HEADPOSE_COLOR_MODELS"):
        return Path(chosen)
    # Not Path.expanduser, which raises for a service that has no home.
    data = os.environ.get("XDG_DATA_HOME") or os.path.expanduser("~/.local/share")  # noqa: PTH111
    return Path(data, "headpose")
