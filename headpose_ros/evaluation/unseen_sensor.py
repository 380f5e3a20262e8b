"""Recordings from a kind of sensor that training never saw, to try fine-tuning on.

Run as `python -m headpose_ros.evaluation.unseen_sensor FOLDER`.
"""

from argparse import ArgumentParser
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from tqdm import trange

from headpose_ros.geometry.camera import Camera
from headpose_ros.recordings.bag_writer import write_bag_with_truth
from headpose_ros.simulation.clips import demo_clip
from headpose_ros.simulation.mesh import Mesh
from headpose_ros.simulation.renderer import render

CAMERA = Camera(fx=300, fy=300, cx=159.5, cy=119.5, width=320, height=240)


@dataclass(frozen=True)
class LineScanner:
    """A beam that sweeps to and fro. Each line has a range error of its own, and some are lost."""

    line_px: int = 2
    line_noise_m: float = 0.006
    lag_px: int = 1  # which shifts every other line sideways
    lost_share: float = 0.1

    def capture(self, mesh: Mesh, camera: Camera, rng: np.random.Generator) -> np.ndarray:
        lines = render(mesh, camera)[0][:: self.line_px]
        lines[::2] = np.roll(lines[::2], self.lag_px, axis=1)
        lines[1::2] = np.roll(lines[1::2], -self.lag_px, axis=1)
        seen = (lines > 0) & (rng.random((len(lines), 1)) > self.lost_share)
        lines = (lines + rng.normal(0, self.line_noise_m, (len(lines), 1))) * seen
        return lines.repeat(self.line_px, axis=0)[: camera.height]


def record_people(folder: Path, people: int = 16, seconds: float = 5.0) -> None:
    """One bag a person, with its truth, from 0.6 to 1 m away."""
    for person in trange(people, desc="rendering", unit=" people", disable=None):
        distance_m = 0.6 + 0.1 * (person % 5)
        bag = folder / f"person{person}" / "turning"
        bag.parent.mkdir(parents=True)
        write_bag_with_truth(
            bag, demo_clip(LineScanner(), distance_m, seconds, person, camera=CAMERA)
        )


if __name__ == "__main__":
    parser = ArgumentParser("python -m headpose_ros.evaluation.unseen_sensor")
    parser.add_argument("folder", type=Path, help="a new folder for the recordings")
    try:
        record_people(parser.parse_args().folder)
    except OSError as error:
        parser.exit(2, f"{parser.prog}: {error}\n")
