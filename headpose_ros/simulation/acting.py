"""People who move, on a stage whose z is up and whose x points at the camera."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial.transform import Rotation

from headpose_ros.geometry.pose import Pose
from headpose_ros.simulation.mesh import Mesh
from headpose_ros.simulation.person import Person
from headpose_ros.simulation.scenes import Scene, seen_from, viewpoint
from headpose_ros.simulation.shapes import panel
from headpose_ros.tracking.shape.head_model import NECK_PIVOT_M

Motion = Callable[[float], ArrayLike]  # of seconds


def at_rest(_: float) -> np.ndarray:
    return np.zeros(3)


@dataclass(frozen=True)
class Actor:
    person: Person
    angles: Motion = at_rest  # yaw, pitch and roll of the head on the body
    place: Motion = at_rest  # of the neck's pivot
    heading: Callable[[float], float] = lambda _: 0.0  # of the body, about z
    talking: bool = False

    def at(self, seconds: float) -> tuple[Mesh, Pose]:
        expression = np.zeros(len(self.person.face.expressions))
        expression[0] = self.talking * 0.3 * np.sin(7 * seconds) ** 2 * np.sin(1.1 * seconds) ** 2
        heading = Rotation.from_euler("z", self.heading(seconds)).as_matrix()
        turn = Rotation.from_euler("ZYX", self.angles(seconds))
        return self.person.posed(Pose(np.asarray(self.place(seconds)), heading), turn, expression)


def swaying(amplitudes: ArrayLike, periods_s: ArrayLike, phases: ArrayLike = 0.0) -> Motion:
    rates = 2 * np.pi / np.asarray(periods_s)
    return lambda seconds: np.asarray(amplitudes) * np.sin(rates * seconds + np.asarray(phases))


def facing_camera(distance_m: float, azimuth: float = 0.0, elevation: float = 0.0) -> Pose:
    """A camera this far from the sellion of a level head whose neck is at the origin."""
    return viewpoint(-NECK_PIVOT_M, distance_m, azimuth, elevation)


def backdrop(behind_m: float = 1.0, floor_m: float = 1.1) -> list[Mesh]:
    upright = Rotation.from_euler("yz", [np.pi / 2, 0.2]).as_matrix()
    return [
        panel(8, 8, 0.5).placed(np.array([-behind_m, 0, 0]), upright),
        panel(8, 8, 0.4).placed(np.array([0, 0, -floor_m])),
    ]


def staged(actors: Sequence[Actor], props: Sequence[Mesh], camera: Pose, seconds: float) -> Scene:
    posed = [actor.at(seconds) for actor in actors]
    return seen_from(camera, [*props, *(mesh for mesh, _ in posed)], [head for _, head in posed])
