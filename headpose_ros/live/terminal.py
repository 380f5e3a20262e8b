"""What `headpose live` prints: events on standard output, and all else on standard error."""

import math
import sys
from collections.abc import Sequence
from time import monotonic

from tqdm import tqdm

from headpose_ros.attention.event_file import cells_of
from headpose_ros.attention.events import Event
from headpose_ros.drawing import in_degrees
from headpose_ros.live.session import Session, State

_REWRITE_EVERY_S, _LOG_EVERY_S = 0.1, 1.0


class Terminal:
    """Its status line rewrites itself. In a file or a pipe, only changes of its words show."""

    def __init__(self, has_status_line: bool) -> None:
        self._has_status_line = has_status_line
        disable = None if has_status_line else True  # None leaves it to whether this is a terminal
        self._line = tqdm(bar_format="{desc}", leave=False, dynamic_ncols=True, disable=disable)
        self._words, self._shown_at = "", -math.inf
        self._print_row(Event._fields)

    def show(self, session: Session) -> None:
        while session.news:
            news = session.news.popleft()
            if isinstance(news, Event):
                self._print_row(cells_of(news))
            else:
                tqdm.write(news, sys.stderr)
        if self._has_status_line:
            self._show_status(session.state)

    def close(self) -> None:
        self._line.close()

    def _show_status(self, state: State) -> None:
        words, age_s = state.all_words, monotonic() - self._shown_at
        if not self._line.disable and age_s > _REWRITE_EVERY_S:
            parts = (state.rate_words, state.angles and in_degrees(state.angles), words)
            self._line.set_description_str(" | ".join(filter(None, parts)))
        elif self._line.disable and words != self._words and age_s > _LOG_EVERY_S:
            print(words, file=sys.stderr)
        else:
            return
        self._words, self._shown_at = words, monotonic()

    def _print_row(self, cells: Sequence[str]) -> None:
        tqdm.write(",".join(cells), sys.stdout)
        sys.stdout.flush()
