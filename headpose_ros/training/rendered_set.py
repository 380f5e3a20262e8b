"""Samples that other processes render into a file, while training has begun on the first ones."""

import multiprocessing
from collections.abc import Callable
from functools import partial
from itertools import islice
from pathlib import Path

import cv2
import numpy as np

from headpose_ros.simulation.anatomy import load_anatomy
from headpose_ros.tracking.model_folder import DETECTOR
from headpose_ros.training.false_leads import false_leads
from headpose_ros.training.samples import FRAME, PATCH, frames, patches, smooth_patches

CHUNK = 250
RECORDS = {"patches": PATCH, "frames": FRAME, "smooth-patches": PATCH}
STEREO_SHARE, FALSE_LEAD_SHARE = 0.44, 0.1  # of the patches
FACELESS_SHARE = 0.31  # of the smooth ones


class RenderedSet:
    """The seed and the folder's anatomy and detector determine it. Finished chunks are kept."""

    def __init__(self, kind: str, count: int, seed: int, models: Path, work: Path, jobs: int = 1):
        path = work / f"{kind}-{seed}-{count}" / "records"
        path.parent.mkdir(parents=True, exist_ok=True)
        self.records = np.memmap(path, RECORDS[kind], "r+" if path.exists() else "w+", shape=count)
        self._pool = multiprocessing.get_context("spawn").Pool(jobs)
        render = partial(_render_chunk, kind, count, seed, models, path)
        self._ends, self._ready = self._pool.imap(render, range(0, count, CHUNK)), 0

    def wait_for(self, count: int) -> None:
        """Until so many of the first records are there."""
        while self._ready < count:
            self._ready = next(self._ends)

    def finished(self) -> np.ndarray:
        self.wait_for(len(self.records))
        return self.records

    def __enter__(self) -> "RenderedSet":
        return self

    def __exit__(self, *_: object) -> None:
        self._pool.terminate()


def _render_chunk(kind: str, count: int, seed: int, models: Path, path: Path, start: int) -> int:
    size, finished = min(CHUNK, count - start), path.with_name(f"{start}.finished")
    if not finished.exists():
        cv2.setNumThreads(1)
        rng = np.random.default_rng([seed, list(RECORDS).index(kind), start])
        records = [
            record
            for source, number in _sources(kind, size, models)
            for record in islice(source(load_anatomy(models), rng), number)
        ]
        with path.open("r+b") as file:
            file.seek(start * RECORDS[kind].itemsize)
            file.write(np.array(records, RECORDS[kind]).tobytes())
        finished.touch()
    return start + size


def _sources(kind: str, size: int, models: Path) -> list[tuple[Callable, int]]:
    if kind == "frames":
        return [(frames, size)]
    if kind == "smooth-patches":
        faceless = int(FACELESS_SHARE * size)
        return [
            (smooth_patches, size - faceless),
            (partial(smooth_patches, faceless=True), faceless),
        ]
    stereo, false = int(STEREO_SHARE * size), int(FALSE_LEAD_SHARE * size)
    return [
        (patches, size - stereo - false),
        (partial(patches, small_stereo=True), stereo),
        (partial(false_leads, models / DETECTOR), false),
    ]
