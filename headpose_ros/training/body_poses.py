"""Everyday poses, as turns of Anny's bones about the body's axes: x ahead, y left, z up."""

import numpy as np
from numpy.random import Generator
from scipy.spatial.transform import Rotation


def random_body_pose(rng: Generator) -> dict[str, Rotation]:
    """Standing or sitting, with each arm hanging, reaching, on the hip or raised."""
    sitting = rng.random() < 0.4
    turns = {"spine03": Rotation.from_rotvec(rng.normal(0, [4, 6, 7]), degrees=True)}
    for side, sign in (("L", 1), ("R", -1)):
        # Anny rests with its arms 40° out and its elbows bent by about as much.
        ranges = [
            [(-36, -22), (-12, 12), (-35, 10)],
            [(-35, -10), (5, 60), (-20, 65)],
            [(-10, 10), (-30, -5), (20, 60)],
            [(-20, 70), (10, 110), (0, 85)],
        ][rng.choice(4, p=[0.5, 0.27, 0.08, 0.15])]
        outward, forward, elbow = (rng.uniform(*limits) for limits in ranges)
        elbow_axis = np.array([0, -0.75, -0.66 * sign])
        hip = rng.uniform(70, 95) if sitting else rng.normal(0, 12)
        knee = rng.uniform(50, 100) if sitting else abs(rng.normal(0, 12))
        turns |= {
            f"clavicle.{side}": _turn(sign * rng.normal(0, 5), 0),
            f"upperarm01.{side}": _turn(sign * outward, -forward),
            f"lowerarm01.{side}": Rotation.from_rotvec(elbow * elbow_axis, degrees=True),
            f"upperleg01.{side}": _turn(sign * rng.uniform(-9, 4), -hip),
            f"lowerleg01.{side}": _turn(0, knee),
        }
    return turns


def random_hand_pose(rng: Generator) -> dict[str, Rotation]:
    """The left hand, from open to a fist."""
    curl_axis = np.array([-0.67, 0.45, -0.59])
    curl = rng.choice([-8, 5, 25, 65])
    turns = {"wrist.L": Rotation.from_rotvec(rng.normal(0, 15, 3), degrees=True)}
    for finger in range(2, 6):
        bend = Rotation.from_rotvec((curl + rng.normal(0, 8)) * curl_axis, degrees=True)
        turns |= {f"finger{finger}-{joint}.L": bend for joint in (1, 2, 3)}
    return turns


def _turn(about_x_deg: float, about_y_deg: float) -> Rotation:
    return Rotation.from_euler("xy", [about_x_deg, about_y_deg], degrees=True)
