"""Things that look like a head and shoulders once stereo has blurred them.

Each has its would-be head at the origin, faces along x, and is upright along z.
"""

from dataclasses import replace

import numpy as np
from numpy.random import Generator
from scipy.spatial.transform import Rotation

from headpose_ros.simulation import props
from headpose_ros.simulation.mesh import Mesh, merge, ripple
from headpose_ros.simulation.shapes import blob, panel, ring

ABOUT_X = Rotation.from_euler("y", 90, degrees=True).as_matrix()


def car_seat(rng: Generator) -> Mesh:
    seat = props.seat(rng)
    headrest = seat.vertices[: len(seat.vertices) // 2]
    return seat.placed(-headrest.mean(0))


def office_chair(rng: Generator) -> Mesh:
    """Its headrest stands on a post, or sits on the back."""
    shade = rng.uniform(0.05, 0.6)
    rest = rng.uniform((0.025, 0.09, 0.055), (0.07, 0.17, 0.13))
    back = rng.uniform((0.03, 0.18, 0.25), (0.08, 0.28, 0.36))
    drop_m = rest[2] + back[2] + rng.uniform(-0.05, 0.09)
    chair = [
        blob(rest, shade, rng.uniform(0.35, 1)),
        _post(rng.uniform(0.01, 0.05), drop_m, shade).placed(np.array([-rest[0], 0, 0])),
        blob(back, shade, rng.uniform(0.3, 0.9)).placed(
            np.array([rng.normal(0, 0.03), 0, -drop_m])
        ),
    ]
    return merge(chair).placed(np.zeros(3), props.tilted(rng, 0.1))


def chair_at_a_desk(rng: Generator) -> Mesh:
    """A round back that shows above a desk or a screen."""
    back = rng.uniform((0.02, 0.12, 0.2), (0.06, 0.24, 0.35))
    front = rng.uniform((0.02, 0.25, 0.2), (0.3, 0.6, 0.3))
    top = np.array([front[0] + rng.uniform(0.05, 0.3), rng.normal(0, 0.1), -rng.uniform(0.08, 0.3)])
    return merge(
        [
            blob(back, rng.uniform(0.05, 0.6), rng.uniform(0.5, 1)).placed(
                np.array([0, 0, 0.11 - back[2]])
            ),
            blob(front, rng.uniform(0.1, 0.8), 0.1).placed(top - (0, 0, front[2])),
        ]
    )


def fan(rng: Generator) -> Mesh:
    """Stereo sees its cage as a solid disc."""
    shade, radius_m = rng.uniform(0.1, 0.9), rng.uniform(0.1, 0.22)
    cage = blob((radius_m, radius_m, rng.uniform(0.02, 0.08)), shade)
    motor = blob((0.055, 0.055, 0.08), shade, 0.7).placed(np.array([0, 0, -0.08]))
    head = merge([cage, ring(radius_m, 0.02, shade), motor])
    stand = _post(rng.uniform(0.012, 0.04), 1.0, shade).placed(np.array([-0.08, 0, 0]))
    return merge([head.placed(np.zeros(3), props.tilted(rng, 0.2) @ ABOUT_X), stand])


def coats(rng: Generator) -> Mesh:
    """On hooks or a stand, the first often with a hood that hangs empty."""
    parts = [_post(0.02, 1.5, 0.4).placed(np.array([-0.08, 0, rng.uniform(0, 0.2)]))]
    for i in range(rng.integers(1, 4)):
        shade, size = rng.uniform(0.1, 0.8), rng.uniform((0.05, 0.11, 0.35), (0.14, 0.26, 0.55))
        hook = np.array([0, 0, 0.1]) + (i > 0) * rng.normal(0, (0.06, 0.22, 0.1))
        cloth = [blob(size, shade, rng.uniform(0.6, 1.3)).placed(hook - (0, 0, size[2]))]
        if rng.random() < 0.4:
            hood = blob(rng.uniform((0.03, 0.06, 0.1), (0.07, 0.13, 0.17)), shade, 1.3)
            cloth.append(hood.placed(hook - (-0.03, 0, 0.07)))
        parts.append(_creased(merge(cloth), rng))
    return merge(parts)


def thing_on_furniture(rng: Generator) -> Mesh:
    """A lamp, a plant, a bag or a ball, on a box or a shelf."""
    thing = props.thing(rng, rng.uniform(0.14, 0.3))
    size = rng.uniform((0.08, 0.12, 0.1), (0.3, 0.5, 0.4))
    top_m = max(thing.vertices[:, 2].min(), -0.3)
    place = np.array([*rng.normal(0, 0.3, 2) * size[:2], top_m - size[2]])
    return merge([thing, blob(size, rng.uniform(0.1, 0.8), 0.15).placed(place)])


def heap(rng: Generator) -> Mesh:
    """Bags, cushions or laundry against a wall."""
    wall = panel(3, 3, 0.5).placed(np.array([-rng.uniform(0.1, 0.5), 0, 0]), ABOUT_X)
    places = [np.zeros(3), *rng.normal((-0.05, 0, -0.2), (0.1, 0.2, 0.15), (rng.integers(1, 6), 3))]
    things = (
        props.thing(rng, rng.uniform(0.15, 0.45)).placed(place, props.tilted(rng, 0.6))
        for place in places
    )
    return merge([wall, _creased(merge(things), rng)])


LOOKALIKES = (car_seat, office_chair, chair_at_a_desk, fan, coats, thing_on_furniture, heap)


def random_lookalike(rng: Generator) -> Mesh:
    odds = np.array([3, 3, 1, 1, 2, 1, 1])
    return LOOKALIKES[rng.choice(len(odds), p=odds / odds.sum())](rng)


def _post(radius_m: float, length_m: float, shade: float) -> Mesh:
    """Down from the origin."""
    post = blob((radius_m, radius_m, length_m / 2), shade, 0.3)
    return post.placed(np.array([0, 0, -length_m / 2]))


def _creased(mesh: Mesh, rng: Generator) -> Mesh:
    folds = [ripple(mesh.vertices * (1, 1, 0.4), 0.2, rng) for _ in range(3)]
    return replace(mesh, vertices=mesh.vertices + rng.uniform(0.004, 0.02) * np.array(folds).T)
