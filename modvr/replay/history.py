"""Undo and redo."""

from collections import deque
from collections.abc import Callable

STEPS = 500


class History[State]:
    def __init__(self, exchange: Callable[[State], State]) -> None:
        """`exchange` puts a state in force, and returns the one that it replaced."""
        self._exchange = exchange
        self.past: deque[State] = deque(maxlen=STEPS)
        self.future: deque[State] = deque()
        self._gesture: object = None

    def continues(self, gesture: object) -> bool:
        return gesture is not None and gesture is self._gesture

    def record(self, before: State, gesture: object = None) -> None:
        """All the changes of one gesture, such as a drag, are undone together."""
        if not self.continues(gesture):
            self.past.append(before)
        self.future.clear()
        self._gesture = gesture

    def undo(self) -> None:
        self._shift(self.past, self.future)

    def redo(self) -> None:
        self._shift(self.future, self.past)

    def _shift(self, source: deque[State], sink: deque[State]) -> None:
        self._gesture = None
        if source:
            sink.append(self._exchange(source.pop()))
