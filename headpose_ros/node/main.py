"""The executables `headpose_node` and `headpose_merge`."""

import gc
import os
import signal
import sys
from importlib import import_module
from importlib.util import find_spec
from types import FrameType

from headpose_ros.libraries import use_own_libraries

_SIGNALS = [signal.SIGINT, signal.SIGTERM]
if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # nohup has asked to outlive the terminal
    _SIGNALS.append(signal.SIGHUP)


class _Stop:
    """Turns Ctrl-C, SIGTERM and SIGHUP, however often they come, into one orderly exit."""

    def __init__(self) -> None:
        self.requested = False
        self.starting = False  # until after the imports, which turn an exit into an error
        for number in _SIGNALS:
            signal.signal(number, self._request)

    def _request(self, number: int, frame: FrameType | None) -> None:
        self.requested = True
        for repeated in _SIGNALS:
            signal.signal(repeated, signal.SIG_IGN)
        if self.starting:  # a first start compiles for longer than launch would wait
            raise SystemExit(0)


def main() -> int:
    return _run("headpose_node", "head_pose_node", "HeadPoseNode")


def merge_main() -> int:
    return _run("headpose_merge", "merge.merge_node", "MergeNode")


def _run(program: str, module: str, kind: str) -> int:
    """Run a node until it is told to stop. It is imported only once signals are handled."""
    stop = _Stop()
    use_own_libraries()
    # The tracker runs on one thread, and idle pools cost memory. Both precede the imports.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if find_spec("rclpy") is None:
        print(f"{program}: this needs ROS 2: source one", file=sys.stderr)
        return 2
    import rclpy
    from rclpy.signals import SignalHandlerOptions

    from headpose_ros.node.executor import OneThreadExecutor
    from headpose_ros.node.transport import prepare_process

    make_node = getattr(import_module(f"headpose_ros.node.{module}"), kind)
    stop.starting = True
    if stop.requested:
        return 0
    prepare_process()
    try:
        rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
        node = make_node()
    except RuntimeError as error:  # such as a parameter file that ROS cannot parse
        print(f"{program}:", *str(error).split(), file=sys.stderr)
        return 2
    executor = OneThreadExecutor()
    try:
        executor.add_node(node)
        node.autostart()
        stop.starting = False
        # A full collection over all that numba has loaded would hold up several frames.
        gc.freeze()
        while not stop.requested:  # the node's timer ends each wait within a moment
            try:
                executor.spin_once()
            except Exception as error:  # one unreadable message must not end a robot's node
                node.survive(error)
    finally:
        gc.unfreeze()  # or DDS is never torn down, and leaves its shared memory behind
        node.destroy_node()
        rclpy.shutdown()
    return 2 if node.has_lost_poses else 0


if __name__ == "__main__":
    sys.exit(main())
