"""The window of `headpose live`. It is SDL's, since the headless OpenCV has none."""

import os

import numpy as np

from headpose_ros.drawing import in_degrees
from headpose_ros.live.sdk import INSTALL
from headpose_ros.live.session import Session, State
from headpose_ros.recordings.overlay import overlay
from headpose_ros.settings import Settings

os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")  # its greeting would be among the events
try:
    import pygame
except ModuleNotFoundError:
    raise ValueError(f"the window needs pygame-ce; add --no-window, or {INSTALL}") from None

_SIZE_PX, _PANEL_PX, _MARGIN_PX = (848, 600), 120, 12
_BACKGROUND, _PLAIN, _FAINT, _GOOD, _BAD = "gray12", "white", "gray65", "palegreen", "orange"
_HELP = "Space: recentre     Q: quit"


class NoScreen(Exception):
    pass


class Window:
    """Only the main thread may use it."""

    def __init__(self) -> None:
        try:
            pygame.display.init()
            if pygame.display.get_driver() in ("offscreen", "dummy"):
                raise pygame.error("there is no screen")
            pygame.display.set_caption("headpose")
            self._screen = pygame.display.set_mode(_SIZE_PX, pygame.RESIZABLE)
        except pygame.error as error:
            self.close()
            raise NoScreen(error) from None
        pygame.font.init()
        self._large, self._small = pygame.font.Font(size=40), pygame.font.Font(size=24)
        self._shown: State | None = None

    def show(self, session: Session) -> None:
        """Passes the keys on, and draws the latest state."""
        for event in pygame.event.get():
            key = event.key if event.type == pygame.KEYDOWN else None
            if key == pygame.K_SPACE:
                session.should_recentre.set()
            elif key == pygame.K_q or event.type == pygame.QUIT:
                session.should_stop.set()
        state = session.state
        if state is not self._shown and pygame.display.get_active():  # not while minimised
            self._shown = state
            self._screen.fill(_BACKGROUND)
            self._draw_picture(state, session.settings)
            self._draw_panel(state)
            pygame.display.flip()

    def close(self) -> None:
        pygame.quit()

    def _draw_picture(self, state: State, settings: Settings) -> None:
        room = pygame.Rect(0, 0, self._screen.width, self._screen.height - _PANEL_PX)
        if state.tracked is None or room.height < 1:
            return
        heads = state.tracked.heads
        captions = [f"{np.linalg.norm(head.position):.2f} m, from {head.source}" for head in heads]
        pixels = overlay(state.tracked.frame, heads, settings, captions)
        picture = pygame.image.frombuffer(pixels.data, pixels.shape[1::-1], "BGR")
        place = picture.get_rect().fit(room)
        if place.size != picture.size:
            picture = pygame.transform.smoothscale(picture, place.size)
        self._screen.blit(picture, place)

    def _draw_panel(self, state: State) -> None:
        screen = self._screen
        panel = pygame.Rect(0, screen.height - _PANEL_PX, screen.width, _PANEL_PX)
        panel = panel.inflate(-2 * _MARGIN_PX, -2 * _MARGIN_PX)

        def write(text: str, font: pygame.font.Font, colour: str, **place: object) -> None:
            words = font.render(text, True, colour, wraplength=max(panel.width, 1))
            screen.blit(words, words.get_rect(**place))

        angles = in_degrees(state.angles) if state.angles else "no pose"
        write(angles, self._large, _PLAIN, topleft=panel.topleft)
        write(f"{state.rate_words}     {_HELP}", self._small, _FAINT, topright=panel.topright)
        colour = _GOOD if state.angles and not state.fault else _BAD
        write(state.all_words, self._small, colour, topleft=(panel.left, panel.top + 40))
