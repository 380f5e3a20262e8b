from itertools import count

import cv2
import numpy as np
import pytest
from stage import CAMERA, actor, degrees_apart, mm_apart

from headpose_ros import Camera, HeadTracker, Settings
from headpose_ros.evaluation.cockpit import fallback
from headpose_ros.simulation.acting import backdrop, facing_camera, staged
from headpose_ros.tracking import model_folder

GREY = np.zeros((480, 640), np.uint8)


@pytest.fixture(scope="module")
def recording(data):
    return fallback.standing_still(data)


@pytest.fixture(params=[True, False], ids=["the mesh", "five landmarks"])
def settings(request, data):
    return fallback.fallback_settings(data).changed({"color": request.param})


@pytest.fixture
def play(settings, recording):
    """Tracks pairs of depth and image, carrying on from the last call. Gives each one's heads."""
    tracker, numbers = HeadTracker(recording[0][0].camera, settings), count()
    return lambda *pairs: [tracker.update(d, next(numbers) / 30, image=i) for d, i in pairs]


@pytest.fixture
def lit(recording):
    return recording[0][0].depth, recording[1][0]


@pytest.fixture
def blind(lit):
    return np.zeros_like(lit[0]), lit[1]


def test_the_hand_over_keeps_the_id_does_not_jump_and_then_follows_the_image(data, settings):
    figures = fallback.hand_over(data, settings)
    assert (figures["ids"], figures["poses from the image"]) == (1, 40)
    assert figures["moved °"] < 2 and figures["moved mm"] < 10
    # The head is taken 20° and 10 cm away.
    assert figures["shifted and rolled, worst °"] < 7
    assert figures["shifted and rolled, worst mm"] < 40


def test_with_no_depth_from_the_start_there_is_still_a_pose(data, settings):
    figures = fallback.without_depth(data, settings)
    assert figures["found %"] == 100 and figures["mean °"] < 13 and figures["mean mm"] < 70


def test_source_and_covariance_say_so_and_depth_takes_over_again(play, lit, blind):
    (before,), (during,), (after,) = (play(*[pair] * 10)[-1] for pair in (lit, blind, lit))
    assert [head.source for head in (before, during, after)] == ["depth", "image", "depth"]
    assert before.id == during.id == after.id
    for part in (np.s_[:3, :3], np.s_[3:, 3:]):
        assert np.trace(during.covariance[part]) > np.trace(before.covariance[part])
    assert degrees_apart(before, after) < 2 and mm_apart(before, after) < 5


def test_a_track_that_the_image_started_keeps_its_id_when_depth_comes(play, lit, blind):
    results = play(*[blind] * 5, *[lit] * 10)
    assert {head.id for (head,) in results} == {1} and results[-1][0].source == "depth"


def test_good_depth_gives_the_same_poses_as_without_the_fallback(play, recording, settings):
    plain = HeadTracker(recording[0][0].camera, settings.changed({"fallback": False}))
    for number, (frame, image) in enumerate(zip(*recording, strict=True)):
        (head,) = play((frame.depth, image))[0]
        (expected,) = plain.update(frame.depth, number / 30, image=image)
        assert np.array_equal(head.rotation, expected.rotation)


@pytest.mark.parametrize("harm", ["noise", "a hole over the face", "NaN"])
def test_useless_depth_is_as_good_as_none(play, lit, harm):
    depth, image = lit[0].copy(), lit[1]
    if harm == "noise":
        depth[:] = np.random.default_rng(0).integers(200, 6000, depth.shape)
    elif harm == "NaN":
        depth = np.full(depth.shape, np.nan, np.float32)
    else:
        depth[:260] = 0
    (before,), (after,) = play(*[lit] * 8)[-1], play(*[(depth, image)] * 5)[-1]
    assert (after.id, after.source) == (before.id, "image") and degrees_apart(before, after) < 4


def test_grey_serves_as_well_as_colour(play, lit, blind):
    grey = cv2.cvtColor(lit[1], cv2.COLOR_BGR2GRAY)
    (before,), (after,) = play(*[(lit[0], grey)] * 8)[-1], play(*[(blind[0], grey)] * 5)[-1]
    assert degrees_apart(before, after) < 4 and mm_apart(before, after) < 30


def test_a_picture_of_a_face_on_a_wall_is_no_head(play, lit):
    poster = np.full_like(lit[0], 1300), lit[1]
    assert not any(play(*[poster] * 8)) and play(*[lit] * 8)[-1] and not any(play(*[poster] * 8))


def test_poses_stop_with_the_face_or_the_images_and_the_id_comes_back(play, lit, blind):
    (before,) = play(*[lit] * 8)[-1]
    assert not any(play(*[(blind[0], GREY)] * 10, *[(blind[0], None)] * 10))
    (after,) = play(blind)[0]
    assert after.id == before.id and degrees_apart(before, after) < 5


def test_images_at_half_the_rate_give_steady_poses_for_their_own_frames(play, lit, blind):
    (before,) = play(*[lit] * 8)[-1]
    results = play(*[blind, (blind[0], None)] * 8)
    assert not any(results[1::2])
    assert all(head.id == before.id and mm_apart(head, before) < 30 for (head,) in results[::2])


def test_a_camera_on_its_side_finds_the_face(settings, recording, blind):
    old = recording[0][0].camera
    camera = Camera(old.fy, old.fx, old.cy, old.width - 1 - old.cx, old.height, old.width)
    tracker = HeadTracker(camera, settings.changed({"up": "left"}))
    (head,) = tracker.update(np.rot90(blind[0]), 0, image=np.rot90(blind[1]))
    assert head.rotation[:, 2] @ (-1, 0, 0) > 0.9


def test_a_head_that_turns_away_gives_its_true_side_or_no_pose(settings):
    tracker, seen = HeadTracker(CAMERA, settings), 0
    for number, heading in enumerate(range(0, 181, 6)):
        scene = staged([actor(heading=heading)], backdrop(), facing_camera(0.6), 0)
        image = fallback.lit_from_the_camera(scene, CAMERA)
        for head in tracker.update(GREY.astype(np.uint16), number / 30, image=image):
            assert degrees_apart(head, scene.heads[0]) < 35
            seen += 1
    assert seen >= 5


@pytest.mark.parametrize("image", ["face.png", GREY / 1, np.dstack([GREY] * 4), GREY[::2]])
def test_a_bad_image_is_refused_and_costs_no_track(play, lit, image):
    play(lit)
    with pytest.raises(ValueError, match="image"):
        play((lit[0], image))
    assert play(lit)[0][0].id == 1


@pytest.mark.parametrize("content", [None, b"", b"<html>Not found</html>", "another network"])
def test_a_bad_model_file_is_named(tmp_path, content):
    path, other = tmp_path / "yunet.onnx", model_folder.SHIPPED / model_folder.DETECTOR
    if content is not None:
        path.write_bytes(content if isinstance(content, bytes) else other.read_bytes())
    with pytest.raises(ValueError, match=r"fallback_model: .*yunet\.onnx"):
        HeadTracker(CAMERA, Settings(fallback=True, fallback_model=path))
