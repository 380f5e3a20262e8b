import numpy as np
import pytest
from scipy.spatial.transform import Rotation

pytest.importorskip("rclpy", reason="needs ROS 2: source one, or run scripts/test")

from headpose_ros.geometry.pose import Pose
from headpose_ros.node.messages import pose_from_message, pose_message
from headpose_ros.node.transport import PROFILE, profile_environment


def test_every_rotation_survives_as_a_unit_quaternion():
    random = np.random.default_rng(0)
    axes = Rotation.random(300, random_state=0).apply([1.0, 0, 0])
    angles = random.choice([0, 1e-9, 1e-4, 1, 2, np.pi - 1e-4, np.pi - 1e-7, np.pi], (300, 1))
    for rotation in Rotation.from_rotvec(axes * angles).as_matrix():
        message = pose_message(Pose(np.array([1.0, 2, 3]), rotation))
        turn = message.orientation
        assert np.linalg.norm([turn.x, turn.y, turn.z, turn.w]) == pytest.approx(1, abs=1e-12)
        np.testing.assert_allclose(pose_from_message(message).rotation, rotation, atol=1e-6)


def test_the_users_own_dds_profile_is_left_alone(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert profile_environment({}) == {"FASTDDS_DEFAULT_PROFILES_FILE": str(PROFILE)}
    assert "FASTRTPS_DEFAULT_PROFILES_FILE" in profile_environment({"ROS_DISTRO": "jazzy"})
    assert not profile_environment({"FASTRTPS_DEFAULT_PROFILES_FILE": "mine.xml"})
    assert not profile_environment({"FASTDDS_BUILTIN_TRANSPORTS": "LARGE_DATA"})
    (tmp_path / "DEFAULT_FASTRTPS_PROFILES.xml").touch()
    assert not profile_environment({})
