"""What the colours of a picture stand for: its legend, and the colour bar of its values."""

import math
from dataclasses import dataclass

from modvr.core.kinds import Kind, Shape
from modvr.render.captions import shows_attention, title
from modvr.render.people import task_colours
from modvr.replay.colours import palette_for
from modvr.replay.palette import GAZE, GHOST, PATH
from modvr.replay.replay import Frame, Replay
from modvr.replay.surface_scale import shown_surfaces, surface_title
from modvr.replay.values import SUM, Surfaces, module_title
from modvr.replay.view import Layer, Layout, SurfaceStyle, View

NO_SURFACES = "This model has no value surfaces"


@dataclass(frozen=True)
class Key:
    """An entry of the legend."""

    mark: str
    """A shape of object, or "line", "dashes", "area" or "ring"."""
    colour: str
    text: str


@dataclass(frozen=True)
class ColourBar:
    title: str
    shown: bool = True
    """False where there are no values, and the title says why."""
    reach: float | None = None
    """The value at its ends; None where the surfaces on show have different scales."""
    note: str = ""


def legend(replay: Replay, view: View) -> tuple[Key, ...]:
    room = replay.trial.room
    palette = palette_for(replay, view)
    layers = view.layers
    roles = [role for pane in replay.panes(view.layout) for role in pane]
    modelled = replay.training is not None
    model = palette.walker("agent")
    keys = {
        **{
            Key(kind.shape, palette.shown(kind.colour), _kind_title(kind)): room.of_kind(kind.name).any()
            for kind in room.kinds
        },
        Key("line", PATH, "Path"): room.has_path,
        Key(Shape.SPHERE, palette.goal, "Goal"): room.has_goal and not room.goal_derived,
        Key("ring", palette.goal, "End of the walk"): room.goal_derived,
        **{Key("line", palette.walker(role), title(role, replay)): True for role in roles},
        Key("dashes", GHOST, "As fitted"): Layer.GHOST in layers
        and "agent" in roles
        and replay.ghost_at(math.inf),
        Key("line", GAZE, "Gaze"): Layer.GAZE in layers and replay.trial.track.gaze and "person" in roles,
        Key("line", model, "Model's attention (dashed)"): Layer.ATTENTION in layers
        and shows_attention(replay, view),
        Key("area", model, "Softmax runs"): Layer.CLOUD in layers and modelled,
        Key("area", model, "Action probabilities"): Layer.DECISION in layers and modelled,
    }
    if layers & {Layer.ROUTES, Layer.CROWD}:
        for task, colour in task_colours(replay.crowd, palette).items():
            keys[Key("line", colour, f"Others: {replay.crowd.task_title(task)}")] = True
    return tuple(key for key, shown in keys.items() if shown)


def _kind_title(kind: Kind) -> str:
    """The walker on show is "Person" too, so a kind of that name is told from them."""
    return "Other people" if kind.name == "person" else module_title(kind.name)


def colour_bar(replay: Replay, frame: Frame, view: View) -> ColourBar:
    """Of the surfaces that fill the picture, or of the one that is laid into its rooms."""
    style = view.surfaces
    if view.layout is Layout.SURFACES:
        return surfaces_bar(replay, frame, style)
    name = style.in_room
    roles = [role for pane in replay.panes(view.layout) for role in pane]
    found = [one for role in roles if (one := shown_surfaces(replay, frame, role, style))]
    if not found:
        return _no_bar(replay)
    scales = {one.scales[name] for one in found if name in one.scales}
    if not scales:
        return ColourBar(f"This model has no module called {name}", shown=False)
    named = surface_title(name, found[0], style)
    notes = [_which_way(style)] if Layer.RELIEF in view.layers else []
    if len(scales) > 1:
        notes.append("each model on its own scale")
    return ColourBar(
        "Summed value" if named == module_title(SUM) else named if name == SUM else f"{named} value",
        reach=scales.pop() if len(scales) == 1 else None,
        note=" · ".join(notes),
    )


def surfaces_bar(replay: Replay, frame: Frame, style: SurfaceStyle) -> ColourBar:
    surfaces = shown_surfaces(replay, frame, style.whose, style)
    if surfaces is None:
        return _no_bar(replay)
    return ColourBar(
        f"{title('agent', replay)}'s value", reach=common_scale(surfaces, style), note=_which_way(style)
    )


def common_scale(surfaces: Surfaces, style: SurfaceStyle) -> float | None:
    """The scale of the colour bar under the surfaces. One on another scale gives its own beside its title."""
    if style.alone in surfaces.scales:
        return surfaces.scales[style.alone]
    return surfaces.scales[SUM] if style.shared_scale else None


def _no_bar(replay: Replay) -> ColourBar:
    return ColourBar(NO_SURFACES if replay.training else "", shown=False)


def _which_way(style: SurfaceStyle) -> str:
    return f"reward is a {'valley' if style.valleys else 'hill'}"
