"""A camera and a remote control for the real node, which runs in a process of its own."""

import os
import re
from array import array
from contextlib import ExitStack, suppress
from itertools import count
from pathlib import Path
from time import time_ns
from types import SimpleNamespace

import numpy as np
import pytest

pytest.importorskip("rclpy", reason="needs ROS 2: source one, or run scripts/test")

from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import PoseArray
from lifecycle_msgs.msg import Transition
from lifecycle_msgs.srv import ChangeState, GetState
from rcl_interfaces.srv import GetParameters, SetParameters
from rclpy.parameter import Parameter, parameter_value_to_python
from rclpy.qos import QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import CameraInfo, CompressedImage, Image

from headpose_ros.formats.stamps import stamp_ns
from headpose_ros.node.messages import header_message, pose_from_message
from headpose_ros.node.playback.client import NODE_COMMAND, running, spin_until

PATIENCE_S = 180  # only a failing test waits so long, or a first start on a busy machine
OPTICAL = "optical"
RELIABLE = QoSProfile(depth=5)
BEST_EFFORT = QoSProfile(depth=5, reliability=ReliabilityPolicy.BEST_EFFORT)
_numbers = count()


def image_of(depth, **changes):
    height, width = depth.shape
    encoding = "32FC1" if depth.dtype.kind == "f" else "16UC1"
    fields = {"width": width, "height": height, "encoding": encoding, "step": depth[0].nbytes}
    return Image(**fields | {"data": array("B", depth.tobytes())} | changes)


def compressed_of(format_, data):
    return CompressedImage(format=format_, data=array("B", data))


def info_of(camera, **changes):
    fields = {"width": camera.width, "height": camera.height, "k": camera.matrix.ravel()}
    fields |= {"distortion_model": "plumb_bob", "d": list(camera.distortion)}
    return CameraInfo(**fields | changes)


def pose_of_transform(link):
    shift, turn = link.transform.translation, link.transform.rotation
    return pose_from_message(SimpleNamespace(position=shift, orientation=turn))


def event_rows(messages):
    """Each message of `~/events` as the row of an events file."""
    return [{pair.key: pair.value for pair in each.status[0].values} for each in messages]


def assert_near(pose, truth, metres=0.02, degrees=10.0):
    assert np.linalg.norm(pose.position - truth.position) <= metres
    assert np.linalg.norm(pose.rotation - truth.rotation) / np.sqrt(2) <= np.radians(degrees)


class Rig(ExitStack):
    def __init__(self, ros, folder):
        super().__init__()
        self.ros, self.folder = ros, folder

    def wait(self, condition, what="the condition"):
        assert spin_until(self.ros, condition, PATIENCE_S), f"timed out waiting for {what}"

    def pause(self, seconds):
        spin_until(self.ros, lambda: False, seconds)

    def listen(self, kind, topic):
        """A list that fills with the topic's messages."""
        messages = []
        subscription = self.ros.create_subscription(kind, topic, messages.append, 1000)
        self.callback(self.ros.destroy_subscription, subscription)
        return messages

    def publisher(self, kind, topic, qos=RELIABLE):
        publisher = self.ros.create_publisher(kind, topic, qos)
        self.callback(self.ros.destroy_publisher, publisher)
        return publisher

    def call(self, kind, name, **request):
        client = self.ros.create_client(kind, name)
        try:
            self.wait(client.service_is_ready, name)
            # DDS loses replies until the server has found the client. Empty requests do no harm.
            probes = (client.call_async(kind.Request()) for _ in range(PATIENCE_S))
            assert any(spin_until(self.ros, probe.done, 1) for probe in probes), f"{name} is mute"
            reply = client.call_async(kind.Request(**request))
            self.wait(reply.done, f"a reply from {name}")
            return reply.result()
        finally:
            self.ros.destroy_client(client)

    def run(self, *command, env=None, **options):
        """A process, whose `log()` is all that it has printed."""
        path = self.folder / f"{next(_numbers)}.log"
        self.callback(lambda: print(path.read_text()))  # pytest shows it if the test fails
        file = self.enter_context(path.open("w"))
        options |= {"stdout": file, "stderr": file, "env": os.environ | (env or {})}
        process = self.enter_context(running(*map(str, command), **options))
        process.log = path.read_text
        return process

    def start_node(self, *arguments, env=None, namespace=None, **parameters):
        namespace = namespace or new_namespace()
        settings = [word for name, text in parameters.items() for word in ("-p", f"{name}:={text}")]
        command = [*NODE_COMMAND, "--ros-args", "-r", f"__ns:={namespace}", *settings, *arguments]
        return Remote(self, namespace, self.run(*command, env=env))


def own_segments(process):
    """The files of its Fast DDS shared memory, each of which it holds a lock beside."""
    names = []
    for descriptor in Path(f"/proc/{process.pid}/fd").iterdir():
        with suppress(FileNotFoundError):
            names.append(str(descriptor.readlink()))
    locks = [name for name in names if re.fullmatch(r"/dev/shm/fast\w+_[0-9a-f]{16}_el", name)]
    return [Path(name) for lock in locks for name in (lock, lock.removesuffix("_el"))]


def new_namespace():
    return f"/rig{next(_numbers)}"


class Remote:
    """The node, as seen from outside."""

    def __init__(self, rig, namespace, process, name="headpose"):
        self.rig, self.namespace, self.process = rig, namespace, process
        self.name = f"{namespace}/{name}"
        self.answers = rig.listen(PoseArray, f"{self.name}/poses")
        self.changed_settings = set()
        self._reports = rig.listen(DiagnosticArray, "/diagnostics")

    def status(self):
        """Its latest diagnostic status, if any."""
        statuses = (status for report in reversed(self._reports) for status in report.status)
        return next((each for each in statuses if each.name.startswith(self.name[1:])), None)

    def says(self, *words):
        return self.status() and all(word in self.status().message for word in words)

    def state(self):
        return self.rig.call(GetState, f"{self.name}/get_state").current_state.label

    def change(self, *steps):
        """Whether all these transitions, given by label or number, succeeded."""
        transitions = [
            Transition(label=step) if isinstance(step, str) else Transition(id=step)
            for step in steps
        ]
        service = f"{self.name}/change_state"
        return all(self.rig.call(ChangeState, service, transition=t).success for t in transitions)

    def get(self, name):
        reply = self.rig.call(GetParameters, f"{self.name}/get_parameters", names=[name])
        return parameter_value_to_python(reply.values[0])

    def set(self, name, value):
        parameters = [Parameter(name, value=value).to_parameter_msg()]
        service = f"{self.name}/set_parameters"
        (result,) = self.rig.call(SetParameters, service, parameters=parameters).results
        if result.successful:
            self.changed_settings.add(name)
        return result

    def camera(self, frame, qos=RELIABLE, kind=Image, prefix=None, topic="depth/image"):
        return FakeCamera(self, frame, qos, kind, f"{prefix or self.namespace}/{topic}")


class FakeCamera:
    """Sends its `image` and `info`, which a test may replace. None is not sent."""

    def __init__(self, node, frame, qos, kind, topic):
        self.node, self.rig = node, node.rig.enter_context(Rig(node.rig.ros, node.rig.folder))
        self.image, self.info = image_of(frame.depth), info_of(frame.camera)
        self.clock, self.frame_id = time_ns, OPTICAL
        self.sent = []
        self.images = self.rig.publisher(kind, topic, qos)
        folder = topic.removesuffix("/compressedDepth").removesuffix("/zstd").rpartition("/")[0]
        self.infos = self.rig.publisher(CameraInfo, f"{folder}/camera_info", qos)

    def close(self):
        self.rig.close()

    def send(self):
        self.sent.append(self.clock())
        for publisher, message in ((self.infos, self.info), (self.images, self.image)):
            if message is not None:
                message.header = header_message(self.sent[-1], self.frame_id)
                publisher.publish(message)

    def stream(self, until, what="the condition"):
        """Send at 30 Hz until the condition holds."""
        for _ in range(30 * PATIENCE_S):
            assert self.node.process.poll() is None, "the node has ended"
            self.send()
            if spin_until(self.rig.ros, until, 1 / 30):
                return
        raise AssertionError(f"timed out waiting for {what}; {self.node.status()}")

    def answer(self, accept=lambda message: message.poses):
        """The first acceptable answer to an image sent from now on."""
        first_sent, first_answer = len(self.sent), len(self.node.answers)

        def found():
            stamps, answers = self.sent[first_sent:], self.node.answers[first_answer:]
            return [each for each in answers if stamp_ns(each) in stamps and accept(each)]

        self.stream(found, "an answer")
        return found()[0]

    def pose(self):
        return pose_from_message(self.answer().poses[0])

    def until_node_says(self, *words):
        self.stream(lambda: self.node.says(*words), words)

    def assert_unanswered(self, frames=15):
        first = len(self.sent)
        self.stream(lambda: len(self.sent) >= first + frames)
        self.rig.pause(0.2)
        assert not set(self.sent[first:]) & set(map(stamp_ns, self.node.answers))
