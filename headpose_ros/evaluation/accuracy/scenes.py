"""The simulated test scenes. Do not ease them.

All are filmed at 30 Hz, by the default D435 unless they are named unseen, and aligned to 640×480
colour. Identity n is the same ICT-FaceKit face, with the same hair, beard and glasses, in every
scene.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np

from headpose_ros.evaluation.accuracy.identities import scanned_face
from headpose_ros.evaluation.unseen_stereo import CensusStereo
from headpose_ros.recordings.frame import Frame
from headpose_ros.simulation import props
from headpose_ros.simulation.acting import Actor, Motion, backdrop, facing_camera, staged, swaying
from headpose_ros.simulation.anatomy import load_anatomy
from headpose_ros.simulation.filming import COLOUR_CAMERA, Clip
from headpose_ros.simulation.headwear import HEADWEAR
from headpose_ros.simulation.mesh import Mesh
from headpose_ros.simulation.person import Person, random_person
from headpose_ros.simulation.random_sensor import random_capture
from headpose_ros.simulation.scenes import Scene, random_scene
from headpose_ros.simulation.sensors import SENSORS, to_millimetres
from headpose_ros.simulation.shapes import blob

SEED = 1_000_003
IDENTITIES = 20
EMPTY_SCENES = 10_000
CHAIR_DRAWS, ROOM_DRAWS = 50, 10
HIDDEN_S = (1.0, 3.0)
TURN_S = (2.0, 2.45)  # 90° at 200°/s
TURN_RAD_S = np.radians(200)


@dataclass
class Take:
    """The making of one scene with one identity."""

    data: Path
    identity: int

    def __post_init__(self) -> None:
        self.rng = np.random.default_rng([SEED, self.identity, 1])

    def person(self, also: tuple[str, ...] = (), identity: int | None = None) -> Person:
        rng = np.random.default_rng([SEED, self.identity if identity is None else identity, 0])
        everyday = ("hair", "long hair", "beard", "glasses")
        wearing = [name for name in everyday if rng.random() < HEADWEAR[name][1]]
        face = scanned_face(self.data, rng)
        return random_person(load_anatomy(), rng, face, [*wearing, *also], arms_down=True)

    def looking_round(self) -> Motion:
        """±60° of yaw, ±30° of pitch and ±10° of roll, from anywhere in that range."""
        return swaying(np.radians([60, 30, 10]), [4, 2.9, 3.4], self.rng.uniform(0, 2 * np.pi, 3))

    def actor(self, angles: Motion | None = None, also: tuple[str, ...] = ()) -> Actor:
        sway = swaying([0.02, 0.04, 0.01], [3.1, 3.7, 2.3])
        return Actor(self.person(also), angles or self.looking_round(), sway, talking=True)

    def seated(
        self,
        actor: Actor,
        distance_m: float,
        seconds: float = 4.0,
        in_front: Callable[[float], list[Mesh]] = lambda _: [],
    ) -> Clip:
        """Before a headrest, with the camera up to 10° off straight ahead."""
        furniture = [props.seat(self.rng), *backdrop()]
        camera = facing_camera(distance_m, *np.radians(self.rng.uniform(-10, 10, 2)))
        return self.clip(lambda t: staged([actor], furniture + in_front(t), camera, t), seconds)

    def clip(self, scene_at: Callable[[float], Scene], seconds: float) -> Clip:
        return Clip(scene_at, seconds, SENSORS["d435"], seed=SEED + self.identity)


def moving(distance_m: float, take: Take) -> Clip:
    return take.seated(take.actor(), distance_m)


def unseen_stereo(distance_m: float, take: Take) -> Clip:
    return replace(moving(distance_m, take), sensor=CensusStereo())


def with_colour(distance_m: float, take: Take) -> Clip:
    actor = take.actor()
    return replace(take.seated(actor, distance_m), faces=[actor.person.face])


def turned_away(take: Take) -> Clip:
    """Standing still at 1.0 to 1.6 m, seen from the side or from behind."""
    heading = take.rng.choice([-1, 1]) * np.radians([90, 135, 180][take.identity % 3])
    actor = Actor(take.person(), heading=lambda _: heading)
    camera = facing_camera(take.rng.uniform(1.0, 1.6), 0, take.rng.uniform(-0.25, 0.1))
    return take.clip(partial(staged, [actor], backdrop(1.5, 1.5), camera), 3.0)


def empty_chair(take: Take) -> Iterator[Frame]:
    """With a headrest, at 2.0 to 2.6 m."""
    aside, above = take.rng.uniform((-0.5, -0.1), (0.5, 0.25))
    camera = facing_camera(take.rng.uniform(2.0, 2.6) - 0.3, aside, above)
    scene = staged([], [props.seat(take.rng), *backdrop()], camera, 0)
    return _noise_draws(scene, (200, 140, 240, 300), CHAIR_DRAWS, take.rng)


def empty_room(take: Take) -> Iterator[Frame]:
    """Seats, tables, hands and head-like things from 0.6 to 3 m."""
    scene = random_scene(load_anatomy(), [], take.rng.uniform(0.6, 3), 0.3, take.rng)
    return _noise_draws(scene, (0, 0, 640, 480), ROOM_DRAWS, take.rng)


def _noise_draws(
    scene: Scene, window: tuple[int, int, int, int], count: int, rng: np.random.Generator
) -> Iterator[Frame]:
    """Frames of a still scene, each with new noise inside the window."""
    left, top, width, height = window
    depth = to_millimetres(SENSORS["d435"].capture(scene.mesh, COLOUR_CAMERA, rng))
    for _ in range(count):
        depth, part = depth.copy(), COLOUR_CAMERA.window(*window)
        captured = to_millimetres(SENSORS["d435"].capture(scene.mesh, part, rng))
        depth[top : top + height, left : left + width] = captured
        yield Frame(depth, 0, COLOUR_CAMERA, truth=())


def far(take: Take) -> Clip:
    """At an adult's height, coming from 3 m to 1.5 m towards a camera 0.5 to 1.2 m high."""
    neck_m, camera_m = take.rng.uniform(1.4, 1.7), take.rng.uniform(0.5, 1.2)
    rise_m = neck_m + 0.07 - camera_m
    nearest_m, farthest_m = np.sqrt(np.array([1.5, 3.0]) ** 2 - rise_m**2)
    middle_m = 0.8 * nearest_m + 0.2 * farthest_m
    camera = facing_camera(np.hypot(middle_m, rise_m), 0, -np.arctan2(rise_m, middle_m))
    walk = lambda t: [middle_m - np.interp(t, [0, 3], [farthest_m, nearest_m]), 0, 0]  # noqa: E731
    actor = replace(take.actor(), place=walk)
    return take.clip(partial(staged, [actor], backdrop(2.6, neck_m), camera), 3.0)


def covered(take: Take) -> Clip:
    """A slab just before the face hides its lower, left or right third from the camera."""
    actor, camera = take.actor(), facing_camera(0.7)
    furniture = [props.seat(take.rng), *backdrop()]
    x, _, z = actor.person.face.vertices.T
    face = actor.person.face.vertices[(x > -0.06) & (z > -0.125) & (z < 0.06)]
    axis, side = [(1, 1), (0, 1), (0, -1)][take.identity % 3]
    half_size = np.array([0.09, 0.09, 0.01])
    half_size[axis] = 0.04
    slab = blob(half_size, 0.5, 0.2)

    def scene_at(t: float) -> Scene:
        position, rotation = actor.at(t)[1]
        seen = (face @ rotation.T + position - camera.position) @ camera.rotation
        outline = seen / seen[:, 2:] * (seen[:, 2].min() - 0.04)
        place = (outline.min(0) + outline.max(0)) / 2
        place[axis] += side * (np.ptp(outline[:, axis]) / 6 + half_size[axis])
        return staged([actor], [*furniture, slab.placed(place).placed(*camera)], camera, t)

    return take.clip(scene_at, 3.0)


def helmet(take: Take) -> Clip:
    return take.seated(take.actor(also=("helmet",)), 0.7, 3.0)


def shoulder_checks(take: Take) -> Clip:
    return take.seated(take.actor(swaying(np.radians([90, 8, 5]), [3, 2.1, 2.6])), 0.7, 3.0)


def looking_down(take: Take) -> Clip:
    """Down to 45° within 0.5 s, and there from side to side."""
    angles = lambda t: np.radians([20 * np.sin(2.5 * t), min(90 * t, 45), 0])  # noqa: E731
    return take.seated(take.actor(angles), 0.7, 3.0)


def hidden(take: Take) -> Clip:
    board = blob((0.01, 0.3, 0.3), 0.5, 0.1).placed(np.array([0.3, 0, 0.05]))
    in_front = lambda t: [board] if HIDDEN_S[0] <= t < HIDDEN_S[1] else []  # noqa: E731
    return take.seated(take.actor(), 0.7, 3.5, in_front)


def still_then_turning(take: Take) -> Clip:
    side = take.rng.choice([-1, 1])
    angles = lambda t: [side * np.radians(np.interp(t, TURN_S, [-30, 60])), 0, 0]  # noqa: E731
    return take.seated(Actor(take.person(), angles), 0.7, 2.6)


def crossing(take: Take) -> Clip:
    """Four identities walk across one another, in lanes 0.4 m apart from 1.2 m on."""
    actors = []
    for lane in range(4):
        reach_m = (-1) ** lane * 0.36 * (1.2 + 0.4 * lane)
        path = swaying([0, reach_m, 0], take.rng.uniform(6, 9), np.pi / 2 + 0.5 * (lane // 2))
        start = np.array([-0.4 * lane, 0, take.rng.normal(0, 0.06)])
        person = take.person(identity=take.identity + lane)
        actors.append(Actor(person, take.looking_round(), partial(_shifted, path, start)))
    return take.clip(partial(staged, actors, backdrop(2.2, 1.5), facing_camera(1.2)), 4.0)


def _shifted(path: Motion, start: np.ndarray, seconds: float) -> np.ndarray:
    return start + np.asarray(path(seconds))


def empty_scenes(count: int) -> Iterator[Frame]:
    """Seats, tables, hands and head-like things from 0.4 to 3 m, each by a random sensor."""
    for index in range(count):
        rng = np.random.default_rng([SEED, index, 2])
        distance_m = float(np.exp(rng.uniform(np.log(0.4), np.log(3))))
        scene = random_scene(load_anatomy(), [], distance_m, 0.35, rng)
        depth, camera = random_capture(scene.mesh, (0.52, 0.39), 310, rng)
        yield Frame(depth, 10**9, camera, truth=())


SCENES: dict[str, Callable[[Take], Iterable[Frame]]] = {
    "0.6 m": partial(moving, 0.6),
    "1.0 m": partial(moving, 1.0),
    "1.5 m": partial(moving, 1.5),
    "unseen 0.6 m": partial(unseen_stereo, 0.6),
    "unseen 1.0 m": partial(unseen_stereo, 1.0),
    "unseen 1.5 m": partial(unseen_stereo, 1.5),
    "colour 1.0 m": partial(with_colour, 1.0),
    "colour 1.5 m": partial(with_colour, 1.5),
    "colour 2.0 m": partial(with_colour, 2.0),
    "far": far,
    "covered": covered,
    "helmet": helmet,
    "shoulder checks": shoulder_checks,
    "looking down": looking_down,
    "hidden": hidden,
    "still then turning": still_then_turning,
    "crossing": crossing,
    "turned away": turned_away,
    "empty chair": empty_chair,
    "empty room": empty_room,
}
# These give a few frames, which are shown in random order for so many seconds.
PROLONGED_S = {"empty chair": 5.0, "empty room": 30.0}


def identities_of(scene: str, first: int, count: int) -> range:
    """A crossing takes four at a time. Rare faults need more takes than the other figures."""
    takes = {"turned away": 2.4, "empty room": 6}.get(scene, 1) * count
    return range(first, first + round(takes), 4 if scene == "crossing" else 1)
