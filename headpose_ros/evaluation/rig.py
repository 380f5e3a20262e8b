"""Labelled recordings from a user's own camera, in one folder a person."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from headpose_ros.evaluation.metrics import pooled
from headpose_ros.evaluation.scoring import score_frames
from headpose_ros.evaluation.truth import TruthFile
from headpose_ros.formats.pose_kinds import LABELS_SUFFIX, TRUTH_FILE
from headpose_ros.recordings.file_names import in_natural_order
from headpose_ros.recordings.frame import Frame
from headpose_ros.recordings.labelling import labels_file
from headpose_ros.recordings.replay import track_frames
from headpose_ros.settings import Settings
from headpose_ros.tracking.angles import head_angles

HELD_OUT_SHARE = 0.25
# Each is a method, and whether every frame is taken alone.
TRIALS = {
    "network alone": ("regression", True),
    "first frame": ("fusion", True),
    "tracked": ("fusion", False),
}


class Rig:
    """`folder/PERSON/RECORDING`, each recording with its labels beside it."""

    def __init__(self, folder: Path, read: Callable[[Path], Iterable[Frame]]) -> None:
        self._read = read
        self.recordings: dict[str, list[Path]] = {}
        for labels in in_natural_order(folder.glob(f"*/*{LABELS_SUFFIX}")):
            recording = labels.with_name(labels.name.removesuffix(LABELS_SUFFIX))
            self.recordings.setdefault(labels.parent.name, []).append(recording)
        if len(self.recordings) < 2:
            raise ValueError(
                f"fine-tuning needs two people or more, to test on one it has not seen, but found "
                f"{len(self.recordings)}; it looks for {folder}/PERSON/RECORDING{LABELS_SUFFIX}"
            )

    def split(self, held_out: Sequence[str], seed: int) -> tuple[list[str], list[str]]:
        """The people to tune on and to test on. Frames of one person are too alike to be split."""
        people = list(self.recordings)
        if unknown := set(held_out) - set(people):
            raise ValueError(f"{', '.join(sorted(unknown))} is not among {', '.join(people)}")
        count = max(round(HELD_OUT_SHARE * len(people)), 1)
        chosen = set(held_out or np.random.default_rng(seed).permutation(people)[:count].tolist())
        if len(chosen) == len(people):
            raise ValueError("everyone is held out, so nobody is left to tune on")
        return [one for one in people if one not in chosen], [
            one for one in people if one in chosen
        ]

    def labelled_frames(self, people: Sequence[str], fixed_frame: str) -> Iterator[Frame]:
        for recording in self._recordings_of(people):
            # No gap is bridged: a frame without a label was dropped as unsure.
            labels, count = TruthFile(labels_file(recording), fixed_frame, max_gap_ns=0), 0
            for frame in self._read(recording):
                if poses := labels.at(frame):
                    count += 1
                    yield replace(frame, truth=tuple(poses.values()))
            if not count:
                raise ValueError(f"no stamp in {labels_file(recording)} is that of a frame")

    def has_truth(self, people: Sequence[str]) -> bool:
        return all((one / TRUTH_FILE).is_file() for one in self._recordings_of(people))

    def errors(self, people: Sequence[str], settings: Settings) -> dict[str, tuple[float, int]]:
        """Each trial's raw mean geodesic error and misses, against the truth or else the labels."""
        results, has_truth = {}, self.has_truth(people)
        for trial, (method, alone) in TRIALS.items():
            scores = []
            for recording in self._recordings_of(people):
                reference = recording / TRUTH_FILE if has_truth else labels_file(recording)
                truth = TruthFile(reference, settings.fixed_frame)
                tracked = track_frames(
                    self._read(recording), replace(settings, method=method), alone
                )
                scores += score_frames(str(recording), tracked, truth, head_angles)
            errors = pooled([score.raw for score in scores])
            results[trial] = errors.mean_geodesic_deg, errors.misses
        return results

    def _recordings_of(self, people: Sequence[str]) -> list[Path]:
        return [recording for person in people for recording in self.recordings[person]]
