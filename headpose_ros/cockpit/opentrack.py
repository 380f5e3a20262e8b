"""Poses for opentrack's input "UDP over network"."""

import math
import socket
import struct

from headpose_ros.cockpit.centre import Centre
from headpose_ros.geometry.pose import Pose

DATAGRAM = struct.Struct("<6d")


def datagram(centre: Centre, pose: Pose) -> bytes:
    """Centimetres to the left, up and back, then degrees to the right, up and to the left."""
    ahead, left, up = (100 * centre.neck_shift(pose)).tolist()
    return DATAGRAM.pack(left, up, -ahead, *(-math.degrees(each) for each in centre.angles(pose)))


class Sender:
    """Looks `host:port` up once, so that no send waits for a name server."""

    def __init__(self, address: str) -> None:
        host, _, port = address.rpartition(":")
        try:
            found = socket.getaddrinfo(host.strip("[]"), port, type=socket.SOCK_DGRAM)
        except (OSError, UnicodeError) as error:
            raise ValueError(f"opentrack.address: cannot find the host {host}: {error}") from None
        family, _, _, _, place = min(found, key=lambda each: each[0] != socket.AF_INET)
        self._address = place
        self._socket = socket.socket(family, socket.SOCK_DGRAM)
        self._socket.setblocking(False)

    def send(self, data: bytes) -> None:
        """Raises OSError at once if the network is down or full."""
        self._socket.sendto(data, self._address)

    def close(self) -> None:
        self._socket.close()
