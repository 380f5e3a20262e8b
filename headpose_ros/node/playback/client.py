"""For programs that talk to the node from outside: the player, the demo and the benchmark."""

import os
import signal
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import NamedTemporaryFile
from time import monotonic
from typing import Any

import rclpy
import yaml
from rclpy.exceptions import InvalidNamespaceException
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.signals import SignalHandlerOptions
from rclpy.validate_namespace import validate_namespace

from headpose_ros.node.transport import prepare_process
from headpose_ros.settings import Settings

NODE_COMMAND = (sys.executable, "-m", "headpose_ros.node.main")
_OF_THE_CONNECTIONS = ("image_transport", "reliability", "max_age")
_POLL_S = 0.05
_EXIT_TIMEOUT_S = 20.0


@contextmanager
def client_node(name: str, namespace: str = "") -> Iterator[Node]:
    """A node with its executor, in which Ctrl-C is a plain KeyboardInterrupt."""
    try:
        validate_namespace(f"/{namespace.removeprefix('/')}")
    except InvalidNamespaceException as error:
        raise ValueError(str(error).rstrip(" ^")) from None
    prepare_process()
    context = rclpy.Context()
    rclpy.init(args=[], context=context, signal_handler_options=SignalHandlerOptions.NO)
    node = Node(name, namespace=namespace, context=context, start_parameter_services=False)
    executor = SingleThreadedExecutor(context=context)
    executor.add_node(node)
    try:
        yield node
    finally:
        executor.shutdown()
        node.destroy_node()
        context.shutdown()


def spin_until(node: Node, condition: Callable[[], object], timeout_s: float) -> bool:
    """Whether the condition came true in time."""
    assert node.executor
    deadline = monotonic() + timeout_s
    while not condition():
        remaining_s = deadline - monotonic()
        if remaining_s <= 0:
            return False
        node.executor.spin_once(timeout_sec=min(remaining_s, _POLL_S))
    return True


def cpu_s_of(pid: int) -> float:
    """Of all its threads, those of DDS included."""
    user, system = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


@contextmanager
def running(*command: str, **options: Any) -> Iterator[subprocess.Popen]:
    """A process that is asked to end afterwards, since a killed one leaks its shared memory."""
    process = subprocess.Popen(command, **options)
    try:
        yield process
    finally:
        process.send_signal(signal.SIGINT)
        try:
            process.wait(_EXIT_TIMEOUT_S)
        finally:
            process.kill()


@contextmanager
def running_node(namespace: str, settings: Settings) -> Iterator[subprocess.Popen]:
    """Our node, for a player to feed, so with the default settings for its connections."""
    defaults = Settings().values()
    changed = {
        name: list(value) if isinstance(value, tuple) else value
        for name, value in settings.values().items()
        if value != defaults.get(name) and name not in _OF_THE_CONNECTIONS
    }
    with NamedTemporaryFile("w", suffix=".yaml") as file:
        yaml.safe_dump({"/**": {"ros__parameters": changed | {"autostart": True}}}, file)
        file.flush()
        arguments = ("--ros-args", "-r", f"__ns:={namespace}", "--params-file", file.name)
        with running(*NODE_COMMAND, *arguments) as process:
            yield process
