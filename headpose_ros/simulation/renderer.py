"""Ray and triangle intersection: a z-buffer for cameras, and the outline of a head from within."""

import numpy as np

from headpose_ros.compiled import compiled
from headpose_ros.geometry.camera import Camera
from headpose_ros.geometry.small_matrices import Vector, cross
from headpose_ros.simulation.mesh import Mesh

NEAR_M = 0.03


def render(mesh: Mesh, camera: Camera, offset_m: float = 0.0) -> tuple[np.ndarray, np.ndarray]:
    """Depth (0 for nothing) and the share of light sent back, from `offset_m` along x."""
    if camera.distortion:
        raise ValueError("the renderer has no lens distortion")
    inverse_depth = np.zeros((camera.height, camera.width), np.float32)
    brightness = np.zeros_like(inverse_depth)
    geometry = mesh.vertices, mesh.triangles, mesh.reflectance
    _rasterise(*geometry, camera.lens, offset_m, inverse_depth, brightness)
    return np.reciprocal(inverse_depth, out=inverse_depth, where=inverse_depth > 0), brightness


@compiled
def _edges(
    vertices: np.ndarray, triangle: np.ndarray, offset_m: float
) -> tuple[Vector, Vector, Vector]:
    """A ray d hits the triangle if each edge · d ≥ 0, and does so at d / (their sum)."""
    i, j, k = triangle[0], triangle[1], triangle[2]
    a = (vertices[i, 0] - offset_m, vertices[i, 1], vertices[i, 2])
    b = (vertices[j, 0] - offset_m, vertices[j, 1], vertices[j, 2])
    c = (vertices[k, 0] - offset_m, vertices[k, 1], vertices[k, 2])
    p, q, r = cross(b, c), cross(c, a), cross(a, b)
    volume = a[0] * p[0] + a[1] * p[1] + a[2] * p[2]
    s = 1 / volume if abs(volume) > 1e-16 else 0.0
    return (
        (p[0] * s, p[1] * s, p[2] * s),
        (q[0] * s, q[1] * s, q[2] * s),
        (r[0] * s, r[1] * s, r[2] * s),
    )


@compiled
def _rasterise(
    vertices: np.ndarray,
    triangles: np.ndarray,
    reflectance: np.ndarray,
    lens: np.ndarray,
    offset_m: float,
    inverse_depth: np.ndarray,
    brightness: np.ndarray,
) -> None:
    height, width = inverse_depth.shape
    fx, fy, cx, cy = lens[0], lens[1], lens[2], lens[3]
    z = vertices[:, 2]
    u, v = (vertices[:, 0] - offset_m) / z * fx + cx, vertices[:, 1] / z * fy + cy
    for t in range(len(triangles)):
        i, j, k = triangles[t, 0], triangles[t, 1], triangles[t, 2]
        if max(z[i], z[j], z[k]) < NEAR_M:
            continue
        left, right, top, bottom = 0.0, width - 1.0, 0.0, height - 1.0
        if min(z[i], z[j], z[k]) > NEAR_M:
            left, right = max(left, min(u[i], u[j], u[k])), min(right, max(u[i], u[j], u[k]))
            top, bottom = max(top, min(v[i], v[j], v[k])), min(bottom, max(v[i], v[j], v[k]))
        if np.ceil(left) > right or np.ceil(top) > bottom:
            continue
        edges = p, q, r = _edges(vertices, triangles[t], offset_m)
        nx, ny, nz = p[0] + q[0] + r[0], p[1] + q[1] + r[1], p[2] + q[2] + r[2]
        shade = reflectance[t] / np.sqrt(nx * nx + ny * ny + nz * nz + 1e-12)
        for row in range(int(np.ceil(top)), int(bottom) + 1):
            y, first, last = (row - cy) / fy, left, right
            for edge in edges:
                rest = edge[1] * y + edge[2]
                if edge[0] > 0:
                    first = max(first, cx - fx * rest / edge[0] - 1e-6)
                elif edge[0] < 0:
                    last = min(last, cx - fx * rest / edge[0] + 1e-6)
                elif rest < 0:
                    last = -1.0
            if first > last:
                continue
            for column in range(int(np.ceil(first)), int(last) + 1):
                x = (column - cx) / fx
                nearness = nx * x + ny * y + nz
                if inverse_depth[row, column] < nearness < 1 / NEAR_M:
                    inverse_depth[row, column] = nearness
                    brightness[row, column] = shade * nearness


@compiled
def outer_radii(vertices: np.ndarray, triangles: np.ndarray, directions: np.ndarray) -> np.ndarray:
    """How far from the origin the mesh ends, along each direction; 0 where it is open."""
    x, y, z = directions[:, 0].copy(), directions[:, 1].copy(), directions[:, 2].copy()
    nearness = np.full(len(x), 1e9)
    for triangle in triangles:
        p, q, r = _edges(vertices, triangle, 0.0)
        for i in range(len(x)):
            a = p[0] * x[i] + p[1] * y[i] + p[2] * z[i]
            b = q[0] * x[i] + q[1] * y[i] + q[2] * z[i]
            c = r[0] * x[i] + r[1] * y[i] + r[2] * z[i]
            hit = (
                (a > -1e-6)
                & (b > -1e-6)
                & (c > -1e-6)
                & (a + b + c > 1)
                & (a + b + c < nearness[i])
            )
            nearness[i] = a + b + c if hit else nearness[i]
    return np.where(nearness < 1e9, 1 / nearness, 0.0)
