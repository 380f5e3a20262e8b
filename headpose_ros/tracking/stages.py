"""Loads the stages that need models, and warms them."""

from typing import NamedTuple

from headpose_ros.settings import Settings
from headpose_ros.tracking import model_folder
from headpose_ros.tracking.colour.fallback import Fallback
from headpose_ros.tracking.depth.detector import Detector
from headpose_ros.tracking.shape.head_model import HeadModel
from headpose_ros.tracking.shape.surface import ShapeBasis
from headpose_ros.tracking.sighting import Sighter
from headpose_ros.tracking.tracks.roster import Roster
from headpose_ros.tracking.tracks.search import Search
from headpose_ros.tracking.warm_up import warm_up


class Stages(NamedTuple):
    basis: ShapeBasis
    sighter: Sighter
    search: Search
    fallback: Fallback | None


def load_stages(settings: Settings, roster: Roster) -> Stages:
    path = model_folder.open_model_folder(settings.model_folder)
    model = HeadModel.load(path / model_folder.HEAD_MODEL)
    detector = Detector(path / model_folder.DETECTOR)
    sighter = Sighter(path / model_folder.POSE_NETWORK, model.keypoints_m)
    basis = ShapeBasis(model)
    try:
        warm_up(detector, sighter, basis)
    except Exception as error:  # ONNX Runtime's errors share no narrower base
        raise ValueError(f"{path} holds networks that headpose cannot run: {error}") from error
    fallback = Fallback(settings.fallback_model, basis, roster) if settings.fallback else None
    return Stages(basis, sighter, Search(detector, sighter, roster), fallback)
