"""Pictures written as a video, at the rate of their stamps."""

from pathlib import Path

import cv2
import numpy as np

_CODECS = {".mp4": "mp4v", ".avi": "MJPG"}
_FRAMES_FOR_RATE = 10
_DEFAULT_RATE_HZ = 30.0


class VideoFile:
    """Holds back the first few pictures, until their stamps have shown the frame rate."""

    def __init__(self, path: Path) -> None:
        if path.suffix.lower() not in _CODECS:
            raise ValueError(f"a video's name must end in {' or '.join(_CODECS)}, not {path.name}")
        self._path = path
        self._held: list[tuple[np.ndarray, float]] = []
        self._writer: cv2.VideoWriter | None = None
        self._size = (0, 0)

    def add(self, picture: np.ndarray, stamp: float) -> None:
        self._held.append((picture, stamp))
        if self._writer or len(self._held) >= _FRAMES_FOR_RATE:
            self._flush()

    def close(self) -> None:
        if self._held:
            self._flush()
        if self._writer:
            self._writer.release()

    def _flush(self) -> None:
        self._writer = self._writer or self._open()
        for picture, _ in self._held:
            self._writer.write(cv2.resize(picture, self._size))  # a bag's resolution can change
        self._held.clear()

    def _open(self) -> cv2.VideoWriter:
        intervals = np.diff([stamp for _, stamp in self._held])
        intervals = intervals[intervals > 0]
        rate_hz = 1 / np.median(intervals) if len(intervals) else _DEFAULT_RATE_HZ
        self._size = self._held[0][0].shape[1::-1]
        codec = cv2.VideoWriter.fourcc(*_CODECS[self._path.suffix.lower()])
        writer = cv2.VideoWriter(
            str(self._path), codec, round(np.clip(rate_hz, 1, 300)), self._size
        )
        if not writer.isOpened():
            raise ValueError(f"this build of OpenCV cannot write {self._path.suffix} videos")
        return writer
