"""One list of messages, saved in each container and encoding that users have."""

import sqlite3
from contextlib import closing
from dataclasses import fields, is_dataclass, replace

import numpy as np
from depth_encoders import compressed_depth, png, rvl, zstd_transport
from rosbags import rosbag1, rosbag2
from rosbags.rosbag2 import CompressionFormat, CompressionMode, StoragePlugin

from headpose_ros.formats.depth import decode_image
from headpose_ros.recordings.bag_writer import frame_messages
from headpose_ros.recordings.message_types import COMPRESSED_IMAGE, IMAGE, typestore

MCAP, SQLITE = StoragePlugin.MCAP, StoragePlugin.SQLITE3


def messages_of(frames):
    return [pair for frame in frames for pair in frame_messages(frame)]


def save_ros2(path, messages, storage=MCAP, compression=None):
    writer = rosbag2.Writer(path, version=8, storage_plugin=storage)
    if compression:
        writer.set_compression(compression, CompressionFormat.ZSTD)
    return _save(writer, path, messages, ros1=False)


def save_ros1(path, messages, compression=None, tail=b""):
    path = path.with_suffix(".bag")
    writer = rosbag1.Writer(path)
    if compression:
        writer.set_compression(rosbag1.Writer.CompressionFormat[compression])
    return _save(writer, path, messages, ros1=True, tail=tail)


def _save(writer, path, messages, ros1, tail=b""):
    store, connections = typestore(ros1), {}
    with writer:
        for time, (topic, message) in enumerate(messages, start=1):
            kind = message.__msgtype__
            if topic not in connections:
                connections[topic] = writer.add_connection(topic, kind, typestore=store)
            if ros1:
                data = bytes(store.serialize_ros1(_as_ros1(message), kind)) + tail * (kind == IMAGE)
            else:
                data = store.serialize_cdr(message, kind)
            writer.write(connections[topic], time, data)
    return path


def _as_ros1(value):
    if isinstance(value, list):
        return list(map(_as_ros1, value))
    if not is_dataclass(value):
        return value
    kind = typestore(ros1=True).types[value.__msgtype__]
    names = [field.name for field in fields(kind) if field.name != "__msgtype__"]
    return kind(*(0 if name == "seq" else _as_ros1(getattr(value, name.lower())) for name in names))


def _single_file(storage, compression=None):
    return lambda path, messages: next(
        save_ros2(path, messages, storage, compression).glob("*.*[3pd]")
    )


def _split(path, messages):
    """Eleven files, so that a plain sort would put _10 before _2."""
    path.mkdir()
    for number, rows in enumerate(np.array_split(range(len(messages)), 11)):
        part = _single_file(MCAP)(path / f"part{number}", [messages[row] for row in rows])
        part.rename(path / f"run_{number}.mcap")
    return path


def _without_definitions(path, messages):
    """As Humble records."""
    database = _single_file(SQLITE)(path, messages)
    with closing(sqlite3.connect(database)) as connection:
        connection.executescript(
            "DROP TABLE message_definitions; UPDATE schema SET schema_version=3"
        )
    return path


CONTAINERS = {
    "mcap": save_ros2,
    "mcap-file": _single_file(MCAP),
    "mcap-chunks-zstd": lambda *bag: save_ros2(*bag, MCAP, CompressionMode.STORAGE),
    "mcap-file-zstd": _single_file(MCAP, CompressionMode.FILE),
    "mcap-split": _split,
    "sqlite": lambda *bag: save_ros2(*bag, SQLITE),
    "sqlite-file": _single_file(SQLITE),
    "sqlite-humble": _without_definitions,
    "sqlite-zstd": lambda *bag: save_ros2(*bag, SQLITE, CompressionMode.FILE),
    "sqlite-messages-zstd": lambda *bag: save_ros2(*bag, SQLITE, CompressionMode.MESSAGE),
    "ros1": save_ros1,
    "ros1-bz2": lambda *bag: save_ros1(*bag, "BZ2"),
    "ros1-lz4": lambda *bag: save_ros1(*bag, "LZ4"),
}


def _compressed(suffix, encode):
    def convert(topic, image):
        text, data = encode(decode_image(image))
        kind = typestore().types[COMPRESSED_IMAGE]
        return topic + suffix, kind(image.header, text, np.frombuffer(data, np.uint8))

    return convert


def _raw(encoding, change):
    def convert(topic, image):
        pixels = change(decode_image(image))
        layout = {"step": pixels.strides[0], "is_bigendian": int(pixels.dtype.byteorder == ">")}
        return topic, replace(image, encoding=encoding, data=pixels.ravel().view("u1"), **layout)

    return convert


ENCODINGS = {
    "mono16": _raw("mono16", np.copy),
    "big-endian": _raw("16UC1", lambda depth: depth.astype(">u2")),
    "padded": _raw("16UC1", lambda depth: np.pad(depth, ((0, 0), (0, 5)), constant_values=7)),
    "png": _compressed("/compressed", lambda depth: ("16UC1; png compressed ", png(depth))),
    "depth-png": _compressed("/compressedDepth", lambda depth: compressed_depth(depth, png)),
    "depth-rvl": _compressed("/compressedDepth", lambda depth: compressed_depth(depth, rvl)),
    "zstd": _compressed("/zstd", zstd_transport),
}


def encoded(messages, encoding):
    convert = ENCODINGS[encoding]
    return [convert(*pair) if pair[1].__msgtype__ == IMAGE else pair for pair in messages]
