"""Figures of the room: value surfaces (Fig. 2) and trajectory clouds (Fig. 4)."""

import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import LightSource
from matplotlib.figure import Figure
from matplotlib.patches import Circle, Polygon, Rectangle

from modvr.core import contact
from modvr.core.arrays import Floats
from modvr.core.parameters import Fit, Parameters
from modvr.core.protocol import STANDARD_PROTOCOL
from modvr.core.room import GOAL_RADIUS_M, Room
from modvr.core.state import States
from modvr.core.trial import Trial
from modvr.paper.study import TrialCloud
from modvr.plots.style import INK, legend_below
from modvr.replay import palette
from modvr.replay.charts.series import task_group
from modvr.replay.palette import Palette
from modvr.sim.policies import Modular

MESH = 97
MESH_LINE_EVERY = 8
TRAIL_POINTS = 61
HEIGHTS = (-1.6, 1.8)


def value_surfaces(room: Room) -> Figure:
    """The model's own Q function at illustrative parameters. The last panel has the given room's objects."""

    def few(*objects: tuple[float, bool]) -> Room:
        places = np.array([(x, 0, np.nan) for x, _ in objects]).reshape(-1, 3)
        return Room(room.size, places, np.array([is_target for _, is_target in objects], dtype=bool))

    def both(reward: float, discount: float) -> Parameters:
        return Parameters.of(target=(reward, discount), obstacle=(-reward, discount))

    own = Parameters.of(**{kind.name: (0.6 * kind.sign, 0.8) for kind in room.kinds})
    apart = few((-2.2, True), (2.2, False))
    panels = {
        "A  No reward": (few(), both(1, 0.8)),
        "B  A target and an obstacle: |r| 1, γ 0.85": (apart, both(1, 0.85)),
        "C  A larger reward: |r| 2": (apart, both(2, 0.85)),
        "D  A larger discount: γ 0.94": (apart, both(1, 0.94)),
        "E  Two objects near each other add up": (few((-0.6, True), (0.6, False)), both(1.5, 0.9)),
        "F  All the objects of one room": (room, own),
    }
    figure = Figure((11, 5.6))
    for i, (title, (place, parameters)) in enumerate(panels.items(), start=1):
        axes = figure.add_subplot(2, 3, i, projection="3d")
        _surface(axes, place, parameters)
        axes.set_title(title, fontsize=10)
    figure.supxlabel(
        "Height is minus the value, as in the paper: reward is a valley. γ is per 0.1 m.", fontsize=9.5
    )
    return figure


def _surface(axes: Any, room: Room, parameters: Parameters) -> None:
    x, y = np.meshgrid(*(np.linspace(low, high, MESH) for low, high in room.bounds.T))
    state = States(
        np.zeros((1, 2)),
        np.ones((1, len(room.objects)), dtype=bool),
        np.zeros(1, dtype=np.int64),
        np.zeros(1),
    )
    surfaces = Modular(parameters).surfaces(room, state, np.column_stack([x.ravel(), y.ravel()]))
    value = np.sum(list(surfaces.values()), axis=0).reshape(x.shape)
    colours = palette.value_colours(value / 1.2) / 255
    light = (
        LightSource(300, 50).hillshade(-value, dx=0.1, dy=0.1) if value.any() else np.full_like(value, 0.7)
    )
    shaded = colours * (0.72 + 0.3 * light[..., None])
    shaded[::MESH_LINE_EVERY] *= 0.9
    shaded[:, ::MESH_LINE_EVERY] *= 0.9
    axes.plot_surface(
        x,
        y,
        -value,
        rcount=MESH,
        ccount=MESH,
        facecolors=shaded.clip(0, 1),
        shade=False,
        antialiased=False,
        linewidth=0,
        rasterized=True,
        clip_on=False,
    )
    axes.set_zlim(*HEIGHTS)
    axes.set_axis_off()
    axes.set_facecolor("none")
    axes.set_box_aspect((*room.size, 0.42 * max(room.size)), zoom=1.62)
    axes.view_init(27, -74)


def clouds(rows: Sequence[Sequence[TrialCloud]]) -> Figure:
    columns = max(map(len, rows))
    figure = Figure((max(3.7 * columns, 8), 0.5 + 3.45 * len(rows)))
    used = np.vstack([_extent(cloud) for row in rows for cloud in row])
    low = used.min(axis=0) - 0.45
    high = used.max(axis=0) + 0.45
    for row, panels in zip(rows, figure.subplots(len(rows), columns, squeeze=False), strict=True):
        for axes in panels[len(row) :]:
            axes.set_visible(False)
        for cloud, axes in zip(row, panels, strict=False):
            _plan(axes, Plan(cloud.trial, cloud.trial.room, cloud.fit, cloud.routes))
            axes.set_title(textwrap.fill(cloud.trial.name, 38, max_lines=2, placeholder="…"), fontsize=10.5)
            axes.set(xlim=(low[0], high[0]), ylim=(low[1], high[1]), xticks=[], yticks=[], aspect="equal")
        panels[0].set_ylabel(task_group(row[0].trial), fontsize=11.5)
    legend_below(figure, 6)
    return figure


def _extent(cloud: TrialCloud) -> Floats:
    room = cloud.trial.room
    return np.vstack([cloud.trial.track.position, room.waypoints, room.objects[~room.moving, :2]])


@dataclass(frozen=True, eq=False)
class Plan:
    """A room from above. The person's route is drawn only if the room is their trial's own."""

    trial: Trial
    room: Room
    fit: Fit | None = None
    routes: Sequence[Floats] = ()
    source: str = ""


def birds_eye(plan: Plan, caption: str, colours: Palette) -> Figure:
    trial = plan.trial
    (low, high) = plan.room.bounds
    figure = Figure((7.2, 1.7 + 6.6 * min(plan.room.size[1] / plan.room.size[0], 1.5)))
    axes = figure.add_subplot()
    _plan(axes, plan, colours)
    axes.set(xlim=(low[0], high[0]), ylim=(low[1], high[1]), aspect="equal")
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter("{x:g} m")
    notes = {"simulated data": trial.simulated, "edited room": plan.room is not trial.room}
    title = " · ".join([trial.name, trial.task_name, *(note for note, holds in notes.items() if holds)])
    agent = f"\n{plan.source}" if plan.source else ""
    axes.set_title(textwrap.fill(title, 80) + agent, fontsize=10.5)
    figure.suptitle(textwrap.fill(caption, 60), x=0.02, ha="left", weight="bold")
    legend_below(figure, 3)
    return figure


def _plan(axes: Axes, plan: Plan, colours: Palette = palette.LIGHT) -> None:
    trial = plan.trial
    room = plan.room
    model = colours.walker("agent")
    goal = "#f4d03f"
    if plan.routes:
        axes.add_collection(LineCollection(plan.routes, colors=model, alpha=0.05, linewidths=1.6, zorder=1))
        axes.plot([], [], color=model, alpha=0.6, lw=4, label="Simulated softmax runs")
    if room is trial.room:
        who = "Simulated person" if trial.simulated else "Person"
        axes.plot([], [], color=INK, lw=1.8, label=who)
        for route in trial.track.routes:
            axes.plot(*route.T, color=INK, lw=1.8, zorder=4)
    if room.has_path:
        axes.plot(*room.waypoints.T, "o", color="#7d828c", ms=3.5, label="Waypoint", zorder=2)
    _objects(axes, plan, colours)
    if room.outline is not None:
        axes.add_patch(Polygon(room.outline, fill=False, edgecolor=palette.SKIRTING, linewidth=2))
    if room.has_goal:
        axes.add_patch(Circle(tuple(room.goal), GOAL_RADIUS_M, fc=goal, ec="none", alpha=0.85, zorder=2))
        axes.plot(
            [], [], "o", color=goal, ms=9, label="Goal (the walk's end)" if room.goal_derived else "Goal"
        )
    axes.spines[:].set(visible=True, color="#d5d8de")
    if (fit := plan.fit) and fit.parameters.modules:
        modules = fit.parameters
        rewards = " / ".join(f"{share:.2f}" for share in modules.normalised_rewards().values())
        discounts = " / ".join(f"{module.discount:.2f}" if module.reward else "–" for module in modules)
        halving = " / ".join(f"{fit.halves_in(module):.2f}" if module.reward else "–" for module in modules)
        order = f"{' / '.join(module.name for module in modules)}: normalised " if plan.source else ""
        axes.set_xlabel(
            f"{order}r {rewards}\nγ per {fit.discount_unit} {discounts}; halves in {halving} m", fontsize=8
        )


def _objects(axes: Axes, plan: Plan, colours: Palette) -> None:
    """Each is the outline within which it is touched. One that moves is drawn halfway along its trail."""
    room = plan.room
    footprints = contact.footprints(room, plan.fit.protocol if plan.fit else STANDARD_PROTOCOL)
    placed = room.placement_at(np.linspace(0, plan.trial.track.duration_s, TRAIL_POINTS))
    for index in np.flatnonzero(placed.exists.any(axis=0)):
        colour = colours.shown(room.kinds[room.kind_of[index]].colour)
        trail = placed.position[placed.exists[:, index], index]
        x, y = trail[len(trail) // 2]
        heading = placed.heading[placed.exists[:, index], index][len(trail) // 2]
        along, across = footprints.half_widths[index]
        if room.moving[index]:
            axes.plot(*trail.T, color=colour, lw=0.8, alpha=0.5, zorder=2)
        box = Rectangle((x - along, y - across), 2 * along, 2 * across)
        box.set_angle(np.degrees(heading))
        box.rotation_point = "center"
        shape = Circle((x, y), along) if footprints.is_round[index] else box
        shape.set(facecolor=colour, edgecolor="white", alpha=0.8, linewidth=0.5, zorder=3)
        axes.add_patch(shape)
    for number, kind in enumerate(room.kinds):
        marker = "o" if footprints.is_round[room.kind_of == number].any() else "s"
        axes.plot([], [], marker, color=colours.shown(kind.colour), ms=9, label=kind.plural.capitalize())
