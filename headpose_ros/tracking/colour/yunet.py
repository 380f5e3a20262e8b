"""YuNet (Shiqi Yu et al., MIT) finds faces and their five landmarks in a picture."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from headpose_ros.tracking.colour.model_files import YUNET

HUB_REPOSITORY, HUB_FILE = "opencv/face_detection_yunet", YUNET.name
STRIDES_PX = (8, 16, 32)
LEAST_SCORE = 0.6

_OUTPUTS = [f"{kind}_{stride}" for stride in STRIDES_PX for kind in ("cls", "obj", "kps")]


class Detection(NamedTuple):
    pixels: np.ndarray  # (5, 2), in the order of LANDMARK_NAMES
    score: float


class YuNet:
    """Read out here, since OpenCV's own FaceDetectorYN cannot load it before version 4.8."""

    def __init__(self, file: str) -> None:
        path = Path(file).expanduser() if file else YUNET.path
        if not (file or path.is_file()):
            path = _from_hub()
        if not path.is_file():
            raise ValueError(f"fallback_model: there is no file {path}")
        try:
            self._network = cv2.dnn.readNetFromONNX(str(path))
            self.faces(np.zeros((STRIDES_PX[-1], STRIDES_PX[-1], 3), np.uint8))
        except (cv2.error, ValueError) as error:
            raise ValueError(f"fallback_model: {path} is not YuNet's {HUB_FILE}") from error

    def faces(self, picture: np.ndarray) -> list[Detection]:
        """The surest first. The picture is BGR, its sides multiples of the last stride."""
        self._network.setInput(picture.transpose(2, 0, 1)[None].astype(np.float32, order="C"))
        outputs, votes, scores = self._network.forward(_OUTPUTS), [], []
        for level, stride_px in enumerate(STRIDES_PX):
            is_face, is_object, offsets = outputs[3 * level : 3 * level + 3]
            score = np.sqrt(is_face * is_object).ravel()
            (cells,) = np.nonzero(score > LEAST_SCORE)
            if not len(cells):
                continue
            corners = np.column_stack(np.divmod(cells, picture.shape[1] // stride_px)[::-1])
            votes.append((offsets.reshape(-1, 5, 2)[cells] + corners[:, None]) * stride_px)
            scores.append(score[cells])
        return list(_merged(np.concatenate(votes), np.concatenate(scores))) if votes else []


def _merged(votes: np.ndarray, scores: np.ndarray) -> Iterator[Detection]:
    """Several cells see each face. Their mean is steadier than the best of them."""
    while len(scores):
        best = votes[scores.argmax()]
        same = np.abs(votes - best).mean((1, 2)) <= np.ptp(best, axis=0).max()
        weights = scores[same] - LEAST_SCORE
        yield Detection(np.average(votes[same], 0, weights), float(scores.max()))
        votes, scores = votes[~same], scores[~same]


def _from_hub() -> Path:
    """From the hub's cache where it can, so that only the first start needs a network."""
    otherwise = f"run `headpose setup`, or set fallback_model to a copy of {HUB_FILE}"
    try:
        from huggingface_hub import hf_hub_download, try_to_load_from_cache
    except ImportError:
        raise ValueError(
            f"fallback needs YuNet: pip install huggingface_hub, {otherwise}"
        ) from None
    try:
        cached = try_to_load_from_cache(HUB_REPOSITORY, HUB_FILE)
        return Path(
            cached if isinstance(cached, str) else hf_hub_download(HUB_REPOSITORY, HUB_FILE)
        )
    except Exception as error:  # the hub's errors share no narrower base
        raise ValueError(
            f"fallback could not fetch {HUB_REPOSITORY} from the Hugging Face hub "
            f"({type(error).__name__}): connect to it once, {otherwise}"
        ) from error
