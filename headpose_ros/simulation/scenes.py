"""Random scenes: what a camera might see, with or without people in it."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator
from scipy.spatial.transform import Rotation

from headpose_ros.geometry.pose import Pose
from headpose_ros.geometry.virtual_camera import look_at
from headpose_ros.simulation import props
from headpose_ros.simulation.anatomy import Anatomy
from headpose_ros.simulation.mesh import Mesh, merge
from headpose_ros.simulation.person import Person, random_expression
from headpose_ros.simulation.shapes import blob, panel
from headpose_ros.tracking.shape.head_model import centre_of

UP = np.array([0.0, 0.0, 1.0])


@dataclass(frozen=True)
class Scene:
    """In the camera's optical frame."""

    mesh: Mesh
    heads: tuple[Pose, ...]
    camera: Pose  # in a world whose z is up


@dataclass(frozen=True)
class Variety:
    """How widely the camera's place and the head's turn are drawn."""

    facing_share: float = 0.84  # of cameras that stand before the person, and not anywhere round
    elevation_rad: float = 0.28
    any_turn_share: float = 0.5  # see _turn


USUAL = Variety()
WITH_NOBODY = Variety(facing_share=0.76)  # the empty test scenes are fixed with this


def seen_from(viewpoint: Pose, parts: list[Mesh], heads: list[Pose]) -> Scene:
    position, rotation = viewpoint
    poses = (Pose((h.position - position) @ rotation, rotation.T @ h.rotation) for h in heads)
    return Scene(merge(parts).seen_from(viewpoint), tuple(poses), viewpoint)


def viewpoint(target: np.ndarray, distance_m: float, azimuth: float, elevation: float) -> Pose:
    """A level camera that looks at the target. The world's z is up, and azimuth 0 is along x."""
    away = np.array([np.cos(azimuth), np.sin(azimuth), np.tan(elevation)]) * np.cos(elevation)
    return Pose(target + distance_m * away, look_at(-away, UP))


def random_scene(
    anatomy: Anatomy,
    people: list[Person],
    distance_m: float,
    spread: float,
    rng: Generator,
    variety: Variety | None = None,
    instead: Mesh | None = None,
) -> Scene:
    """The first person's head, or with nobody something else, at a distance from the camera.

    It lies up to `spread` radians off the camera's axis, and others stand round it.
    With nobody, `instead` stands at the origin if it is given.
    """
    variety = variety or (USUAL if people else WITH_NOBODY)
    facing = rng.random() < variety.facing_share
    azimuth = rng.normal(0, 0.42) if facing else rng.uniform(-np.pi, np.pi)
    elevation = float(np.clip(rng.normal(-0.05, variety.elevation_rad), -1, 1))
    parts, heads, target = [], [], np.zeros(3)
    if people:
        torso = Pose(
            np.zeros(3), Rotation.from_rotvec(rng.normal(0, (0.06, 0.15, 0.1))).as_matrix()
        )
        turn = _turn(variety, rng)
        mesh, head = people[0].posed(torso, turn, random_expression(people[0].face, rng))
        parts, heads, target = [mesh], [head], centre_of(*head)
        if rng.random() < (0.35 if np.cos(azimuth) > 0.2 else 0.02):
            parts.append(props.seat(rng).placed(*torso))
    elif instead is not None:
        parts = [instead]
    elif (kind := rng.random()) < 0.45:
        parts, elevation = [props.laid_table(rng).placed(-0.08 * UP)], rng.uniform(0.1, 1.3)
    elif kind < 0.6:
        parts = [props.seat(rng).placed(np.array([0.2, 0, -0.04]))]
    elif kind < 0.7:
        parts = [props.hand(anatomy, rng).placed(target, props.tilted(rng, 0.6))]
    else:
        parts = [props.thing(rng, rng.uniform(0.14, 0.3)).placed(target, props.tilted(rng, 0.3))]

    position, aimed = viewpoint(target, distance_m, azimuth, elevation)
    swing = [*rng.uniform(-spread, spread, 2) * (0.8, 1), rng.normal(0, rng.choice([0.04, 0.2]))]
    camera = Pose(position, aimed @ Rotation.from_rotvec(swing).as_matrix())

    def somewhere(nearest_m: float, farthest_m: float) -> np.ndarray:
        reach = spread + 0.3 / distance_m
        ray = np.array([*rng.uniform(-reach, reach, 2) * (1, 0.8), 1])
        return position + camera.rotation @ ray * rng.uniform(nearest_m, farthest_m)

    for person in people[1:]:
        place = somewhere(max(distance_m - 1.3, 0.6), distance_m + 1.5)
        place[2] = rng.normal(-0.1, 0.2)
        if all(np.linalg.norm((place - head.position)[:2]) > 0.4 for head in heads):
            heading = Rotation.from_euler("z", azimuth + rng.normal(0, 1.2)).as_matrix()
            expression = random_expression(person.face, rng)
            mesh, head = person.posed(Pose(place, heading), _turn(variety, rng), expression)
            parts.append(mesh)
            heads.append(head)
    for _ in range(rng.integers(0, int(3 + 14 * spread))):
        size_m = float(np.exp(rng.uniform(np.log(0.1), np.log(0.9))))
        place = somewhere(max(distance_m * (1 - spread), 0.3) + size_m, distance_m + 2)
        if all(np.linalg.norm(place - head.position) > 0.25 + size_m for head in heads):
            parts.append(props.thing(rng, size_m).placed(place, props.tilted(rng, 0.4)))
    parts += _in_the_way(anatomy, target, aimed, distance_m, rng)
    if people and rng.random() < 0.09:
        parts.append(_held_up(target, aimed, distance_m, rng))
    parts += _room(azimuth, position, rng)
    return seen_from(camera, parts, heads)


def _turn(variety: Variety, rng: Generator) -> Rotation:
    """Of the head on its neck: often modest, but often anywhere in its range.

    Otherwise an unsure network leans towards the body's heading, and no filter can undo that.
    """
    if rng.random() < variety.any_turn_share:
        return Rotation.from_euler(
            "xyz", [rng.normal(0, 0.17), *rng.uniform((-0.65, -1.4), (0.8, 1.4))]
        )
    angles = rng.normal((0, 0.04, 0), (0.17, 0.27, 0.48)) * rng.choice([0.6, 1, 1.6])
    return Rotation.from_euler("xyz", angles.clip((-0.8, -0.95, -1.55), (0.8, 1.05, 1.55)))


def _in_the_way(
    anatomy: Anatomy, target: np.ndarray, aimed: np.ndarray, distance_m: float, rng: Generator
) -> list[Mesh]:
    right, down, ahead = aimed.T
    gap_m = min(0.115 + rng.exponential(0.06), distance_m - 0.08)
    place = target - ahead * gap_m + right * rng.normal(0, 0.065) + down * rng.normal(0.05, 0.05)
    kind = rng.random()
    if kind < 0.17:
        upright = np.column_stack([-ahead, right, -down]) @ props.tilted(rng, 0.5)
        return [props.hand(anatomy, rng).placed(place, upright)]
    if kind < 0.21 and distance_m > 0.55:
        place += down * rng.uniform(0.05, 0.2) - ahead * 0.15
        return [props.steering_wheel(rng).placed(place, aimed @ props.tilted(rng, 0.25))]
    if kind < 0.27:
        item = props.thing(rng, rng.uniform(0.05, 0.16))
        return [item.placed(place - ahead * 0.03, props.tilted(rng, 1.0))]
    return []


def _held_up(target: np.ndarray, aimed: np.ndarray, distance_m: float, rng: Generator) -> Mesh:
    """A phone, a book or a sun visor before the face."""
    half_size = rng.uniform((0.025, 0.05, 0.004), (0.065, 0.13, 0.02))
    board = blob(half_size, rng.uniform(0.1, 0.8), rng.uniform(0.1, 0.5))
    spun = Rotation.from_euler("z", rng.integers(2) * np.pi / 2).as_matrix() @ props.tilted(
        rng, 0.25
    )
    gap_m = min(0.12 + rng.exponential(0.05), distance_m - 0.08)
    place = np.array([*rng.normal((0, 0.025), 0.06), -gap_m])
    return board.placed(place, spun).placed(target, aimed)


def _room(azimuth: float, camera_position: np.ndarray, rng: Generator) -> list[Mesh]:
    """A floor or a desk, a ceiling and walls, all beyond the origin as the camera sees it."""
    parts = []
    for side, gap_m in ((-1, rng.uniform(0.5, 1.6)), (1, rng.uniform(0.25, 2.0))):
        if rng.random() < 0.7 and side * camera_position[2] < gap_m - 0.15:
            parts.append(panel(6, 6, rng.uniform(0.2, 0.7)).placed(side * gap_m * UP))
    for _ in range(rng.choice(3, p=[0.15, 0.55, 0.3])):
        facing = Rotation.from_euler(
            "yz", [np.pi / 2, azimuth + rng.uniform(-1.2, 1.2)]
        ).as_matrix()
        gap_m = float(np.exp(rng.uniform(np.log(0.16), np.log(4))))
        parts.append(panel(6, 6, rng.uniform(0.2, 0.8)).placed(-gap_m * facing[:, 2], facing))
    return parts
