"""Keeping each turn of the window's thread short, so that keys and clicks are answered between them."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from PyQt6.QtCore import QObject, QTimer

BETWEEN_TURNS_MS = 5
"""A timer of no length would fire before any waiting input had been read."""
LONG_TURN_S = 0.03


def in_turns(owner: QObject, *steps: Callable[[], object]) -> None:
    """Take each step in a turn of its own, for as long as the owner lasts."""
    left = list(steps)
    timer = QTimer(owner)
    timer.setSingleShot(True)

    def take_step() -> None:
        try:
            left.pop(0)()
        finally:
            timer.start() if left else timer.deleteLater()

    timer.timeout.connect(take_step)
    timer.start(BETWEEN_TURNS_MS)


class _Drawing:
    """What the window's thread is drawing, if anything."""

    def __init__(self) -> None:
        self.began = time.perf_counter()
        self.ended = threading.Event()


_under_way: list[_Drawing] = []


@contextmanager
def with_right_of_way() -> Iterator[None]:
    """Round drawing on the window's thread. If it takes long, background work waits for it to end."""
    _under_way.append(drawing := _Drawing())
    try:
        yield
    finally:
        _under_way.pop()
        drawing.ended.set()


def give_way() -> None:
    """For a background thread, which would otherwise take half of Python's time from a late picture."""
    for drawing in _under_way[:1]:
        if time.perf_counter() - drawing.began > LONG_TURN_S:
            drawing.ended.wait(3 * LONG_TURN_S)
