import signal
import sys
from dataclasses import replace

import numpy as np
from PIL import Image
from ros_rig import assert_near

from headpose_ros.evaluation.metrics import align, biwi_angles, pose_errors
from headpose_ros.formats.stamps import stamp_ns
from headpose_ros.node.messages import pose_from_message
from headpose_ros.node.playback.player import paced
from headpose_ros.recordings.bag_writer import write_bag
from headpose_ros.recordings.reader import read_recording

HEADPOSE = (sys.executable, "-m", "headpose_ros.cli.main")


def finished(rig, *words):
    process = rig.run(*HEADPOSE, *words)
    rig.wait(lambda: process.poll() is not None, "the command to end")
    assert "Traceback" not in process.log()
    return process


def test_biwi_played_from_another_process(rig, node, data):
    sequence = data / "biwi-restored/11"
    play = ("play", sequence, "--clock", "--lock-step", "--namespace", node.namespace)
    assert finished(rig, *play).returncode == 0
    rig.pause(0.2)

    poses = {
        stamp_ns(each): pose_from_message(each.poses[0]) for each in node.answers if each.poses
    }
    pairs = [(poses.get(frame.stamp_ns), frame.truth[0]) for frame in read_recording(sequence)]
    estimates, truths = zip(*pairs, strict=True)
    raw = pose_errors(estimates, truths, biwi_angles)
    aligned = pose_errors(align(estimates, truths), truths, biwi_angles)
    print(f"{raw.misses} missed; MAE {raw.mae_deg:.2f} raw, {aligned.mae_deg:.2f} aligned")
    assert raw.found.mean() >= 0.99 and raw.mae_deg <= 1.6 and aligned.mae_deg <= 1.0


def test_a_looped_recording_is_stamped_as_a_camera_would(rig, node, scene, tmp_path):
    write_bag(tmp_path / "bag", [scene])
    started_ns = rig.ros.get_clock().now().nanoseconds
    process = rig.run(*HEADPOSE, "play", tmp_path / "bag", "--loop", "--namespace", node.namespace)
    rig.wait(lambda: len(node.answers) >= 5)
    assert np.diff([started_ns, *map(stamp_ns, node.answers)]).min() > 0
    assert_near(pose_from_message(node.answers[-1].poses[0]), scene.truth[0])

    process.send_signal(signal.SIGINT)
    rig.wait(lambda: process.poll() is not None)
    assert "Traceback" not in process.log()


def test_the_demo_prints_poses_and_saves_an_animation(rig, tmp_path):
    process = finished(rig, "demo", "--seconds=0.5", "-o", tmp_path / "new/demo.gif")
    assert process.returncode == 0 and "15 of 15 frames" in process.log()
    row = next(line for line in process.log().splitlines() if line.startswith("   10"))
    received, truth = np.array(row.replace("|", " ").split()[1:], float).reshape(2, 6)
    assert np.abs(received - truth)[:3].max() < 0.03
    with Image.open(tmp_path / "new/demo.gif") as animation:
        assert animation.n_frames == 8


def test_the_demo_fails_if_no_pose_comes(rig, scene, tmp_path):
    write_bag(tmp_path / "empty", [replace(scene, depth=np.zeros_like(scene.depth))])
    process = finished(rig, "demo", tmp_path / "empty", "-o", tmp_path / "demo.gif")
    assert process.returncode == 1 and "0 of 1 frames" in process.log()


def test_a_short_loop_is_played_whole_and_a_stray_stamp_holds_nothing_up(scene):
    clip = [replace(scene, stamp_ns=10**18 + n * 10**7, frame_id=str(n)) for n in range(3)]
    stray = replace(scene, stamp_ns=0, frame_id="x")
    played = list(paced([*clip, *clip, clip[0], stray, *clip[1:]], speed=100, restamp=True))
    assert "".join(frame.frame_id for frame in played) == "012" * 3
    assert np.diff([frame.stamp_ns for frame in played]).min() > 0
