"""The ready-made clip behind the demo, `headpose simulate` and the benchmarks."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from scipy.spatial.transform import Rotation

from headpose_ros.geometry.camera import Camera
from headpose_ros.geometry.pose import Pose
from headpose_ros.recordings.frame import Frame
from headpose_ros.simulation import props
from headpose_ros.simulation.acting import Actor, at_rest, backdrop, facing_camera, staged, swaying
from headpose_ros.simulation.anatomy import load_anatomy
from headpose_ros.simulation.filming import COLOUR_CAMERA, Clip
from headpose_ros.simulation.person import random_person
from headpose_ros.simulation.scenes import Scene
from headpose_ros.simulation.sensors import SENSORS, Sensor

PAN_RAD = np.radians(15)  # each way, which keeps the head in view
# Each seat's depth behind the first in metres, and its bearing from the camera as y / distance.
SEATS = ((0.0, 0.0), (0.45, 0.3), (0.55, -0.3), (0.9, 0.14))


def demo_clip(
    sensor: str | Sensor = "d435",
    distance_m: float = 0.8,
    seconds: float = 5.0,
    seed: int = 0,
    motion: str = "turning",
    people: int = 1,
    camera: Camera = COLOUR_CAMERA,
    pan_rad_s: float = 0.0,
    color: bool = False,
) -> Iterator[Frame]:
    """Seated people who are "turning" their heads or are "still", at 30 Hz, the nearest first.

    Only a panning camera's frames carry its pose.
    """
    if motion not in ("turning", "still") or not 0 <= people <= len(SEATS):
        raise ValueError(f"a clip has 0 to {len(SEATS)} people, who are turning or still")
    if isinstance(sensor, str) and sensor not in SENSORS:
        raise ValueError(f"the sensor must be one of {', '.join(SENSORS)}, not {sensor}")
    rng = np.random.default_rng(seed)
    actors = []
    for number, (behind_m, bearing) in enumerate(SEATS[:people]):
        person = random_person(load_anatomy(), rng, wearing=["hair"], arms_down=True)
        seat = np.array([-behind_m, bearing * (distance_m + behind_m), (number == 3) * 0.4])
        angles = swaying(np.radians([45, 20, 10]), np.array([5, 3.3, 4.1]) + 0.4 * number)
        actors.append(
            Actor(person, angles if motion == "turning" else at_rest, lambda _, at=seat: at)  # type: ignore[misc]
        )
    furniture = [props.seat(rng), *backdrop(behind_m=1.5)]
    position, ahead = facing_camera(distance_m)

    def scene_at(time_s: float) -> Scene:
        pan = PAN_RAD * 2 / np.pi * np.arcsin(np.sin(np.pi / 2 * pan_rad_s * time_s / PAN_RAD))
        viewpoint = Pose(position, Rotation.from_euler("z", pan).as_matrix() @ ahead)
        return staged(actors, furniture, viewpoint, time_s)

    model = SENSORS[sensor] if isinstance(sensor, str) else sensor
    faces = [actor.person.face for actor in actors if color]
    clip = Clip(scene_at, seconds, model, camera, seed, faces)
    return (frame if pan_rad_s else replace(frame, camera_pose=None) for frame in clip)
