"""A bookmark's panes as the panels of a figure, with all that the window says about them."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from modvr.core.arrays import Floats
from modvr.core.errors import ModvrError
from modvr.core.geometry import direction
from modvr.core.memo import Memo
from modvr.core.words import listed
from modvr.export.figure import layers
from modvr.irl.training import NOT_HELD_OUT
from modvr.plots.plan import Plan
from modvr.plots.plan_grid import PlanPanel, Ramp, Words
from modvr.render import captions, keys
from modvr.render.arrangement import Box
from modvr.render.cameras import orbit_of
from modvr.render.extent import extent_of
from modvr.render.lettering import number
from modvr.render.stage import Stage
from modvr.replay.charts.series import task_in_brief
from modvr.replay.fit_words import as_tuned, fit_lines
from modvr.replay.replay import Replay
from modvr.replay.scenario import Bookmark
from modvr.replay.surface_scale import shown_surfaces, surface_title
from modvr.replay.values import Surfaces
from modvr.replay.view import Camera, Layer, Layout, View
from modvr.replay.walkers import LiveAgent
from modvr.replay.what_if import what_changed

MOMENTARY = frozenset({Layer.VALUE, Layer.RELIEF, Layer.DECISION, Layer.CROWD})
MOMENTARY_GAZE = frozenset({Layer.GAZE, Layer.SCAN_PATH})
"""With one of these on show, a figure is of one moment. Otherwise it is of the whole walk."""
UNUSED_BOX = Box(0, 0, 1, 1)


@dataclass(frozen=True, eq=False)
class ScenePanels:
    panels: list[PlanPanel]
    notes: list[str]
    """Sentences that hold for all of them."""
    ramps: list[Ramp]
    simulated: bool


def panels_of(scene: Bookmark, t: float) -> ScenePanels:
    """`t` is the moment on show."""
    replay = Replay(scene.scenario)
    view = scene.view
    from_above = replace(view, camera=Camera.TOP, look=replace(view.look, light=True))
    if not view.camera.is_fixed:
        from_above = from_above.through(Camera.TOP)
    has_gaze = any(not who.method and who.trial.track.gaze for who in replay.cast.values())
    of_a_moment = t < replay.duration_s and bool(
        view.layout is Layout.SURFACES
        or view.layers & MOMENTARY
        or (has_gaze and view.layers & MOMENTARY_GAZE)
    )
    if not of_a_moment:  # an agent that has finished attends to nothing
        view = replace(view, layers=view.layers - {Layer.ATTENTION})
    frame = replay.frame_at(t if of_a_moment else replay.duration_s)
    stage = Stage(replay, frame, (view.surfaces.whose,), from_above, UNUSED_BOX, Memo())
    if view.layout is Layout.SURFACES:
        panels = _surfaces(stage)
    else:
        panels = [_pane(replace(stage, roles=roles), of_a_moment) for roles in replay.panes(view.layout)]
    trials = [replay.cast[role].trial for roles in replay.panes(view.layout) for role in roles]
    notes = [*captions.footing(replay, view).sentences, *_how_to_read(replay, view, of_a_moment)]
    return ScenePanels(panels, notes, _ramps(stage), any(trial.simulated for trial in trials))


def _how_to_read(replay: Replay, view: View, of_a_moment: bool) -> list[str]:
    room = replay.trial.room
    fits = [who.training.fit for who in replay.cast.values() if who.training]
    units = {f"γ is per {fit.discount_unit}.": True for fit in fits if fit.parameters.modules}
    notes = units | {
        "An object is touched within the thin outline round it.": len(room.objects) > 0,
        "A moving object is drawn on its track, as it came closest to the walker.": room.moves
        and not of_a_moment,
        "A route is thin where it has yet to be walked.": of_a_moment and Layer.TRAIL in view.layers,
    }
    return [note for note, applies in notes.items() if applies]


def _pane(stage: Stage, of_a_moment: bool) -> PlanPanel:
    """If the agent has no pane, the person's says whose cloud or values are shown."""
    shown = [role for roles in stage.replay.panes(stage.view.layout) for role in roles]
    explains = stage.view.uses_the_model and "agent" not in shown and "person" in stage.roles
    unseen = ["agent"] if explains and stage.replay.agent else []
    return PlanPanel(
        listed(captions.title(role, stage.replay) for role in stage.roles),
        f"{stage.trial.name} · {task_in_brief(stage.trial)}",
        _bearing(stage),
        _in_view(stage.replay, stage.view, stage.roles[0]),
        partial(layers.draw_pane, stage, of_a_moment=of_a_moment),
        [words for role in dict.fromkeys([*stage.roles, *unseen]) for words in _words(stage, role)],
    )


def _bearing(stage: Stage) -> float:
    """An overview that was orbited is turned to the nearest quarter, so that walls stay upright."""
    return 90 * round(orbit_of(stage.replay, stage.view)[0] / 90)


def _in_view(replay: Replay, view: View, role: str) -> Floats:
    if focus := view.focus:
        return focus.place + focus.radius_m * direction(np.pi / 2 * np.arange(4))
    return extent_of(replay, view, role).points[:, :2]


def _words(stage: Stage, role: str) -> list[Words]:
    """What a pane's heading says, and an agent's parameters."""
    heading = captions.heading(role, stage.replay, stage.frame, stage.view)
    agent = stage.replay.walkers.get(role)
    training = stage.replay.cast[role].training
    whose = "" if stage.roles == (role,) else f"{heading.title}: "
    if isinstance(agent, LiveAgent) and training:
        edit = agent.edit_at(stage.frame.t)
        source = captions.agent_source(role, stage.replay, edit)
        changes = what_changed(edit, agent.trial.room, training.fit)
        return [
            Words(whose + source, stands_out=NOT_HELD_OUT in source),
            Words(_sentence(changes), stands_out=True),
            Words(_sentence(heading.outcome)),
            *map(Words, fit_lines(as_tuned(training.fit, edit))),
        ]
    detail = heading.detail if Layer.DETAILS in stage.view.layers else ""
    origin = " · ".join(filter(None, [heading.note, heading.remark]))
    return [Words(whose + _sentence(origin)), Words(_sentence(heading.outcome)), Words(detail)]


def _sentence(text: str) -> str:
    """With a capital, unless it begins with a Greek letter."""
    return text[0].upper() + text[1:] if text[:1].isascii() and text else text


def _surfaces(stage: Stage) -> list[PlanPanel]:
    """A map for each of the surfaces that fill the picture."""
    style = stage.view.surfaces
    surfaces = shown_surfaces(stage.replay, stage.frame, style.whose, style)
    if surfaces is None:
        raise ModvrError("there are no value surfaces to draw, as this trial has no agent with modules")
    common = keys.common_scale(surfaces, style)
    plain = replace(stage, view=replace(stage.view, layers=frozenset({Layer.TRAIL})))
    names = [style.alone] if style.alone in surfaces.values else list(surfaces.values)
    panels = []
    for name in names:
        scale = surfaces.scales[name]
        words = [] if scale == common else [Words(f"On its own scale: ±{number(scale)}", stands_out=True)]
        if name == names[-1]:
            words += _words(replace(stage, roles=()), "agent")
        draw = partial(_draw_surface, plain, surfaces, name)
        pane = _pane(plain, of_a_moment=True)
        panels.append(replace(pane, title=surface_title(name, surfaces, style), draw=draw, words=words))
    return panels


def _draw_surface(stage: Stage, surfaces: Surfaces, name: str, plan: Plan) -> None:
    layers.draw_surface(surfaces, name, plan)
    layers.draw_pane(stage, plan, of_a_moment=True)


def _ramps(stage: Stage) -> list[Ramp]:
    view = stage.view
    ramps = []
    if view.layout is Layout.SURFACES or view.layers & {Layer.VALUE, Layer.RELIEF}:
        flat = replace(view, layers=view.layers - {Layer.RELIEF})
        bar = keys.colour_bar(stage.replay, stage.frame, flat)
        reach = "" if bar.reach is None else number(bar.reach)
        note = "" if view.layout is Layout.SURFACES else bar.note
        ends = (f"repels −{reach}", f"+{reach} attracts") if reach else ("repels", "attracts")
        if bar.shown:
            ramps.append(
                Ramp(" · ".join(filter(None, [bar.title, note])), *ends, _rows(layers.VALUE_COLOURS))
            )
    if view.layout is not Layout.SURFACES and Layer.HEAT_MAP in view.layers and stage.replay.trial.track.gaze:
        ramps.append(Ramp("Time spent looking", "least", "most", _rows(layers.HEAT_COLOURS)))
    return ramps


def _rows(colours: Floats) -> tuple[tuple[float, ...], ...]:
    return tuple(map(tuple, colours.tolist()))
