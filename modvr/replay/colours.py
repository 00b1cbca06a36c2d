"""The colour of each walker of a replay."""

from dataclasses import replace
from functools import lru_cache

from modvr.replay.palette import ROLES, SHADOW, Palette, mixed
from modvr.replay.replay import Replay
from modvr.replay.view import View

DARKER = 0.35
"""By this much, for each earlier agent of the same model in the same room."""


def palette_for(replay: Replay, view: View) -> Palette:
    """The view's palette, in which each agent has its model's colour, whichever pane it is in."""
    return _palette_for(replay, view.palette)


@lru_cache(maxsize=2)
def _palette_for(replay: Replay, palette: Palette) -> Palette:
    colours = dict(zip(ROLES, palette.walkers, strict=True))
    earlier: list[object] = []
    for role, who in replay.cast.items():
        if who.model:
            twins = earlier.count((who.model, who.trial))
            own = palette.model(who.model.name, who.model.colour)
            colours[role] = mixed(own, SHADOW, 1 - (1 - DARKER) ** twins)
            earlier.append((who.model, who.trial))
    return replace(palette, walkers=tuple(colours.values()))
