"""Depth images as files: PNG, TIFF, PGM and numpy's own."""

from pathlib import Path

import cv2
import numpy as np

from headpose_ros.formats.depth import decode_png
from headpose_ros.formats.raw_image import check_size

SUFFIXES = (".png", ".tif", ".tiff", ".pgm", ".npy")


def read_depth(path: Path) -> np.ndarray:
    """uint16 or float32, in whatever unit the file has."""
    suffix = path.suffix.lower()
    if suffix == ".png":
        return decode_png(path.read_bytes())
    if suffix == ".npy":
        return as_depth(map_array(path))
    try:
        pixels = cv2.imdecode(np.fromfile(path, np.uint8), cv2.IMREAD_UNCHANGED)
    except cv2.error:
        pixels = None
    if pixels is None:
        raise ValueError("the image is truncated or damaged")
    return as_depth(pixels)


def map_array(path: Path) -> np.ndarray:
    """A .npy file, of which only what is used is read. Pickled objects are refused."""
    try:
        return np.lib.format.open_memmap(path, mode="r")
    except (ValueError, EOFError, SyntaxError) as error:
        raise ValueError(f"it is no whole .npy file of numbers ({error})") from None


def as_depth(pixels: np.ndarray) -> np.ndarray:
    """Integers of any width as uint16, and floats as float32."""
    if pixels.ndim == 3 and pixels.shape[2] == 1:
        pixels = pixels[..., 0]
    if pixels.ndim != 2:
        raise ValueError(f"depth has rows and columns only, not the shape {pixels.shape}")
    check_size(*pixels.shape[::-1])
    if pixels.dtype.kind not in "uif" or pixels.dtype.itemsize == 1:
        raise ValueError(f"the pixels are {pixels.dtype}, but depth needs 16 bits or more")
    if pixels.dtype.kind == "f":
        with np.errstate(over="ignore"):
            return np.array(pixels, np.float32)
    if pixels.dtype != np.uint16:  # 0 and 65535 both mean no reading
        pixels = np.clip(pixels.astype(np.int64), 0, 65535)
    return np.array(pixels, np.uint16)
