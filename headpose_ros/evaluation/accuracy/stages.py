"""The detector and the keypoints on their own, and false heads in empty scenes."""

import itertools
from collections.abc import Iterable

import numpy as np

from headpose_ros.evaluation.accuracy.real import alone
from headpose_ros.evaluation.accuracy.runs import SAME_HEAD_M, centre_of
from headpose_ros.evaluation.accuracy.scores import Figures
from headpose_ros.geometry.virtual_camera import IMAGE_UP, DepthImage
from headpose_ros.recordings.frame import Frame
from headpose_ros.tracking import model_folder
from headpose_ros.tracking.depth import pnp
from headpose_ros.tracking.depth.crop import crop_head
from headpose_ros.tracking.depth.detector import Detector
from headpose_ros.tracking.depth.regression import PoseRegressor
from headpose_ros.tracking.shape.head_model import LANDMARK_NAMES, HeadModel
from headpose_ros.tracking.tracker import HeadTracker

BANDS_M = (0.5, 0.85, 1.25, 2.0, 2.5, 3.2)


class StageScores:
    """Gathers, by distance, from single frames that show one head."""

    def __init__(self, folder: str) -> None:
        path = model_folder.open_model_folder(folder)
        self._detector = Detector(path / model_folder.DETECTOR)
        self._regressor = PoseRegressor(path / model_folder.POSE_NETWORK)
        self._keypoints_m = HeadModel.load(path / model_folder.HEAD_MODEL).keypoints_m
        self._rows: list[list[float]] = []

    def add(self, frame: Frame) -> None:
        (truth,) = frame.truth or ()
        image, centre = DepthImage.wrap(frame.depth, 0.001, frame.camera.lens), centre_of(truth)
        proposals = self._detector.propose(image, frame.camera, IMAGE_UP)
        near = [p.logit for p in proposals if np.linalg.norm(p.centre - centre) < SAME_HEAD_M]
        sure = sum(proposal.logit > 0 for proposal in proposals)

        crop = crop_head(image, centre, IMAGE_UP)
        voted = pnp.voted_keypoints(self._regressor.read(crop).votes, crop.range_m)[:, :2]
        points = (self._keypoints_m @ truth.rotation.T + centre) @ crop.rotation
        miss = np.linalg.norm(voted - points[:, :2] / points[:, 2:], axis=1)
        misses_px = (
            part.mean() * frame.camera.fx for part in np.split(miss, [len(LANDMARK_NAMES)])
        )
        hit = max(near, default=0) > 0
        self._rows.append([crop.range_m, bool(near), hit, sure, *misses_px])

    def by_distance(self) -> dict[str, Figures]:
        rows, table = np.array(self._rows).reshape(-1, 6), {}
        for nearest_m, farthest_m in itertools.pairwise(BANDS_M):
            band = rows[(rows[:, 0] >= nearest_m) & (rows[:, 0] < farthest_m)]
            if len(band):
                _, proposed, hit, sure, landmarks_px, control_px = band.mean(0)
                table[f"stages at {nearest_m}–{farthest_m} m"] = {
                    "frames": len(band),
                    "proposed %": 100 * proposed,
                    "recall %": 100 * hit,
                    "precision %": 100 * hit / sure,
                    "landmarks px": landmarks_px,
                    "control points px": control_px,
                }
        return table


def false_heads(tracker: HeadTracker, empty_scenes: Iterable[Frame]) -> Figures:
    fooled = [bool(alone(tracker, frame)) for frame in empty_scenes]
    return {"frames": len(fooled), "with a head": sum(fooled)}
