"""Poses for opentrack's input "UDP over network"."""

import math
import socket
import struct

from headpose_ros.cockpit.centring import Centring, Offset

DATAGRAM = struct.Struct("<6d")


def datagram(offset: Offset) -> bytes:
    """Centimetres to the left, up and back, then degrees to the right, up and to the left."""
    ahead, left, up = (100 * offset.neck_shift).tolist()
    return DATAGRAM.pack(left, up, -ahead, *(-math.degrees(each) for each in offset.angles))


class Sender:
    """Looks `host:port` up once, so that no send waits for a name server."""

    def __init__(self, address: str) -> None:
        host, _, port = address.rpartition(":")
        try:
            found = socket.getaddrinfo(host.strip("[]"), port, type=socket.SOCK_DGRAM)
        except (OSError, UnicodeError) as error:
            raise ValueError(f"opentrack.address: cannot find the host {host}: {error}") from None
        family, _, _, _, place = min(found, key=lambda each: each[0] != socket.AF_INET)
        self.fault = ""  # why the last datagram was not sent
        self._address = place
        self._socket = socket.socket(family, socket.SOCK_DGRAM)
        self._socket.setblocking(False)

    def send(self, centring: Centring) -> None:
        """Its latest head, once there is a centre: uncentred angles would throw the view aside.

        A network that is down or full costs no time, and shows in `fault`.
        """
        if centring.centre is None:
            return
        try:
            self._socket.sendto(datagram(centring.offset), self._address)
            self.fault = ""
        except OSError as error:
            self.fault = f"cannot send to opentrack: {error}"

    def close(self) -> None:
        self._socket.close()
