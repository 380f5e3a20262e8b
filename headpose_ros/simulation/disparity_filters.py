"""What stereo cameras and their drivers do to disparity. In each image, 0 is no reading."""

import cv2
import numpy as np

from headpose_ros.compiled import compiled


def blurred(disparity: np.ndarray, trust: np.ndarray, sigma_px: float, edge: float) -> np.ndarray:
    """Steps in disparity well under `edge` are smoothed away, and larger ones only rounded.

    A pixel pulls its neighbours by its `trust`.
    """
    reach = int(2.2 * sigma_px) + 1
    taps = cv2.getGaussianKernel(2 * reach + 1, sigma_px, cv2.CV_32F).ravel()
    trust = trust * (disparity > 0)
    for _ in range(2):
        disparity = cv2.transpose(_blurred_down(disparity, trust, taps, np.float32(edge**-2)))
        trust = cv2.transpose(trust)
    return disparity


def decimated(disparity: np.ndarray, pixel_px: float) -> np.ndarray:
    """The same size, but with one reading for each square of `pixel_px`: the median there."""
    rows, columns = (
        ((np.floor((np.arange(side) + 0.5) / pixel_px) + 0.5) * pixel_px).astype(int)
        for side in disparity.shape
    )
    return cv2.medianBlur(disparity, 3).take(rows, 0, mode="clip").take(columns, 1, mode="clip")


def filled_from_the_left(disparity: np.ndarray, reach_px: int) -> np.ndarray:
    columns = np.arange(disparity.shape[1])
    source = np.maximum.accumulate(columns * (disparity > 0), axis=1)
    return np.take_along_axis(disparity, source, 1) * (columns - source <= reach_px)


def filled_from_around(disparity: np.ndarray, reach_px: int, nearest: bool) -> np.ndarray:
    """Each hole takes the nearest or the farthest reading within reach."""
    around, seen = np.ones((2 * reach_px + 1,) * 2, np.uint8), disparity > 0
    sign = 1 if nearest else -1
    found = cv2.dilate(np.where(seen, sign * disparity, np.float32(-1e9)), around)
    return np.where(seen, disparity, sign * found * (found > -1e9))


@compiled
def _blurred_down(
    disparity: np.ndarray, trust: np.ndarray, taps: np.ndarray, sharpness: np.float32
) -> np.ndarray:
    rows, columns = disparity.shape
    result, reach = np.zeros_like(disparity), len(taps) // 2
    for row in range(rows):
        here, pull = disparity[row], np.zeros(columns, np.float32)
        weights = np.full(columns, 1e-12, np.float32)
        for other in range(max(row - reach, 0), min(row + reach + 1, rows)):
            there, trusted, tap = disparity[other], trust[other], taps[other - row + reach]
            for i in range(columns):
                step = there[i] - here[i]
                weight = tap * trusted[i] / (np.float32(1) + step * step * sharpness)
                pull[i] += weight * step
                weights[i] += weight
        for i in range(columns):
            result[row, i] = here[i] + pull[i] / weights[i] if here[i] > 0 else 0
    return result
