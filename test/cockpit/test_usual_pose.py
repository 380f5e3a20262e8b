import numpy as np
import pytest
from people import head

from headpose_ros.cockpit.usual_pose import usual_pose


def test_glances_to_one_side_do_not_move_the_usual_pose():
    rng = np.random.default_rng(0)
    yaws = np.concatenate([rng.uniform(40, 90, 1300), rng.normal(20, 2, 1200)])
    centre = usual_pose((head(yaw).pose for yaw in yaws), up_is_known=False)
    assert abs(np.degrees(centre.angles(head(20).pose).yaw)) < 0.5


def test_a_head_that_only_sweeps_to_and_fro_has_no_usual_pose():
    yaws = 60 * np.sin(np.arange(600) / 20)
    with pytest.raises(ValueError, match="no usual pose"):
        usual_pose((head(yaw).pose for yaw in yaws), up_is_known=False)
