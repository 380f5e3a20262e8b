"""Bakes heads, bodies and hands from Anny (NAVER, Apache-2.0; MakeHuman's data, CC0)."""

from pathlib import Path

import anny
import numpy as np
import torch
from numpy.random import Generator
from scipy.spatial.transform import Rotation

from headpose_ros.simulation.anatomy import align_face
from headpose_ros.training.body_poses import random_body_pose, random_hand_pose

HEAD_COUNT, MODE_COUNT, BODY_COUNT, HAND_COUNT = 800, 48, 96, 12

# Level is the neutral head of ICT-FaceKit. At rest, the mean of the heads drawn here looks down by
# this much against it, when the two faces are registered under `_face_weights`.
REST_PITCH_RAD = np.radians(3.4)
FROM_ANNY = np.array([[0.0, -1, 0], [1, 0, 0], [0, 0, 1]])
LEVEL = Rotation.from_rotvec([0, -REST_PITCH_RAD, 0]).as_matrix() @ FROM_ANNY
SELLION_VERTEX = 132

# Each landmark is the mean head's nearest vertex to one of these.
LANDMARK_GUIDES_M = [
    (-0.008, -0.031, 0.0),
    (-0.008, 0.031, 0.0),
    (0.04, 0.0, -0.038),
    (0.002, -0.025, -0.071),
    (0.002, 0.025, -0.071),
]
HEAD_PARTS = {"cheek", "chin", "ear", "eye", "eyebrows", "forehead", "head", "mouth", "nose"}
EXPRESSIONS = [
    "jawOpen",
    "jawLeft",
    "jawRight",
    "jawForward",
    "mouthFunnel",
    "mouthPucker",
    "mouthSmileLeft",
    "mouthSmileRight",
    "mouthFrown",
    "mouthStretch",
    "cheekPuff",
    "browInnerUp",
    "browDown",
    "eyeBlink",
]


def bake_anatomy(path: Path, seed: int) -> None:
    rng = np.random.default_rng(seed)
    model = anny.Anny(
        local_changes="default", facial_actions="all", phenotypes="all", skinning_method="lbs"
    ).to(dtype=torch.float32)
    with torch.no_grad():
        arrays = _heads(model, rng) | _bodies(model, rng) | _hands(model, rng)
    for name in ("head_modes", "expressions", "bodies", "hands"):
        arrays[name] = arrays[name].astype(np.float16)
    np.savez_compressed(path, **arrays)


def _heads(model: anny.Anny, rng: Generator) -> dict:
    def at_rest(**controls: dict) -> np.ndarray:
        return model(**controls)["rest_vertices"][0].numpy() @ LEVEL.T

    kept, triangles = _part(model, _bone_weight(model, ("head", "neck", "eye")) > 0.3)
    sellion = int(np.searchsorted(kept, SELLION_VERTEX))
    heads = np.array(
        [
            at_rest(
                phenotype_kwargs=_phenotype(model, rng, child=rng.random() < 0.12),
                local_changes_kwargs=_head_controls(model, rng),
            )[kept]
            for _ in range(HEAD_COUNT)
        ]
    )
    mean = heads.mean(0) - heads[:, sellion].mean(0)
    weights = _face_weights(mean, triangles)
    heads = np.array([align_face(head, mean, weights, sellion) for head in heads])
    mean = heads.mean(0)
    _, strengths, modes = np.linalg.svd((heads - mean).reshape(HEAD_COUNT, -1), False)
    modes = modes[:MODE_COUNT] * strengths[:MODE_COUNT, None] / np.sqrt(HEAD_COUNT)
    actions = [
        {label: 1.0 for label in model.facial_action_labels if label.startswith(name)}
        for name in EXPRESSIONS
    ]
    return {
        "head": mean,
        "head_triangles": triangles,
        "head_modes": modes.reshape(MODE_COUNT, -1, 3),
        "expressions": np.array([(at_rest(facial_actions=a) - at_rest())[kept] for a in actions]),
        "face_weights": weights,
        "landmarks": np.linalg.norm(mean[:, None] - LANDMARK_GUIDES_M, axis=2).argmin(0),
        "sellion": np.array(sellion),
    }


def _face_weights(vertices: np.ndarray, triangles: np.ndarray) -> np.ndarray:
    """Forward-facing area from the forehead to the mouth, so that dense parts do not dominate."""
    a, b, c = vertices[triangles.T]
    area = np.bincount(triangles.ravel(), np.repeat(np.cross(b - a, c - a)[:, 0].clip(0), 3))
    x, _, z = vertices.T
    return area * ((x > -0.045) & (z > -0.1) & (z < 0.06))


def _phenotype(model: anny.Anny, rng: Generator, child: bool = False) -> dict:
    traits = {label: rng.beta(2, 2) for label in model.phenotype_labels}
    ancestry = dict(zip(("african", "asian", "caucasian"), rng.dirichlet([0.5] * 3), strict=True))
    age = rng.uniform(0.25, 0.55) if child else rng.uniform(0.6, 1.0)
    chosen = {"gender": rng.beta(0.6, 0.6), "age": age, "height": rng.normal(0.42, 0.08)}
    return traits | ancestry | chosen


def _head_controls(model: anny.Anny, rng: Generator) -> dict:
    """The same value left and right, and nothing that moves a part off the midline."""
    drawn: dict[str, float] = {}
    controls = {}
    for label in model.local_change_labels:
        name = label.removeprefix("l-").removeprefix("r-")
        lopsided = name == label and name.endswith("trans-out")
        if name.split("-")[0] in HEAD_PARTS and not lopsided and not name.startswith("head-trans"):
            controls[label] = drawn.setdefault(name, rng.normal(0, 0.27))
    return controls


def _bodies(model: anny.Anny, rng: Generator) -> dict:
    posed = [
        _posed(model, _phenotype(model, rng), random_body_pose(rng), "spine01")
        for _ in range(BODY_COUNT)
    ]
    bodies = np.array([body - body[SELLION_VERTEX] for body in posed])
    bodies, triangles = _coarsened(
        model, _bone_weight(model, ("head", "eye")) < 0.05, bodies, 0.033
    )
    return {"bodies": bodies, "body_triangles": triangles}


def _hands(model: anny.Anny, rng: Generator) -> dict:
    joints = model()["rest_bone_heads"][0].numpy() @ FROM_ANNY.T
    wrist, index, middle, little = (
        joints[model.bone_labels.index(f"{name}.L")]
        for name in ("wrist", "finger2-1", "finger3-1", "finger5-1")
    )
    upright = Rotation.align_vectors([(0, 0, 1), (0, 1, 0)], [middle - wrist, index - little])[0]
    hands = np.array(
        [_posed(model, {}, random_hand_pose(rng), "wrist.L") for _ in range(HAND_COUNT)]
    )
    hands = (hands - (wrist + 3 * middle) / 4) @ upright.as_matrix().T
    arm = _bone_weight(model, ("lowerarm", "wrist", "finger", "metacarpal")) > 0.5
    left = model.template_vertices.numpy()[:, 0] > 0
    hands, triangles = _coarsened(model, arm & left, hands, 0.008)
    return {"hands": hands, "hand_triangles": triangles}


def _posed(model: anny.Anny, phenotype: dict, turns: dict, still_bone: str) -> np.ndarray:
    """Vertices after turning bones about the body's own axes, with one bone left in its place."""
    rest = model(phenotype_kwargs=phenotype)["rest_bone_poses"][0]
    parameters = torch.eye(4).repeat(model.bone_count, 1, 1)
    for name, turn in turns.items():
        bone = model.bone_labels.index(name)
        axes = FROM_ANNY @ rest[bone, :3, :3].numpy()
        parameters[bone, :3, :3] = torch.from_numpy(axes.T @ turn.as_matrix() @ axes)
    output = model(parameters[None], phenotype, pose_parameterization="local-bone")
    bone = model.bone_labels.index(still_bone)
    back = (rest[bone] @ output["bone_poses"][0, bone].inverse()).numpy()
    return (output["vertices"][0].numpy() @ back[:3, :3].T + back[:3, 3]) @ FROM_ANNY.T


def _bone_weight(model: anny.Anny, prefixes: tuple[str, ...]) -> np.ndarray:
    chosen = np.array([label.startswith(prefixes) for label in model.bone_labels])
    return (model.vertex_bone_weights.numpy() * chosen[model.vertex_bone_indices.numpy()]).sum(1)


def _part(model: anny.Anny, inside: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The indices of a part's vertices, and its triangles in its own numbering."""
    faces = model.faces.numpy()
    kept, triangles = np.unique(faces[inside[faces].all(1)], return_inverse=True)
    return kept, triangles.reshape(-1, 3).astype(np.int32)


def _coarsened(
    model: anny.Anny, inside: np.ndarray, poses: np.ndarray, cell_m: float
) -> tuple[np.ndarray, np.ndarray]:
    """A part in each pose, with the vertices that share a cell at rest merged into one."""
    kept, triangles = _part(model, inside)
    cells = np.round(model.template_vertices.numpy()[kept] / cell_m)
    cluster = np.unique(cells, axis=0, return_inverse=True)[1].ravel()
    members = np.eye(cluster.max() + 1, dtype=np.float32)[:, cluster]
    triangles = cluster[triangles]
    triangles = triangles[(triangles != np.roll(triangles, 1, axis=1)).all(1)]
    return members / members.sum(1)[:, None] @ poses[:, kept], triangles.astype(np.int32)
