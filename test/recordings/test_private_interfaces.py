"""What we use of rosbags beyond its documented interface. setup.cfg bounds its version."""

import io
import struct

from rosbags.rosbag1 import reader as ros1
from rosbags.rosbag2 import storage_mcap as mcap
from rosbags.typesys.msg import normalize_msgtype

from headpose_ros.formats.raw_image import zstd


def test_the_pieces_of_its_mcap_reader():
    assert mcap.read_string(io.BytesIO(struct.pack("<I", 4) + b"zstd, and more")) == "zstd"
    assert mcap.read_sized(io.BytesIO(struct.pack("<Q", 2) + b"abc")) == b"ab"
    assert mcap.decompress(zstd.compress(b"abc"), "zstd", 3, 0) == b"abc"


def test_the_pieces_of_its_ros1_reader():
    fields = b"".join(
        struct.pack("<I", len(one)) + one for one in (b"op=\x05", b"conn=\7\0\0\0", b"t=a")
    )
    stream = io.BytesIO(struct.pack("<I", len(fields)) + fields + struct.pack("<I", 9))
    header = ros1.Header.read(stream)
    assert header.get_uint8("op") == ros1.RecordType.CHUNK
    assert (header.get_uint32("conn"), header.get_string("t"), ros1.read_uint32(stream)) == (
        7,
        "a",
        9,
    )
    assert (ros1.RecordType.MSGDATA, ros1.RecordType.CONNECTION) == (2, 7)
    assert {"bz2", "lz4"} <= ros1.decompressors.keys()
    assert normalize_msgtype("sensor_msgs/Image") == "sensor_msgs/msg/Image"
