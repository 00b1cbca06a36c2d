"""Figures of the room: value surfaces (Fig. 2) and trajectory clouds (Fig. 4)."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.colors import LightSource
from matplotlib.figure import Figure
from mpl_toolkits.mplot3d.art3d import Poly3DCollection  # type: ignore[import-untyped]

from modvr.core.parameters import Parameters
from modvr.core.room import Room
from modvr.core.state import States
from modvr.irl.method import model_of
from modvr.paper.study import TrialCloud
from modvr.plots.plan import Plan, closest_times
from modvr.plots.plan_grid import PlanGrid, PlanPanel, Words, draw_grid
from modvr.plots.style import INK
from modvr.replay import palette
from modvr.replay.fit_words import fit_lines
from modvr.sim.policies import Modular
from modvr.sim.walk import Walk

MESH = 97
MESH_LINE_EVERY = 8
CLOUD_MARGIN_M = 0.3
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
    # This is what `plot_surface` would draw, but that takes each cell and its colour in a loop of its own.
    points = np.dstack([x, y, -value])
    cells = np.stack([points[:-1, :-1], points[:-1, 1:], points[1:, 1:], points[1:, :-1]], axis=2)
    faces = shaded[:-1, :-1].clip(0, 1).reshape(-1, 3)
    axes.add_collection(
        Poly3DCollection(
            cells.reshape(-1, 4, 3),
            facecolors=faces,
            edgecolors=faces,
            antialiased=False,
            linewidth=0,
            rasterized=True,
            clip_on=False,
        ),
        autolim=False,
    )
    axes.auto_scale_xyz(x, y, -value, had_data=False)
    axes.set_zlim(*HEIGHTS)
    axes.set_axis_off()
    axes.set_facecolor("none")
    axes.set_box_aspect((*room.size, 0.42 * max(room.size)), zoom=1.62)
    axes.view_init(27, -74)


def clouds(rows: Sequence[Sequence[TrialCloud]]) -> Figure:
    grid = PlanGrid([[_cloud_panel(cloud) for cloud in row] for row in rows])
    width = max(3.7 * max(map(len, rows)), 6)
    return draw_grid(grid, width, None, palette.LIGHT)


def _cloud_panel(cloud: TrialCloud) -> PlanPanel:
    trial = cloud.trial
    room = trial.room
    fit = cloud.fit
    duration_s = trial.track.duration_s

    def draw(plan: Plan) -> None:
        touched = np.isfinite(Walk.of(trial, fit.protocol).contact_times)
        plan.floor(room)
        plan.tracks(room, duration_s)
        plan.objects(room, fit.protocol, closest_times(room, trial.track), touched)
        plan.cloud("Simulated softmax runs", cloud.routes, model_of(fit).colour)
        plan.route("Simulated person" if trial.simulated else "Person", trial.track.routes, INK, 1.8)
        plan.starts(trial.track.routes[0][:1])

    lines = fit_lines(fit)
    if shares := fit.parameters.normalised_rewards():
        lines.append(f"Normalised r: {' / '.join(f'{share:.2f}' for share in shares.values())}")
    places = np.vstack([*trial.track.routes, room.waypoints, room.objects[~room.moving, :2]])
    around = np.vstack([places - CLOUD_MARGIN_M, places + CLOUD_MARGIN_M])
    return PlanPanel(trial.name, trial.task_name, 90, around, draw, [Words(line) for line in lines])
