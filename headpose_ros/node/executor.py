"""An executor that takes one turn for each callback, where rclpy's own takes two."""

from typing import Any

from rclpy.executors import SingleThreadedExecutor


class OneThreadExecutor(SingleThreadedExecutor):
    """For a process in which no other thread touches the nodes, and a timer ends each wait.

    rclpy wakes its executor after every callback, in case another thread is waiting in it. With
    one thread that is an idle turn, which builds and waits on the whole wait set for nothing.
    """

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self._guard.trigger = lambda: None  # type: ignore[method-assign, union-attr]
