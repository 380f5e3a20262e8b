"""Pictures written as an H.264 video, which browsers play, at the rate of their stamps."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from os.path import realpath
from pathlib import Path
from typing import Any

import av
import cv2
import numpy as np

from headpose_ros.formats.output import OutputKind, whole_or_nothing

_FORMATS = {".mp4": "mp4", ".avi": "avi"}
_COMMENT = "drawn by headpose"  # tells our videos from a user's own footage
_ENCODER_OPTIONS = {"preset": "ultrafast", "qp": "27"}  # any slower preset costs more than tracking
_FRAMES_FOR_RATE = 10
_DEFAULT_RATE_HZ = 30.0


class VideoFile:
    """Holds back the first few pictures, until their stamps have shown the frame rate."""

    def __init__(self, container: Any) -> None:
        self._container = container
        self._held: list[tuple[np.ndarray, float]] = []
        self._stream: Any = None

    def add(self, picture: np.ndarray, stamp: float) -> None:
        """A BGR picture. It is scaled to the first one's size, as a bag's resolution can change."""
        self._held.append((picture, stamp))
        if self._stream or len(self._held) >= _FRAMES_FOR_RATE:
            self._encode_held()

    def finish(self) -> None:
        if not (self._held or self._stream):
            raise ValueError("there is no frame to make a video of")
        self._encode_held()
        self._container.mux(self._stream.encode(None))
        self._container.close()

    def _encode_held(self) -> None:
        self._stream = self._stream or self._add_stream()
        for picture, _ in self._held:
            self._container.mux(self._stream.encode(self._as_frame(picture)))
        self._held.clear()

    def _as_frame(self, picture: np.ndarray) -> av.VideoFrame:
        """OpenCV converts the colours several times faster than FFmpeg."""
        codec = self._stream.codec_context
        if picture.shape[1::-1] != (size := (codec.width, codec.height)):
            picture = cv2.resize(picture, size, interpolation=cv2.INTER_AREA)
        planes: np.ndarray = cv2.cvtColor(picture, cv2.COLOR_BGR2YUV_I420)
        return av.VideoFrame.from_numpy_buffer(planes, "yuv420p")

    def _add_stream(self) -> Any:
        intervals = np.diff([stamp for _, stamp in self._held])
        intervals = intervals[intervals > 0]
        rate_hz = 1 / np.median(intervals) if len(intervals) else _DEFAULT_RATE_HZ
        stream = self._container.add_stream(
            "h264", round(np.clip(rate_hz, 1, 300)), options=_ENCODER_OPTIONS
        )
        codec = stream.codec_context
        codec.pix_fmt = "yuv420p"  # the one that every player takes; it needs even sides
        codec.height, codec.width = (side + side % 2 for side in self._held[0][0].shape[:2])
        return stream


def _is_ours(path: Path) -> bool:
    if path.suffix.lower() in _FORMATS:
        with suppress(av.FFmpegError, UnicodeError), _open(path, "r") as container:
            return container.metadata.get("comment") == _COMMENT
    return False


def _open(path: Path, mode: Any) -> Any:
    return av.open(str(path), mode, _FORMATS[path.suffix.lower()])


@contextmanager
def video_file(path: Path) -> Iterator[VideoFile]:
    """A video that gets its name only if the block ends well and every frame has been saved."""
    if Path(realpath(path)).suffix.lower() not in _FORMATS:
        raise ValueError(f"a video's name must end in {' or '.join(_FORMATS)}, not {path.name}")
    with whole_or_nothing(path, OutputKind("a video that headpose drew", _is_ours)) as partial:
        container = _open(partial, "w")
        try:
            container.metadata["comment"] = _COMMENT
            yield (video := VideoFile(container))
            video.finish()
        except av.FFmpegError as error:
            raise OSError(error.errno, error.strerror, str(path)) from None
        finally:
            with suppress(av.FFmpegError):
                container.close()
