"""Contact sounds like the experiment's, synthesised.

A kind that the instruction names gives a fanfare if it attracts and a buzzer if it repels. The rest pop.
"""

from functools import cache

import numpy as np

from modvr.core.arrays import Floats
from modvr.core.kinds import Kind
from modvr.core.tasks import Instruction
from modvr.replay.replay import Replay
from modvr.replay.view import View

RATE_HZ = 48_000
SOUNDS = ("fanfare", "buzzer", "pop")
LOUDNESS = 0.4


def heard(replay: Replay, view: View, after: float, until: float) -> list[tuple[float, str]]:
    """The time and sound of each contact of the first pane's walker.

    Its frame at `until` must have been made.
    """
    walker = replay.walkers.get(replay.panes(view.layout)[0][0])
    if walker is None:
        return []
    times, kinds = walker.contacts
    return [
        (t, _sound_of(kind, walker.trial.instruction))
        for t, kind in zip(times.tolist(), kinds, strict=True)
        if after < t <= until
    ]


def _sound_of(kind: Kind, instruction: Instruction) -> str:
    if not instruction.names(kind.name):
        return "pop"
    return "fanfare" if kind.sign > 0 else "buzzer"


@cache
def samples(name: str) -> Floats:
    """From -1 to 1."""
    if name == "fanfare":
        notes = ((523.25, 0.09), (659.25, 0.09), (783.99, 0.09), (1046.5, 0.36))
        wave = np.concatenate([_note(hz, seconds, [1, 0.55, 0.35, 0.2, 0.1]) for hz, seconds in notes])
    elif name == "buzzer":
        wave = sum((_note(hz, 0.4, [(n % 2) / n for n in range(1, 16)]) for hz in (112, 119)), np.zeros(1))
    else:
        t = np.arange(round(0.09 * RATE_HZ)) / RATE_HZ
        wave = np.sin(2 * np.pi * (380 * t + 4500 * t**2)) * np.sin(np.pi * t / t[-1]) * np.exp(-45 * t)
    return LOUDNESS * wave / np.abs(wave).max()


def _note(hz: float, seconds: float, harmonics: list[float]) -> Floats:
    t = np.arange(round(seconds * RATE_HZ)) / RATE_HZ
    tone = np.sin(2 * np.pi * hz * np.outer(t, np.arange(1, len(harmonics) + 1))) @ harmonics
    return tone * np.interp(t, [0, 0.01, 0.6 * seconds, t[-1]], [0, 1, 0.75, 0])
