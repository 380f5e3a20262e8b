from ros_rig import own_segments

# isort: split
from diagnostic_msgs.msg import DiagnosticStatus

from headpose_ros.formats.pose_table import read_poses
from headpose_ros.formats.stamps import stamp_ns


def test_no_pose_is_lost_to_a_restart_a_full_disk_or_a_kill(rig, scene, tmp_path, full_disk):
    path = tmp_path / "poses.csv"
    node = rig.start_node(pose_file=path)
    camera = node.camera(scene)
    camera.answer()
    assert node.change("deactivate", "cleanup")
    first_run = path.read_text()
    assert node.change("configure", "activate")
    assert (tmp_path / "poses.1.csv").read_text() == first_run and first_run.count("\n") > 1
    assert "is now poses.1.csv" in node.process.log()

    since_ns = stamp_ns(camera.answer())
    camera.stream(lambda: path.stat().st_size > 5000)  # the node's log needs room too
    with full_disk(path.stat().st_size + 50, node.process.pid):
        camera.until_node_says("pose_file", "cannot be written", "tracking 1 head")
        assert node.status().level == DiagnosticStatus.ERROR
    camera.stream(lambda: node.status().level == DiagnosticStatus.OK)

    published = {stamp_ns(each) for each in node.answers if stamp_ns(each) >= since_ns}
    camera.answer()
    segments = own_segments(node.process)
    node.process.kill()
    node.process.wait()
    for segment in segments:
        segment.unlink(missing_ok=True)
    assert published <= set(read_poses(path).stamps_ns.tolist())


def test_poses_that_could_not_be_saved_fail_the_exit(rig, scene):
    node = rig.start_node(pose_file="/dev/full")
    node.camera(scene).answer()
    node.process.terminate()
    rig.wait(lambda: node.process.poll() is not None)
    assert node.process.returncode == 2 and "No space left on device" in node.process.log()
