"""The value surfaces as they are shown: on one scale or each on its own, and with or without the goal."""

from dataclasses import replace
from functools import lru_cache

from modvr.replay.replay import Frame, Replay
from modvr.replay.values import SUM, Surfaces, module_title
from modvr.replay.view import SurfaceStyle
from modvr.sim.modules import GOAL


def shown_surfaces(replay: Replay, frame: Frame, role: str, style: SurfaceStyle) -> Surfaces | None:
    """A walker's surfaces. It gives the same object again for as long as they stay the same."""
    surfaces = replay.surfaces(frame, role)
    return surfaces and _scaled(surfaces, style.shared_scale, goal_is_apart(surfaces, style))


def goal_is_apart(surfaces: Surfaces, style: SurfaceStyle) -> bool:
    """Whether a goal is left out of the sum, and keeps a scale of its own.

    A goal adds as much to one step as the other modules do, but it adds that over the whole floor. Beside
    its slope of many metres, the hill round a passer-by cannot be seen.
    """
    others = surfaces.values.keys() - {GOAL.name, SUM}
    return not style.with_goal and GOAL.name in surfaces.values and bool(others)


def surface_title(name: str, surfaces: Surfaces, style: SurfaceStyle) -> str:
    return "Sum without the goal" if name == SUM and goal_is_apart(surfaces, style) else module_title(name)


@lru_cache(maxsize=8)
def _scaled(surfaces: Surfaces, shared: bool, goal_apart: bool) -> Surfaces:
    values = dict(surfaces.values)
    scales = dict(surfaces.scales)
    together = [name for name in scales if not (goal_apart and name == GOAL.name)]
    if goal_apart:
        values[SUM] = values[SUM] - values[GOAL.name]
        scales[SUM] = max((scales[name] for name in together if name != SUM), default=scales[SUM])
    if shared:
        scales |= dict.fromkeys(together, max(scales[name] for name in together))
    return replace(surfaces, values=values, scales=scales)
