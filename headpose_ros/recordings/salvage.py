"""Messages from a bag whose recorder was killed, or whose copy was cut short.

rosbags starts from the index at a file's end. These read from the start instead, and stop, or
raise, where the damage begins.
"""

import io
import sqlite3
import struct
from collections.abc import Callable, Iterator
from contextlib import closing
from pathlib import Path
from typing import BinaryIO

from rosbags.rosbag1 import reader as ros1
from rosbags.rosbag2 import storage_mcap as mcap
from rosbags.typesys.msg import normalize_msgtype

RawMessage = tuple[str, str, bytes]  # topic, type, serialised message

_MCAP_SCHEMA, _MCAP_CHANNEL, _MCAP_MESSAGE, _MCAP_CHUNK = 3, 4, 5, 6


def _salvage_mcap(path: Path) -> Iterator[RawMessage]:
    schemas: dict[bytes, str] = {}
    channels: dict[bytes, tuple[str, str]] = {}

    def records(stream: BinaryIO, end: int) -> Iterator[RawMessage]:
        while stream.tell() < end:
            kind, size = struct.unpack("<BQ", stream.read(9))
            if kind == _MCAP_CHUNK:
                *_, unpacked_size, crc = struct.unpack("<QQQI", stream.read(28))
                compression = mcap.read_string(stream)
                if not compression:  # its records simply follow, so half a chunk still counts
                    stream.read(8)
                    continue
                data = mcap.decompress(mcap.read_sized(stream), compression, unpacked_size, crc)
                yield from records(io.BytesIO(data), len(data))
                continue
            if size > end - stream.tell():
                return
            body = io.BytesIO(stream.read(size))
            key = body.read(2)
            if kind == _MCAP_SCHEMA:
                schemas[key] = mcap.read_string(body)
            elif kind == _MCAP_CHANNEL:
                type_name = schemas.get(body.read(2), "")
                channels[key] = (mcap.read_string(body), type_name)
            elif kind == _MCAP_MESSAGE:
                body.read(20)  # sequence number and two times
                yield *channels[key], body.read()

    with path.open("rb") as file:
        if file.read(8).startswith(b"\x89MCAP"):
            yield from records(file, path.stat().st_size)


def _salvage_ros1(path: Path) -> Iterator[RawMessage]:
    connections: dict[int, tuple[str, str]] = {}

    def records(stream: BinaryIO, end: int) -> Iterator[RawMessage]:
        while stream.tell() < end:
            header = ros1.Header.read(stream)
            kind, size = header.get_uint8("op"), ros1.read_uint32(stream)
            if kind == ros1.RecordType.CHUNK and header.get_string("compression") == "none":
                continue  # its records simply follow
            if size > end - stream.tell():
                return
            data = stream.read(size)
            if kind == ros1.RecordType.CHUNK:
                data = ros1.decompressors[header.get_string("compression")](data)
                yield from records(io.BytesIO(data), len(data))
            elif kind == ros1.RecordType.CONNECTION:
                details = ros1.Header.read(io.BytesIO(struct.pack("<I", size) + data))
                type_name = normalize_msgtype(details.get_string("type"))
                connections[header.get_uint32("conn")] = (header.get_string("topic"), type_name)
            elif kind == ros1.RecordType.MSGDATA:
                yield *connections[header.get_uint32("conn")], data

    with path.open("rb") as file:
        if file.readline(16) == b"#ROSBAG V2.0\n":
            yield from records(file, path.stat().st_size)


def _salvage_sqlite(path: Path) -> Iterator[RawMessage]:
    with closing(sqlite3.connect(f"{path.resolve().as_uri()}?immutable=1", uri=True)) as database:
        # Despite its name, this makes SQLite accept a file that is shorter than its header says.
        database.execute("PRAGMA writable_schema = ON")
        yield from database.execute(
            "SELECT name, type, data FROM messages CROSS JOIN topics ON topics.id = topic_id"
        )


SALVAGERS: dict[str, Callable[[Path], Iterator[RawMessage]]] = {
    ".mcap": _salvage_mcap,
    ".db3": _salvage_sqlite,
    ".bag": _salvage_ros1,
}
