import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from headpose_ros.geometry.pose import Pose
from headpose_ros.recordings.bag_writer import tf_message
from headpose_ros.recordings.transforms import TransformTree

SECOND = 10**9


def turned(degrees, x=0.0):
    return Pose(np.array([x, 0, 0]), Rotation.from_euler("z", degrees, degrees=True).as_matrix())


def add(tree, parent, child, pose, stamp=None):
    tree.add(tf_message(stamp or 0, parent, child, pose).transforms[0], static=stamp is None)


def matrix(pose):
    return np.vstack([np.column_stack([pose.rotation, pose.position]), [0, 0, 0, 1]])


@pytest.mark.parametrize("seed", range(5))
def test_a_path_goes_up_one_branch_and_down_another(seed):
    random, tree, links = np.random.default_rng(seed), TransformTree(), {}
    for parent, child in ("ra", "ab", "bc", "ad", "de"):
        pose = Pose(random.normal(size=3), Rotation.from_quat(random.normal(size=4)).as_matrix())
        links[child] = matrix(pose)
        add(tree, f"/{parent}", child, pose, stamp=5 if child == "a" else None)
    expected = np.linalg.inv(links["d"] @ links["e"]) @ links["b"] @ links["c"]
    np.testing.assert_allclose(matrix(tree.lookup("e", "c", SECOND)), expected, atol=1e-12)


def test_interpolation_takes_the_short_way_and_never_extrapolates():
    tree = TransformTree()
    add(tree, "world", "eye", turned(-170, x=4), 500)
    add(tree, "world", "eye", turned(170), 100)
    found = tree.lookup("world", "eye", 200)
    np.testing.assert_allclose(matrix(found), matrix(turned(175, x=1)), atol=1e-12)
    for stamp in (99, 501):
        with pytest.raises(ValueError, match="no transform of 'eye' at that time"):
            tree.lookup("world", "eye", stamp)


def test_history_is_bounded_and_restarts_with_the_clock():
    tree = TransformTree()
    for second in (*range(100, 130), 1):
        add(tree, "world", "eye", turned(0, x=second), second * SECOND)
        assert tree.lookup("world", "eye", second * SECOND).position[0] == second
        with pytest.raises(ValueError, match="no transform"):
            tree.lookup("world", "eye", (second - 11) * SECOND)


def test_a_short_loop_keeps_only_the_transforms_of_its_new_round():
    tree = TransformTree()
    add(tree, "world", "mount", turned(0))
    for child in ("eye", "hand"):
        add(tree, "mount", child, turned(0), 1 * SECOND)
        add(tree, "mount", child, turned(0), 3 * SECOND)
    add(tree, "mount", "eye", turned(0, x=7), 1 * SECOND)
    tree.forget_future(1 * SECOND)
    assert tree.lookup("world", "eye", 1 * SECOND).position[0] == 7
    for child in ("eye", "hand"):
        with pytest.raises(ValueError, match=child):
            tree.lookup("world", child, 2 * SECOND)


def test_a_transform_that_is_not_finite_is_ignored():
    tree = TransformTree()
    add(tree, "world", "eye", turned(0, x=1))
    add(tree, "world", "eye", turned(0, x=np.nan))
    assert tree.lookup("world", "eye", 0).position[0] == 1


def test_a_cycle_ends_in_a_message():
    tree = TransformTree()
    add(tree, "a", "b", turned(0))
    add(tree, "b", "a", turned(0))
    with pytest.raises(ValueError, match="does not connect 'a' to fixed_frame 'world'"):
        tree.lookup("world", "a", 0)


def test_one_late_transform_keeps_the_history():
    tree = TransformTree()
    for second in (10, 11, 13, 14, 12, 0, 15):
        add(tree, "world", "eye", turned(0, x=second), second * SECOND)
    for tenths in range(100, 151, 5):
        found = tree.lookup("world", "eye", tenths * SECOND // 10)
        assert found.position[0] == pytest.approx(tenths / 10)


@pytest.mark.parametrize(("visit_s", "most_kept"), [(1, 12), (0, 500)])
def test_the_heads_of_past_visitors_are_forgotten(visit_s, most_kept):
    tree = TransformTree()
    add(tree, "base", "eye", turned(0, x=1))
    for visitor in range(700):
        add(tree, "world", "base", turned(0), visitor * visit_s * SECOND + visitor)
        add(tree, "world", f"head_{visitor}", turned(0), visitor * visit_s * SECOND + visitor)
    assert tree.lookup("world", "eye", 699 * visit_s * SECOND + 699).position[0] == 1
    with pytest.raises(ValueError, match="head_699") as error:
        tree.lookup("nowhere", "eye", 0)
    assert str(error.value).count("head_") <= most_kept


def test_a_static_transform_that_is_sent_again_takes_effect():
    tree = TransformTree()
    for x in (1, 2):
        add(tree, "world", "eye", turned(0, x=x))
        assert tree.lookup("world", "eye", 0).position[0] == x
