"""Short simulated shots for the tracker's tests."""

from functools import cache

import numpy as np

from headpose_ros import HeadTracker
from headpose_ros.evaluation.metrics import geodesic_rad
from headpose_ros.simulation.acting import Actor, backdrop, facing_camera, staged
from headpose_ros.simulation.anatomy import load_anatomy
from headpose_ros.simulation.filming import COLOUR_CAMERA
from headpose_ros.simulation.person import random_person
from headpose_ros.simulation.sensors import SENSORS, to_millimetres

CAMERA = COLOUR_CAMERA


@cache
def person(seed=0, wearing=("hair",)):
    anatomy = load_anatomy()
    face = anatomy.random_face(np.random.default_rng([77, seed]))
    return random_person(anatomy, np.random.default_rng(seed), face, wearing, arms_down=True)


def actor(yaw=0, pitch=0, roll=0, at=(0, 0, 0), heading=0, who=None):
    """Angles in degrees; `at` is x towards the camera, y to the image's right, z up."""
    angles, place = np.radians([yaw, pitch, roll]), np.array(at, float)
    return Actor(who or person(), lambda _: angles, lambda _: place, lambda _: np.radians(heading))


def shot(*actors, props=(), camera=CAMERA, viewpoint=None, sensor="kinect", seconds=0.0):
    """The depth image and the true poses."""
    scene = staged(actors, [*backdrop(1.5), *props], viewpoint or facing_camera(0.8), seconds)
    depth = SENSORS[sensor].capture(scene.mesh, camera, np.random.default_rng(int(seconds * 30)))
    return to_millimetres(depth), scene.heads


def follow(shots, tracker=None):
    """The heads in each shot, at 30 Hz."""
    tracker = tracker or HeadTracker(CAMERA)
    return [tracker.update(depth, index / 30) for index, (depth, _) in enumerate(shots)]


def degrees_apart(a, b):
    return np.degrees(geodesic_rad(a.rotation, b.rotation))


def mm_apart(a, b):
    return 1000 * np.linalg.norm(a.position - b.position)
