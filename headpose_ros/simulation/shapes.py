"""Simple solids, from which props and clutter are made."""

from functools import cache

import numpy as np
from numpy.typing import ArrayLike

from headpose_ros.simulation.mesh import Mesh


@cache
def tube_triangles(rings: int, sectors: int) -> np.ndarray:
    """Joins `rings` closed rings of `sectors` vertices each."""
    here = np.arange((rings - 1) * sectors).reshape(-1, sectors)
    beside = np.roll(here, -1, axis=1)
    quads = np.stack([here, beside, beside + sectors, here + sectors], -1).reshape(-1, 4)
    return np.vstack([quads[:, [0, 1, 2]], quads[:, [0, 2, 3]]]).astype(np.int32)


def revolve(radii: np.ndarray, heights: np.ndarray, sectors: int = 20) -> np.ndarray:
    """The vertices of a profile turned about z."""
    around = np.linspace(0, 2 * np.pi, sectors, endpoint=False)
    x, y = np.outer(radii, np.cos(around)), np.outer(radii, np.sin(around))
    return np.column_stack([x.ravel(), y.ravel(), np.repeat(heights, sectors)])


@cache
def sphere(rings: int, sectors: int) -> np.ndarray:
    """Unit vectors, ring by ring from the bottom."""
    latitude = np.linspace(-np.pi / 2, np.pi / 2, rings)
    return revolve(np.cos(latitude), np.sin(latitude), sectors)


def lathe(radii: np.ndarray, heights: np.ndarray, reflectance: float) -> Mesh:
    return Mesh.plain(revolve(radii, heights), tube_triangles(len(radii), 20), reflectance)


def blob(half_size_m: ArrayLike, reflectance: float, roundness: float = 1.0) -> Mesh:
    """An ellipsoid at roundness 1, that becomes a box towards 0."""
    unit = sphere(13, 20)
    squared = np.sign(unit) * np.abs(unit.round(9)) ** roundness
    return Mesh.plain(squared * np.asarray(half_size_m), tube_triangles(13, 20), reflectance)


def ring(radius_m: float, thickness_m: float, reflectance: float) -> Mesh:
    """A torus about z."""
    around = np.linspace(0, 2 * np.pi, 7)
    radii = radius_m + thickness_m / 2 * np.cos(around)
    return lathe(radii, thickness_m / 2 * np.sin(around), reflectance)


def panel(half_width_m: float, half_height_m: float, reflectance: float) -> Mesh:
    """A rectangle in the xy plane."""
    corners = np.array([(-1, -1, 0), (1, -1, 0), (1, 1, 0), (-1, 1, 0)])
    vertices = corners * np.array([half_width_m, half_height_m, 0.0])
    return Mesh.plain(vertices, np.array([(0, 1, 2), (0, 2, 3)]), reflectance)
