"""The one clock. It follows elapsed time, so a slow computer drops frames and keeps its pace."""

import math
import time
from collections.abc import Callable

from psygnal import Signal

from modvr.core.standing import INTERVAL_S

SPEEDS = (0.1, 0.25, 0.5, 1.0, 1.5, 2.0, 4.0, 8.0)
LOOP_PAUSE_S = 1.5
"""Real seconds for which the last frame, with its final counts, stays before a loop begins again."""


class Clock:
    moved = Signal()
    played = Signal(float)
    """Playback, and not a jump, took the clock on from this time."""
    changed = Signal()
    """Something other than the time changed."""

    def __init__(self, now: Callable[[], float] = time.perf_counter) -> None:
        self._now = now
        self._last_tick = now()
        self._paused_at_end_s = 0.0
        self.t = self.duration_s = 0.0
        self.speed = 1.0
        self.playing = False
        self.loop = True

    def tick(self) -> None:
        now = self._now()
        elapsed = now - self._last_tick
        self._last_tick = now
        if not self.playing:
            return
        if self.t < self.duration_s:
            before = self.t
            self.seek(self.t + elapsed * self.speed)
            self.played.emit(before)
        elif not self.loop:
            self.set_playing(False)
        else:
            self._paused_at_end_s += elapsed
            if self._paused_at_end_s >= LOOP_PAUSE_S:
                self.seek(0)

    def seek(self, t: float) -> None:
        self.t = min(max(float(t), 0.0), self.duration_s)
        self._paused_at_end_s = 0.0
        self.moved.emit()

    def step(self, samples: int) -> None:
        """Pause, and go that many of the model's 0.3 s samples forwards or back."""
        self.set_playing(False)
        place = round(self.t / INTERVAL_S, 6)
        self.seek(INTERVAL_S * ((math.floor(place) if samples > 0 else math.ceil(place)) + samples))

    def set_playing(self, playing: bool) -> None:
        self.playing = playing
        self._last_tick = self._now()
        self.changed.emit()

    def toggle(self) -> None:
        """Pause or play; from the start, if at the end."""
        if not self.playing and self.t >= self.duration_s:
            self.seek(0)
        self.set_playing(not self.playing)

    def set_speed(self, speed: float) -> None:
        self.speed = min(max(speed, SPEEDS[0]), SPEEDS[-1])
        self.changed.emit()

    def shift_speed(self, notches: int) -> None:
        notch = min(range(len(SPEEDS)), key=lambda i: abs(SPEEDS[i] - self.speed)) + notches
        self.set_speed(SPEEDS[min(max(notch, 0), len(SPEEDS) - 1)])

    def set_loop(self, loop: bool) -> None:
        self.loop = loop
        self.changed.emit()

    def set_duration(self, duration_s: float) -> None:
        self.duration_s = duration_s
        self.t = min(self.t, duration_s)
        self.changed.emit()
