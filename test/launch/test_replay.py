import pytest
from ros_rig import new_namespace

from headpose_ros.cli.main import main
from headpose_ros.formats.pose_table import read_poses

FRAMES = 45


@pytest.fixture(scope="module")
def bag(tmp_path_factory):
    path = tmp_path_factory.mktemp("replay") / "bag"
    assert main(["simulate", str(path), "--sensor=kinect", "--seconds=1.5", "--pan=1.5"]) == 0
    return path


@pytest.fixture
def replay(rig, launch):
    def run(*arguments):
        process = launch(
            "headpose", "replay.launch.py", f"namespace:={new_namespace()}", *arguments
        )
        rig.wait(lambda: process.poll() is not None, "the replay to end")
        assert "Traceback" not in process.log()
        return process

    return run


@pytest.mark.parametrize("fixed_frame", ["", "world"])
def test_lock_step_matches_offline_tracking(replay, bag, tmp_path, fixed_frame):
    live, offline, file = (tmp_path / name for name in ("live.csv", "offline.csv", "robot.yaml"))
    settings = f"{{fixed_frame: '{fixed_frame}', image_transport: compressedDepth, max_heads: 2}}"
    file.write_text(f"headpose: {{ros__parameters: {settings}}}")

    assert replay(f"bag:={bag}", f"output:={live}", f"params_file:={file}").returncode == 0
    assert main(["track", str(bag), "-o", str(offline), "--params", str(file)]) == 0
    assert main(["compare", str(live), str(offline)]) == 0
    assert len(read_poses(live).ids) == FRAMES
    assert sorted(path.name for path in tmp_path.glob("*.csv*")) == ["live.csv", "offline.csv"]


def test_in_real_time_with_rviz(rig, replay, bag, tmp_path, seen_by):
    from rclpy.time import Time
    from tf2_ros import Buffer, TransformListener

    buffer = Buffer()
    rig.callback(TransformListener(buffer, rig.ros).unregister)
    process = replay(f"bag:={bag}", f"output:={tmp_path}/live.csv", "lock_step:=false", "rviz:=on")
    assert process.returncode == 0
    frame = seen_by("rviz2")["words"][3]
    assert buffer.can_transform(frame, frame.replace("headpose_view", "head"), Time())
    assert len(read_poses(tmp_path / "live.csv").ids) > 0


def test_truth_is_not_replaced(refusal, bag):
    words = (
        "headpose",
        "replay.launch.py",
        f"bag:={bag}/metadata.yaml",
        f"output:={bag}/truth.csv",
    )
    assert "will not be overwritten" in refusal(*words)


def test_a_failed_replay_says_why_and_keeps_the_old_file(replay, bag, tmp_path):
    output, file = tmp_path / "kept.csv", tmp_path / "robot.yaml"
    assert main(["track", str(bag), "-o", str(output)]) == 0
    earlier = output.read_text()
    file.write_text("headpose: {ros__parameters: {max_heads: 0}}")
    for arguments, cause in [
        ([f"bag:={tmp_path}/nothing"], "does not exist"),
        ([f"bag:={bag}", f"params_file:={file}"], "max_heads must be"),
    ]:
        process = replay(*arguments, f"output:={output}")
        assert process.returncode != 0 and cause in process.log()
        assert [*tmp_path.glob("*.csv*"), *tmp_path.glob(".*")] == [output]
        assert output.read_text() == earlier
