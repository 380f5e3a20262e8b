import struct

import numpy as np
import pytest

from headpose_ros import Head, Settings
from headpose_ros.cockpit.centre import Centre
from headpose_ros.cockpit.centring import Centring
from headpose_ros.cockpit.opentrack import Sender, datagram
from headpose_ros.geometry.pose import Pose
from headpose_ros.tracking.angles import FACING, head_rotation
from headpose_ros.tracking.shape.head_model import NECK_PIVOT_M


def turned_and_moved():
    neck, turned = np.array([0.0, 0.0, 0.8]), head_rotation(*np.radians([40, 20, 10]))
    centre = Centre(Pose(neck - FACING @ NECK_PIVOT_M, FACING), up_is_known=False)
    # 1 cm towards the camera, 2 cm to the person's left and 3 cm up.
    pose = Pose(neck + np.array([0.02, -0.03, -0.01]) - turned @ NECK_PIVOT_M, turned)
    centring = Centring(Settings(centre=centre.numbers))
    centring.add(0.0, Head(1, *pose, np.eye(6), 1.0))
    return centring


def test_signs_order_and_units():
    sent = struct.unpack("<6d", datagram(turned_and_moved().offset))
    assert sent == pytest.approx((2, 3, -1, -40, -20, -10))


def test_a_receiver_that_never_reads_does_not_hold_the_sender_up(udp):
    sender, centring = Sender(f"localhost:{udp.port}"), turned_and_moved()
    for _ in range(5000):
        sender.send(centring)
    sender.close()
    assert udp.received()[0][3] == pytest.approx(-40)


def test_a_host_that_cannot_be_one_is_named():
    with pytest.raises(ValueError, match=r"opentrack.address: cannot find the host a\.\.b"):
        Sender("a..b:4242")
