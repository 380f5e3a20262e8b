"""Rendered samples, kept on disk in chunks, so that an interrupted run goes on where it stopped."""

import multiprocessing
from bisect import bisect_right
from collections.abc import Callable
from functools import partial
from itertools import accumulate, islice
from pathlib import Path

import cv2
import numpy as np
from tqdm import tqdm

from headpose_ros.simulation.anatomy import load_anatomy
from headpose_ros.training.false_leads import false_leads
from headpose_ros.training.samples import FRAME, PATCH, frames, patches

CHUNK = 1000
MINING_DETECTOR = "mining-detector.onnx"  # in the work folder
KINDS = ("patches", "frames", "stereo-patches", "false-leads")


class RenderedSet:
    """So many samples of each kind, which the seed and the anatomy determine."""

    def __init__(
        self, counts: dict[str, int], seed: int, models: Path, work: Path, jobs: int = 1
    ) -> None:
        work.mkdir(parents=True, exist_ok=True)
        chunks = [
            (kind, start // CHUNK, min(CHUNK, count - start))
            for kind, count in counts.items()
            for start in range(0, count, CHUNK)
        ]
        render = partial(_render_chunk, seed, models, work)
        with multiprocessing.get_context("spawn").Pool(jobs) as pool:
            paths = tqdm(pool.imap(render, chunks), "rendering", len(chunks), unit="chunk")
            self._chunks = [np.asarray(np.load(path, mmap_mode="r")) for path in paths]
        self._starts = list(accumulate(map(len, self._chunks), initial=0))

    def __len__(self) -> int:
        return self._starts[-1]

    def __getitem__(self, index: int) -> np.void:
        chunk = bisect_right(self._starts, index) - 1
        return self._chunks[chunk][index - self._starts[chunk]]


def _render_chunk(seed: int, models: Path, work: Path, chunk: tuple[str, int, int]) -> Path:
    kind, index, size = chunk
    path = work / f"{kind}-{seed}-{index:04}-{size}.npy"
    if not path.exists():
        cv2.setNumThreads(1)
        sources: dict[str, tuple[Callable, np.dtype]] = {
            "patches": (patches, PATCH),
            "frames": (frames, FRAME),
            "stereo-patches": (partial(patches, small_stereo=True), PATCH),
            "false-leads": (partial(false_leads, work / MINING_DETECTOR), PATCH),
        }
        source, record = sources[kind]
        rng = np.random.default_rng([seed, KINDS.index(kind), index])
        partial_path = path.with_suffix(".partial.npy")
        np.save(
            partial_path, np.array(list(islice(source(load_anatomy(models), rng), size)), record)
        )
        partial_path.rename(path)
    return path
