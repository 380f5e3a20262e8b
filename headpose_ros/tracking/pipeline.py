"""Loads the models, and puts together the sources that the settings ask for."""

from collections.abc import Callable
from typing import NamedTuple

from headpose_ros.settings.tracker import TrackerSettings
from headpose_ros.tracking import model_folder, tuning
from headpose_ros.tracking.colour.face_check_source import FaceCheckSource
from headpose_ros.tracking.colour.face_finder import FaceFinder
from headpose_ros.tracking.colour.face_mesh import FaceMesh
from headpose_ros.tracking.colour.landmark_source import LandmarkSource
from headpose_ros.tracking.colour.mesh_source import MeshSource
from headpose_ros.tracking.colour.model_files import FACE_MESH, MODEL_FILES, YUNET, models_folder
from headpose_ros.tracking.colour.yunet import YuNet
from headpose_ros.tracking.depth.detector import Detector
from headpose_ros.tracking.depth.icp_source import IcpSource
from headpose_ros.tracking.depth.network_source import NetworkSource
from headpose_ros.tracking.depth.regression import PoseRegressor
from headpose_ros.tracking.filtering.fusion import Fused, fuse
from headpose_ros.tracking.filtering.measurement import Measurement
from headpose_ros.tracking.shape.head_model import HeadModel
from headpose_ros.tracking.shape.surface import ShapeBasis
from headpose_ros.tracking.source import Source, made_by
from headpose_ros.tracking.tracks.search import Search
from headpose_ros.tracking.warm_up import warm_up

_VOTE_WEIGHTS = {"fusion": tuning.VOTE_WEIGHT, "pnp": tuning.VOTE_WEIGHT_ALONE}


class Pipeline(NamedTuple):
    sources: list[Source]  # in the order in which they are asked
    fuse: Callable[[list[Measurement]], Fused]
    search: Search
    basis: ShapeBasis
    uses_image: bool
    color_notice: str  # why colour, though asked for, cannot be used


def pipeline_settings(settings: TrackerSettings) -> tuple:
    """Those that `load_pipeline` reads."""
    names = ("method", "model_folder", "color", "fallback", "fallback_model")
    return tuple(map(settings.value, names))


def load_pipeline(settings: TrackerSettings) -> Pipeline:
    path, method = model_folder.open_model_folder(settings.model_folder), settings.method
    model = HeadModel.load(path / model_folder.HEAD_MODEL)
    detector = Detector(path / model_folder.DETECTOR)
    regressor = PoseRegressor(path / model_folder.POSE_NETWORK)
    finder = FaceFinder(YuNet(settings.fallback_model)) if settings.fallback else None
    mesh, yunet, notice = _colour_models() if settings.color else (None, None, "")
    basis = ShapeBasis(model)
    try:
        warm_up(detector, regressor, basis, mesh)
    except Exception as error:  # ONNX Runtime's errors share no narrower base
        raise ValueError(f"{path} holds networks that headpose cannot run: {error}") from error

    vote_weight = _VOTE_WEIGHTS.get(method, 0.0)
    sources: list[Source] = [NetworkSource(regressor, model.keypoints_m, vote_weight)]
    if mesh and yunet:
        sources.append(FaceCheckSource(yunet))
        sources.append(MeshSource(mesh, without_depth=settings.fallback))
    elif finder:
        sources.append(LandmarkSource(finder))
    if method in ("fusion", "icp"):
        sources.append(IcpSource(alone=method == "icp"))
    search = Search(detector, finder, model.landmarks_m)
    combine = _icp_alone if method == "icp" else fuse
    return Pipeline(sources, combine, search, basis, bool(mesh or finder), notice)


def _colour_models() -> tuple[FaceMesh | None, YuNet | None, str]:
    """Both, or neither and the reason."""
    if missing := [model.name for model in MODEL_FILES if not model.path.is_file()]:
        lack = f"{models_folder()} lacks {' and '.join(missing)}"
        return None, None, f"colour is not used, since {lack}: run `headpose setup`"
    try:
        return FaceMesh(FACE_MESH.path), YuNet(str(YUNET.path)), ""
    except ValueError as error:
        return None, None, f"colour is not used, since {error}"


def _icp_alone(measurements: list[Measurement]) -> Fused:
    """The other sources stand in only where ICP finds no surface."""
    fused, icp = fuse(measurements), made_by(IcpSource.name, measurements)
    return fuse([icp._replace(evidence=fused.evidence)]) if icp else fused
