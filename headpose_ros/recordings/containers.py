"""The files of a ROS 1 or ROS 2 bag, as one stream of messages."""

import shutil
import struct
import weakref
from collections.abc import Collection, Iterator
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import yaml
from rosbags import rosbag1, rosbag2
from rosbags.serde import SerdeError

from headpose_ros.formats.raw_image import ZSTD_START, zstd
from headpose_ros.recordings.file_names import in_natural_order
from headpose_ros.recordings.message_types import IMAGE, typestore
from headpose_ros.recordings.salvage import SALVAGERS, RawMessage


class Topic(NamedTuple):
    type: str
    messages: int


def bag_files(path: Path) -> list[Path]:
    """The storage files in a folder, or the one that `path` is."""
    files = list(path.iterdir()) if path.is_dir() else [path]
    return in_natural_order(
        file
        for file in files
        if Path(file.name.removesuffix(".zstd")).suffix in SALVAGERS
        # A player leaves an unpacked copy beside each compressed file.
        and file.with_name(f"{file.name}.zstd") not in files
    )


class Bag:
    """Reads what can be read. `damage` says what could not, once the messages have run out."""

    def __init__(self, path: Path) -> None:
        self.topics: dict[str, Topic] = {}
        self.damage = ""
        self._extended_images: set[str] = set()
        self._resources = ExitStack()
        weakref.finalize(self, self._resources.close)
        files = bag_files(path)
        self._is_ros1 = files[0].suffix == ".bag"
        if path.is_dir():
            self._check_folder(path, files)
        self._types = typestore(self._is_ros1)
        self._sources = [self._open(self._unpacked(file)) for file in files]

    def messages(self, topics: Collection[str]) -> Iterator[tuple[str, Any]]:
        """Topic and message, in recorded order. A malformed message is None."""
        for source in self._sources:
            for topic, type_name, data in self._raw_messages(source, topics):
                message = self._deserialize(data, type_name)
                if message is None and self._is_ros1 and type_name == IMAGE and _is_overlong(data):
                    self._extended_images.add(topic)
                yield topic, message

    def first_message(self, topic: str, of_type: str = "") -> Any:
        """None if the topic has no message that can be read, or none of that type."""
        if topic not in self.topics or of_type not in ("", self.topics[topic].type):
            return None
        return next((message for _, message in self.messages([topic]) if message is not None), None)

    def malformed(self, topic: str) -> str:
        """Why a message of this topic came as None."""
        if topic in self._extended_images:
            return (
                "its Image has more fields than ROS's, as in OrbbecViewer's recordings; play the "
                "file with Orbbec's driver and record that, or export its depth as PNGs"
            )
        return "the message is malformed"

    def _check_folder(self, folder: Path, files: list[Path]) -> None:
        metadata = folder / "metadata.yaml"
        stems = {file.name.split(".")[0].rstrip("0123456789") for file in files}
        if len(files) > 1 and (self._is_ros1 or (len(stems) > 1 and not metadata.exists())):
            names = ", ".join(file.name for file in files)
            raise ValueError(f"{folder} holds several bags; name one of {names}")
        try:
            listing = yaml.safe_load(metadata.read_bytes())["rosbag2_bagfile_information"]
            listed = {Path(name).name for name in listing["relative_file_paths"]}
        except (OSError, yaml.YAMLError, LookupError, TypeError):
            # An MCAP file shows by its own end whether it is whole; a database does not.
            if ".db3" in files[0].suffixes:
                self.damage = "it has no readable metadata.yaml, so the recording was cut short"
            return
        if missing := sorted(listed - {file.name for file in files}):
            self.damage = f"{', '.join(missing)} is missing"

    def _unpacked(self, file: Path) -> Path:
        if file.suffix != ".zstd":
            return file
        copy = Path(self._resources.enter_context(TemporaryDirectory()), file.stem)
        # What is cut short here is found to be so on opening the copy.
        with suppress(EOFError, zstd.ZstdError), zstd.open(file) as packed, copy.open("wb") as out:
            shutil.copyfileobj(packed, out)
        return copy

    def _open(self, file: Path) -> Any:
        """A rosbags reader or, where the file's index is lost, the path to salvage from."""
        try:
            source: Any = (rosbag1 if self._is_ros1 else rosbag2).Reader(file)
            self._resources.enter_context(source)
            found: Any = [(one.topic, one.msgtype, one.msgcount) for one in source.connections]
        except PermissionError:
            raise
        except Exception as error:  # rosbags lets those of its storage libraries through
            self._note_damage(file, error)
            source = file
            found = ((topic, type_name, 1) for topic, type_name, _ in self._raw_messages(file))
        for topic, type_name, count in found:
            if count:
                before = self.topics.get(topic, Topic(type_name, 0))
                self.topics[topic] = Topic(type_name, before.messages + count)
        return source

    def _raw_messages(
        self, source: Any, topics: Collection[str] | None = None
    ) -> Iterator[RawMessage]:
        file = source if isinstance(source, Path) else source.path
        try:
            if source is file:
                salvaged = SALVAGERS[file.suffix](file)
                yield from (raw for raw in salvaged if topics is None or raw[0] in topics)
            elif wanted := [one for one in source.connections if one.topic in (topics or ())]:
                with closing(source.messages(wanted)) as stream:
                    # A database refuses to close before a query that was left half read.
                    self._resources.callback(stream.close)
                    for connection, _, data in stream:
                        yield connection.topic, connection.msgtype, data
        except Exception as error:
            self._note_damage(file, error)

    def _note_damage(self, file: Path, error: Exception) -> None:
        cause = str(error).rstrip(".") or type(error).__name__
        self.damage = self.damage or f"{file.name} is cut short or damaged ({cause})"

    def _deserialize(self, data: bytes, type_name: str) -> Any:
        with suppress(SerdeError, zstd.ZstdError):
            if self._is_ros1:
                return self._types.deserialize_ros1(data, type_name)
            unpacked = zstd.decompress(data) if data[:4] == ZSTD_START else data
            return self._types.deserialize_cdr(memoryview(unpacked), type_name)
        if self._is_ros1 and type_name == IMAGE:
            # RealSense Viewer ends each image with a float that its definition does not mention.
            with suppress(SerdeError):
                return self._types.deserialize_ros1(data[:-4], type_name)
        return None


def _is_overlong(ros1_image: bytes) -> bool:
    """Whether a serialised Image holds all the pixels that it states, and more besides."""
    with suppress(struct.error):
        place = 12  # past the header's number and stamp; then come its frame and the size
        place += 4 + struct.unpack_from("<I", ros1_image, place)[0]
        height, _, encoding_length = struct.unpack_from("<III", ros1_image, place)
        place += 12 + encoding_length
        _, step = struct.unpack_from("<BI", ros1_image, place)
        return len(ros1_image) > place + 9 + height * step
    return False
