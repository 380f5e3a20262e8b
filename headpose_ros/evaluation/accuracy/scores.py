"""The figures that each simulated scene is judged by."""

from collections import Counter
from collections.abc import Callable
from itertools import groupby

import numpy as np
from scipy.spatial.transform import Rotation
from scipy.stats import chi2

from headpose_ros.evaluation.accuracy import scenes
from headpose_ros.evaluation.accuracy.runs import Run, centre_of, head_at
from headpose_ros.evaluation.metrics import align, geodesic_rad, pooled, pose_errors
from headpose_ros.geometry.pose import Pose
from headpose_ros.simulation.filming import COLOUR_CAMERA, RATE_HZ
from headpose_ros.tracking.head import Head

Figures = dict[str, float]

SETTLED_S = 1.0  # jitter is measured from here to the start of the turn


def errors(runs: list[Run]) -> Figures:
    raw = pooled([pose_errors(run.primary, run.truth) for run in runs])
    aligned = pooled([pose_errors(align(run.primary, run.truth), run.truth) for run in runs])
    pairs = [pair for run in runs for pair in zip(run.primary, run.truth, strict=True)]
    nees = np.array([_nees(head, truth) for head, truth in pairs if head])
    return {
        "misses": raw.misses,
        "found %": 100 * raw.found.mean(),
        "relative MAE °": aligned.mae_deg,
        "relative mm": aligned.mean_position_mm,
        "raw MAE °": raw.mae_deg,
        "raw geodesic °": raw.mean_geodesic_deg,
        "raw mm": raw.mean_position_mm,
        "within 5 cm %": 100 * float(np.mean(raw.position_mm < 50)),
        "inside 95% region %": 100 * float(np.mean(nees < chi2.ppf(0.95, 6))),
        "median NEES": float(np.median(nees)),
    }


def _error(head: Head, truth: Pose) -> np.ndarray:
    turn = Rotation.from_matrix(head.rotation @ truth.rotation.T).as_rotvec()
    return np.concatenate([head.position - truth.position, turn])


def _nees(head: Head, truth: Pose) -> float:
    """The normalised estimation error squared: about 5 for a covariance of the right size."""
    error = _error(head, truth)
    return float(error @ np.linalg.solve(head.covariance, error))


def last_poses(runs: list[Run]) -> Figures:
    """The Mahalanobis distance of each clip's last orientation from the truth, in sigmas."""
    last = [(head, run.truth[-1]) for run in runs if (head := run.primary[-1])]
    turns = [(_error(head, truth)[3:], head.covariance[3:, 3:]) for head, truth in last]
    sigmas = np.sqrt([turn @ np.linalg.solve(covariance, turn) for turn, covariance in turns])
    return {
        "people": len(runs),
        "reported %": 100 * len(last) / len(runs),
        "over 4 sigma": int((sigmas > 4).sum()),
        "worst sigma": sigmas.max(),
        "median °": float(np.degrees(np.median([np.linalg.norm(turn) for turn, _ in turns]))),
    }


def false_episodes(runs: list[Run]) -> Figures:
    """An episode is an unbroken run of frames with a head, in a scene that has none."""
    lengths = [
        len(list(frames))
        for run in runs
        for has_head, frames in groupby(run.heads, bool)
        if has_head
    ]
    frames = sum(len(run.heads) for run in runs)
    return {
        "minutes": frames / RATE_HZ / 60,
        "frames with a head %": 100 * sum(lengths) / frames,
        "episodes an hour": len(lengths) * 3600 * RATE_HZ / frames,
        "longest s": max(lengths, default=0) / RATE_HZ,
    }


def hiding(runs: list[Run]) -> Figures:
    poses = same = 0
    for run in runs:
        phase = np.digitize(run.seconds, np.array(scenes.HIDDEN_S) - 1e-6)
        before, during, after = (
            [head.id for i in np.flatnonzero(phase == p) for head in run.heads[i]] for p in range(3)
        )
        poses += len(during)
        same += bool(before) and set(after) == {before[-1]}
    return {"poses while hidden": poses, "same id afterwards %": 100 * same / len(runs)}


def steadiness(runs: list[Run]) -> Figures:
    """Jitter is the RMS angle from the mean pose; lag is the shortfall in yaw over the speed."""
    jitters, lags = [], []
    for run in runs:
        start_s, end_s = scenes.TURN_S
        rows = list(zip(run.seconds, run.primary, run.truth, strict=True))
        still = np.array([h.rotation for t, h, _ in rows if h and SETTLED_S <= t <= start_s])
        mean = Rotation.from_matrix(still).mean().as_matrix()
        jitters.append(np.mean(geodesic_rad(still, mean) ** 2))
        bias = mean.T @ run.truth[0].rotation
        axis = Rotation.from_matrix(run.truth[-1].rotation @ run.truth[0].rotation.T).as_rotvec()
        behind = [
            Rotation.from_matrix(truth.rotation @ (head.rotation @ bias).T).as_rotvec() @ axis
            for t, head, truth in rows
            if head and start_s < t <= end_s
        ]
        lags.append(np.mean(behind) / np.linalg.norm(axis) / scenes.TURN_RAD_S)
    return {"jitter °": np.degrees(np.sqrt(np.mean(jitters))), "lag ms": 1000 * np.mean(lags)}


def crowd(runs: list[Run]) -> Figures:
    """A head is in view while it is wholly in the image and no nearer person overlaps it."""
    tally: Counter = Counter()
    for run in runs:
        for person in range(4):
            last_id, seen, shown = None, False, False
            for heads, truths in zip(run.heads, run.truths, strict=True):
                if not _is_in_view(truths[person], truths):
                    last_id = None
                    continue
                head, shown = head_at(truths[person], heads), True
                tally.update(frames=1, found=bool(head))
                if head:
                    tally.update(swaps=last_id not in (None, head.id))
                    last_id, seen = head.id, True
            tally.update(people=1, seen=seen, shown=shown)
        tally.update(ids=len({head.id for heads in run.heads for head in heads}))
    return {
        "people ever in view %": 100 * tally["shown"] / tally["people"],
        "people found %": 100 * tally["seen"] / tally["people"],
        "found while in view %": 100 * tally["found"] / tally["frames"],
        "id changes in view": tally["swaps"],
        "ids a person": tally["ids"] / tally["people"],
    }


def _is_in_view(pose: Pose, everyone: tuple[Pose, ...]) -> bool:
    x, _, z = centre_of(pose)
    nearer = (centre for centre in map(centre_of, everyone) if centre[2] < z - 0.01)
    clear = all(abs(x / z - other[0] / other[2]) > 0.1 / z + 0.1 / other[2] for other in nearer)
    return clear and (abs(x) + 0.1) / z < COLOUR_CAMERA.cx / COLOUR_CAMERA.fx


SPECIAL: dict[str, Callable[[list[Run]], Figures]] = {
    "hidden": hiding,
    "still then turning": steadiness,
    "crossing": crowd,
    "turned away": last_poses,
    "empty chair": false_episodes,
    "empty room": false_episodes,
}


def score(scene: str, runs: list[Run]) -> Figures:
    return SPECIAL.get(scene, errors)(runs)
