"""Hair, beards and what people wear on their heads, fitted to any head mesh."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator
from scipy.spatial.transform import Rotation

from headpose_ros.simulation.anatomy import Face
from headpose_ros.simulation.mesh import Mesh, merge, ripple
from headpose_ros.simulation.renderer import outer_radii
from headpose_ros.simulation.shapes import blob, lathe, ring, sphere, tube_triangles
from headpose_ros.tracking.shape.head_model import CENTRE_M

RINGS, SECTORS = 22, 36
DIRECTIONS = sphere(RINGS, SECTORS)
ELEVATION_DEG = np.degrees(np.arcsin(DIRECTIONS[:, 2]))
AZIMUTH_DEG = np.abs(np.degrees(np.arctan2(DIRECTIONS[:, 1], DIRECTIONS[:, 0])))  # 0 is the face
ABOUT_X = Rotation.from_euler("y", 90, degrees=True).as_matrix()
EARS_M = np.array([(-0.09, -0.08, -0.015), (-0.09, 0.08, -0.015)])


def skull_radii(face: Face) -> np.ndarray:
    """The head's outline along `DIRECTIONS`, which is all that headwear needs to know of it."""
    radii = outer_radii(face.vertices - CENTRE_M, face.triangles, DIRECTIONS)
    return np.where(radii > 0, radii, 0.1).clip(0.04, 0.135)


def _above(front_deg: float, temple_deg: float, ear_deg: float, back_deg: float) -> np.ndarray:
    """Degrees above a line that runs round the head."""
    line = np.interp(AZIMUTH_DEG, [20, 55, 90, 135], [front_deg, temple_deg, ear_deg, back_deg])
    return ELEVATION_DEG - line


def _shell(radii: np.ndarray, cover: np.ndarray, lift_m: np.ndarray | float, shade: float) -> Mesh:
    """A layer over the skull where `cover` is positive, whose rim sinks into the skin."""
    height = np.where(cover > 0, lift_m * np.minimum(0.4 + cover / 15, 1), -0.004)
    triangles = tube_triangles(RINGS, SECTORS)
    triangles = triangles[(cover[triangles] > 0).any(1)]
    return Mesh.plain(CENTRE_M + DIRECTIONS * (radii + height)[:, None], triangles, shade)


def _hair_shade(rng: Generator) -> float:
    return float(np.exp(rng.uniform(np.log(0.02), np.log(0.6))))


def hair(radii: np.ndarray, rng: Generator) -> Mesh:
    """From cropped to bushy, with a parting or a fringe."""
    thickness_m = np.exp(rng.uniform(np.log(0.004), np.log(0.035)))
    cover = _above(rng.uniform(25, 58), rng.uniform(18, 42), rng.uniform(-20, 22), -35)
    cover += rng.uniform(0, 7) * ripple(DIRECTIONS, 1.5, rng)
    bulk = (
        1 + 0.3 * ripple(DIRECTIONS, 1.8, rng) + rng.uniform(0, 0.3) * rng.normal(size=len(cover))
    )
    lift_m = thickness_m * bulk.clip(0.2) + rng.uniform(0, 0.02) * DIRECTIONS[:, 2].clip(0) ** 2
    return _shell(radii, cover, lift_m, _hair_shade(rng))


def long_hair(radii: np.ndarray, rng: Generator) -> Mesh:
    """Hanging beside the face and down the neck, or gathered in a bun or a tail."""
    shade = _hair_shade(rng)
    if rng.random() < 0.3:
        size = np.array([0.035, 0.035, rng.uniform(0.03, 0.11)]) * rng.uniform(0.7, 1.3)
        place = np.array([-0.215, 0, rng.uniform(0.0, 0.12) - size[2]])
        return blob(size, shade).placed(place)
    row = int(RINGS * 0.68)
    crown = (DIRECTIONS * radii[:, None]).reshape(RINGS, SECTORS, 3)[row]
    fall = np.linspace(0, 1, 8)[:, None, None]
    flare = 1 + np.minimum(fall * 4, 1) * rng.uniform(0.15, 0.5) + fall * rng.uniform(-0.2, 0.2)
    strands = crown * flare * (1, 1, 0) + (0, 0, 1) * (crown - fall * rng.uniform(0.12, 0.3))
    vertices = strands.reshape(-1, 3)
    vertices[:, :2] *= 1 + 0.05 * ripple(vertices * (1, 1, 0.3), 0.06, rng)[:, None]
    triangles = tube_triangles(8, SECTORS)
    azimuth = AZIMUTH_DEG[row * SECTORS + triangles % SECTORS]
    return Mesh.plain(vertices + CENTRE_M, triangles[(azimuth > rng.uniform(38, 85)).all(1)], shade)


def _lower_face(front_deg: float, cheek_deg: float) -> np.ndarray:
    below = -_above(front_deg, cheek_deg, cheek_deg, cheek_deg)
    return np.minimum.reduce([below, ELEVATION_DEG + 75, 85 - AZIMUTH_DEG])


def beard(radii: np.ndarray, rng: Generator) -> Mesh:
    chin = np.exp(-(((ELEVATION_DEG + 52) / 14) ** 2) - (AZIMUTH_DEG / 45) ** 2)
    lift_m = rng.uniform(0.002, 0.009) + rng.exponential(0.012) * chin
    return _shell(radii, _lower_face(rng.uniform(-40, -22), -18), lift_m, _hair_shade(rng))


def mask(radii: np.ndarray, rng: Generator) -> Mesh:
    nose = np.exp(-(((ELEVATION_DEG + 20) / 28) ** 2) - (AZIMUTH_DEG / 32) ** 2)
    tent = np.maximum(radii, radii[AZIMUTH_DEG < 1][RINGS // 2 - 2] * (0.78 + 0.3 * nose))
    return _shell(tent, _lower_face(4, -6), rng.uniform(0.003, 0.01), 0.7)


def glasses(radii: np.ndarray, rng: Generator) -> Mesh:
    """Rims, and often lenses that reflect the light away."""
    radius_m, shade = rng.uniform(0.02, 0.028), rng.uniform(0.02, 0.5)
    parts = [ring(radius_m, rng.uniform(0.003, 0.007), shade)]
    if rng.random() < 0.4:
        parts.append(blob((radius_m, radius_m, 0.002), rng.choice([0.005, 0.2])))
    lens, arm = merge(parts), blob((0.055, 0.002, 0.004), shade, 0.3)
    ahead_m = rng.uniform(0.002, 0.01)
    return merge(
        [lens.placed(np.array([ahead_m, side * 0.033, -0.003]), ABOUT_X) for side in (-1, 1)]
        + [arm.placed(np.array([-0.05, side * 0.071, 0.006])) for side in (-1, 1)]
    )


def cap(radii: np.ndarray, rng: Generator) -> Mesh:
    """A woolly hat, a peaked cap or a hat with a brim."""
    shade, style = rng.uniform(0.1, 0.8), rng.random()
    lift_m = rng.uniform(0.008, 0.02) + rng.uniform(0, 0.035) * DIRECTIONS[:, 2].clip(0) ** 2
    crown = _shell(radii, _above(rng.uniform(27, 38), 27, 15, 0), lift_m, shade)
    tilt = Rotation.from_euler("y", rng.normal(0, 10), degrees=True).as_matrix()
    if style < 0.5:
        peak = blob((rng.uniform(0.06, 0.085), 0.078, 0.005), shade)
        return merge([crown, peak.placed(np.array([0.0, 0, rng.uniform(0.03, 0.05)]), tilt)])
    if style < 0.7:
        brim = lathe(np.array([0.07, rng.uniform(0.12, 0.18)]), np.array([0.05, 0.04]), shade)
        return merge([crown, brim.placed(np.array([-0.09, 0, 0]), tilt)])
    return crown


def headset(radii: np.ndarray, rng: Generator) -> Mesh:
    shade = rng.uniform(0.05, 0.5)
    cup = blob(np.array([0.038, 0.025, 0.047]) * rng.uniform(0.7, 1.2), shade, 0.7)
    band = _shell(radii, np.minimum(ELEVATION_DEG, 14 - 70 * abs(DIRECTIONS[:, 0])), 0.025, shade)
    boom = blob((0.06, 0.006, 0.006), shade).placed(
        np.array([-0.02, 0.055, -0.065]), Rotation.from_euler("yz", [0.3, -0.6]).as_matrix()
    )
    return merge([band, boom, *(cup.placed(ear) for ear in EARS_M)])


def helmet(radii: np.ndarray, rng: Generator) -> Mesh:
    """Open at the face; from a cyclist's to a pilot's, which covers the ears and the jaw."""
    ear_deg = rng.choice([10, -45, -50])
    cover = _above(rng.uniform(25, 36), ear_deg / 2 + 12, ear_deg, min(ear_deg, -10))
    smooth = 1 / np.linalg.norm(DIRECTIONS / (0.108, 0.088, 0.122), axis=1)
    outline = np.where(cover > 0, np.maximum(radii, smooth), radii)
    return _shell(outline, cover * 5, rng.uniform(0.015, 0.038), rng.uniform(0.1, 0.8))


# Each piece, and how often it is worn.
HEADWEAR: dict[str, tuple[Callable[[np.ndarray, Generator], Mesh], float]] = {
    "hair": (hair, 0.9),
    "long hair": (long_hair, 0.33),
    "beard": (beard, 0.15),
    "mask": (mask, 0.04),
    "glasses": (glasses, 0.2),
    "cap": (cap, 0.12),
    "headset": (headset, 0.08),
    "helmet": (helmet, 0.08),
}
