import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from headpose_ros.evaluation.metrics import align, biwi_angles, geodesic_rad, pooled, pose_errors
from headpose_ros.geometry.pose import Pose
from headpose_ros.tracking.angles import FACING, head_rotation


def pose(yaw=0, pitch=0, roll=0, z=1.0):
    return Pose(np.array([0, 0, z]), head_rotation(*np.radians([yaw, pitch, roll])))


def random_poses(seed, count=20):
    random = np.random.default_rng(seed)
    rotations = Rotation.from_quat(random.normal(size=(count, 4))).as_matrix()
    return list(map(Pose, random.normal(size=(count, 3)), rotations))


def test_errors_by_axis_with_a_miss():
    errors = pose_errors([pose(yaw=6, z=1.004), pose(roll=-3), None], [pose()] * 3)
    assert errors.mae_by_axis_deg == pytest.approx([3, 0, 1.5])
    assert (errors.mae_deg, errors.mean_geodesic_deg) == pytest.approx((1.5, 4.5))
    assert (errors.mean_position_mm, errors.misses) == pytest.approx((2, 1))
    assert (errors.share_within(5), errors.share_within(10)) == pytest.approx((1 / 3, 2 / 3))


def test_angles_wrap():
    assert pose_errors([pose(yaw=179)], [pose(yaw=-179)]).angles_deg[0, 0] == pytest.approx(-2)


def test_biwis_order_of_angles():
    steps = [
        Rotation.from_euler(*turn).as_matrix() for turn in (("z", 0.3), ("y", 0.2), ("x", 0.1))
    ]
    assert biwi_angles(np.linalg.multi_dot([*steps, FACING])) == pytest.approx((0.2, 0.1, 0.3))


def test_geodesic_error_is_the_angle_between():
    first, second = (np.array([one.rotation for one in random_poses(seed)]) for seed in (0, 1))
    expected = (Rotation.from_matrix(first).inv() * Rotation.from_matrix(second)).magnitude()
    np.testing.assert_allclose(geodesic_rad(first, second), expected)


@pytest.mark.parametrize("seed", range(3))
def test_alignment_removes_a_change_of_head_frame_and_not_of_camera(seed):
    (shift, turn), *truths = random_poses(seed)
    on_head = [Pose(at + axes @ shift, axes @ turn) for at, axes in truths]
    on_head[3] = None
    errors = pose_errors(align(on_head, truths), truths)
    assert (errors.mean_geodesic_deg, errors.mean_position_mm) == pytest.approx((0, 0), abs=1e-6)
    assert errors.misses == 1
    on_camera = [Pose(at, turn @ axes) for at, axes in truths]
    assert pose_errors(align(on_camera, truths), truths).mean_geodesic_deg > 10


def test_pooling_weighs_frames_and_not_sequences():
    parts = [pose_errors([pose(yaw)] * count, [pose()] * count) for yaw, count in ((4, 1), (8, 3))]
    assert pooled(parts).mean_geodesic_deg == pytest.approx(7)


def test_nothing_found_has_no_mean():
    errors = pose_errors(align([None], [pose()]), [pose()])
    assert np.isnan(errors.mae_deg)
    assert errors.share_within(10) == 0
