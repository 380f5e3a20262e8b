"""The figures that the real recordings are judged by."""

import json
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np
from scipy.spatial.transform import Rotation

from headpose_ros.evaluation.accuracy import referenced
from headpose_ros.evaluation.accuracy.runs import track
from headpose_ros.evaluation.accuracy.scores import Figures
from headpose_ros.evaluation.metrics import align, biwi_angles, geodesic_rad, pose_errors
from headpose_ros.geometry.camera import Camera
from headpose_ros.geometry.pose import Pose
from headpose_ros.recordings.frame import Frame
from headpose_ros.recordings.reader import read_recording
from headpose_ros.tracking.head import Head
from headpose_ros.tracking.tracker import HeadTracker


def alone(tracker: HeadTracker, frame: Frame) -> Head | None:
    return track(tracker, [frame]).primary[0]


def biwi_sequence(tracker: HeadTracker, data: Path) -> Figures:
    run = track(tracker, list(read_recording(data / "biwi-restored" / "11")))
    raw = pose_errors(run.primary, run.truth, biwi_angles)
    aligned = pose_errors(align(run.primary, run.truth), run.truth, biwi_angles)
    return {
        "misses": raw.misses,
        "relative MAE °": aligned.mae_deg,
        "relative mm": aligned.mean_position_mm,
        "raw MAE °": raw.mae_deg,
        "raw within 5° %": 100 * raw.share_within(5),
    }


def biwi_frames(tracker: HeadTracker, data: Path) -> Figures:
    frames = [
        frame
        for name in ("01", "11")
        for frame in read_recording(data / "biwi" / name, color=False)
    ]
    truths = [frame.truth[0] for frame in frames if frame.truth]
    raw = pose_errors([alone(tracker, frame) for frame in frames], truths, biwi_angles)
    worst_deg = np.abs(raw.angles_deg).max()
    return {"misses": raw.misses, "raw MAE °": raw.mae_deg, "worst axis °": worst_deg}


def views_of(folder: Path) -> Iterator[tuple[Frame, Pose, bool]]:
    """Each of the eight, with its camera's pose in the world, and whether it shows the face."""
    for name, view in json.loads((folder / "cameras.json").read_text()).items():
        depth = np.asarray(cv2.imread(str(folder / name), cv2.IMREAD_UNCHANGED))
        (fx, fy, cx, cy), (height, width) = view["K"], depth.shape
        frame = Frame(depth, 0, Camera(fx, fy, cx, cy, width, height))
        world = np.array(view["world_to_camera"])
        yield frame, Pose(world[:, 3], world[:, :3]).inverse(), view["face_visible"]


def eight_views(tracker: HeadTracker, data: Path) -> Figures:
    views, apart = 0, []
    for folder in sorted((data / "people" / "eight-views").iterdir()):
        heads = [(alone(tracker, frame), pose) for frame, pose, shown in views_of(folder) if shown]
        views += len(heads)
        if rotations := [pose.rotation @ head.rotation for head, pose in heads if head]:
            mean = Rotation.from_matrix(rotations).mean().as_matrix()
            apart += list(np.degrees(geodesic_rad(np.array(rotations), mean)))
    return {"found %": 100 * len(apart) / views, "median from mean °": float(np.median(apart))}


def turning_round(tracker: HeadTracker, data: Path) -> Figures:
    run = track(tracker, list(read_recording(data / "people" / "turning-round")))
    rotations = np.array([head.rotation for head in run.primary if head])
    yaw_deg = np.degrees(np.unwrap([head.angles.yaw for head in run.primary if head]))
    return {
        "misses": run.primary.count(None),
        "ids": len({head.id for heads in run.heads for head in heads}),
        "whole turn °": yaw_deg[-1] - yaw_deg[0],
        "largest step °": np.degrees(geodesic_rad(rotations[1:], rotations[:-1]).max()),
    }


def no_head(tracker: HeadTracker, data: Path) -> Figures:
    folders = [*sorted((data / "no-head").iterdir()), data / "realsense" / "empty-lab"]
    frames = [frame for folder in folders for frame in read_recording(folder)]
    return {"frames": len(frames), "with a head": sum(bool(alone(tracker, f)) for f in frames)}


def beside_robot(tracker: HeadTracker, data: Path) -> Figures:
    (frame,) = read_recording(data / "realsense" / "beside-robot")
    return {"heads": len(track(tracker, [frame]).heads[0])}


RECORDINGS = {
    "biwi-restored": biwi_sequence,
    "biwi frames": biwi_frames,
    "eight-views": eight_views,
    "turning-round": turning_round,
    "no-head": no_head,
    "beside-robot": beside_robot,
    **referenced.SETS,
}
