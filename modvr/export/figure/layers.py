"""One pane's layers, drawn from above."""

import numpy as np

from modvr.analysis.gaze.analysis import analyse_gaze
from modvr.core.arrays import Floats
from modvr.core.geometry import smooth
from modvr.core.protocol import STANDARD_PROTOCOL
from modvr.plots.plan import CLOUD, PATH_COLOUR, WHITE, Plan, closest_times
from modvr.render import captions, heat, rose
from modvr.render.people import task_colours
from modvr.render.stage import Stage
from modvr.replay.palette import FLOOR, GAZE, mixed, rgb, value_colours
from modvr.replay.values import Surfaces
from modvr.replay.view import Layer
from modvr.replay.walkers import LiveAgent, Person, WalkerFrame
from modvr.replay.what_if import rearrangement

VALUE_LEVELS = np.linspace(-1, 1, 22)
VALUE_COLOURS = value_colours((VALUE_LEVELS[:-1] + VALUE_LEVELS[1:]) / 2)
VALUE_COLOURS[len(VALUE_COLOURS) // 2] = rgb(mixed(FLOOR, WHITE, 0.5))
HEAT_LEVELS = np.linspace(0.1, 1, 7)
HEAT_COLOURS = (0.7 * heat.colours_of(HEAT_LEVELS[1:]) + 0.3 * 255).round()
ROUTE_WIDTH = 1.2


def draw_pane(stage: Stage, plan: Plan, *, of_a_moment: bool) -> None:
    """Routes are whole. At a moment, each walker is marked, and the rest of its route is faint."""
    layers = stage.view.layers
    if stage.surfaces:
        draw_surface(stage.surfaces, stage.view.surfaces.in_room, plan)
    plan.floor(stage.room)
    _objects(stage, plan, of_a_moment)
    if Layer.WAYPOINTS in layers and stage.room.has_path:
        plan.dots("Waypoint", stage.room.waypoints, stage.palette.muted, 2.6)
    if stage.as_walked:
        _others(stage, plan)
    if Layer.CLOUD in layers:
        _cloud(stage, plan)
    if Layer.GHOST in layers and "agent" in stage.roles:
        _ghost(stage, plan)
    for walker in stage.walkers:
        _walker(stage, walker, plan, of_a_moment)
        if Layer.DECISION in layers:
            _decision(stage, walker, plan)
    if Layer.ATTENTION in layers:
        _attention(stage, plan)
    if stage.is_person and stage.trial.track.gaze:
        _gaze(stage, plan)


def draw_surface(surfaces: Surfaces, name: str, plan: Plan) -> None:
    shares = np.ma.masked_array(surfaces.shares(name).clip(min=-0.999), mask=False)
    if surfaces.room.outline is not None:
        shares.mask = ~surfaces.room.contains(surfaces.places)
    plan.field(surfaces.places, shares, VALUE_LEVELS, VALUE_COLOURS)


def _ink(stage: Stage, role: str) -> str:
    return mixed(stage.palette.walker(role), stage.palette.ink(stage.palette.walker(role)), 0.6)


def _routes(walker: Person | LiveAgent) -> list[Floats]:
    return [walker.whole_route] if isinstance(walker, LiveAgent) else list(walker.trial.track.routes)


def _objects(stage: Stage, plan: Plan, of_a_moment: bool) -> None:
    """One that moves is drawn where it was touched. In a shared room, dots say who touched what."""
    room = stage.room
    t = stage.frame.t
    lead = stage.replay.walkers.get(stage.lead.role)
    track = lead.track if isinstance(lead, LiveAgent) else stage.trial.track
    times = np.full(len(room.objects), t) if of_a_moment else closest_times(room, track)
    touched = np.zeros(len(room.objects), dtype=bool)
    for owner in stage.owners:
        touched |= owner.touched
        if not of_a_moment:
            times = np.where(owner.touched, t - owner.gone_for, times)
    protocol = stage.replay.walk.protocol if stage.replay.walk else STANDARD_PROTOCOL
    plan.tracks(room, t)
    plan.objects(room, protocol, times, touched)
    for number, owner in enumerate(stage.walkers if len(stage.walkers) > 1 else ()):
        rows = np.flatnonzero(owner.touched)
        places = [room.placement_at(times[row : row + 1]).position[0, row] for row in rows]
        aside = np.array([0.2 * (number - (len(stage.walkers) - 1) / 2), 0])
        title = f"Touched by {captions.title(owner.role, stage.replay)}"
        plan.dots(title, np.reshape(places, (-1, 2)) + aside, _ink(stage, owner.role), 3.2)


def _walker(stage: Stage, walker: WalkerFrame, plan: Plan, of_a_moment: bool) -> None:
    title = captions.title(walker.role, stage.replay)
    colour = _ink(stage, walker.role)
    routes = _routes(stage.replay.walkers[walker.role])
    if Layer.TRAIL in stage.view.layers and of_a_moment:
        plan.lines("", routes, colour, ROUTE_WIDTH / 2, alpha=0.5)
        plan.route(title, walker.trail, colour, ROUTE_WIDTH)
    elif Layer.TRAIL in stage.view.layers:
        plan.route(title, routes, colour, ROUTE_WIDTH)
    plan.starts(routes[0][:1])
    if of_a_moment:
        plan.dots(f"{title} at {stage.frame.t:.1f} s", walker.pose.head[None], colour, 6)


def _others(stage: Stage, plan: Plan) -> None:
    crowd = stage.replay.crowd
    for task, colour in task_colours(crowd, stage.palette).items():
        title = f"Others: {crowd.task_title(task)}"
        if Layer.ROUTES in stage.view.layers:
            routes = [route for own, route in crowd.routes if own == task]
            plan.lines(title, routes, colour, 0.35, alpha=0.6, zorder=CLOUD)
        if Layer.CROWD in stage.view.layers:
            heads = [pose.head for own, pose in crowd.at(stage.frame.t) if own == task]
            plan.dots(title, np.array(heads), colour, 3.4)


def _cloud(stage: Stage, plan: Plan) -> None:
    """With the person's route over it, unless the room was edited."""
    model = stage.replay.model_of(stage.modelled)
    runs = stage.replay.cloud(stage.frame, stage.modelled)
    if model is None or runs is None:
        return
    title = f"Simulated softmax runs: {captions.title(model.role, stage.replay)}"
    plan.cloud(title, runs.routes.swapaxes(0, 1), stage.palette.walker(model.role))
    if stage.as_walked:
        whose = captions.title("person", stage.replay)
        plan.route(whose, stage.trial.track.routes, _ink(stage, "person"), ROUTE_WIDTH)


def _ghost(stage: Stage, plan: Plan) -> None:
    t = stage.frame.t
    agent = stage.replay.agent
    fitted = stage.replay.ghost_at(t)
    if agent is None or fitted is None:
        return
    plan.dashes("As fitted", [fitted.whole_route])
    change = rearrangement(agent.edit_at(t), stage.replay.trial.room)
    recorded = change.recorded
    times = closest_times(recorded, stage.trial.track)
    plan.former_objects(recorded, times, change.moved | change.resized | change.removed)
    for row in np.flatnonzero(change.moved):
        then = times[row : row + 1]
        was = recorded.placement_at(then).position[0, row]
        plan.arrow(was, change.edited.placement_at(then).position[0, change.rows[row]])
    if change.path_changed and recorded.has_path:
        plan.dashes("Where the path was", [smooth(recorded.waypoints, 0.05)], PATH_COLOUR, 1.6)
    elif change.path_changed:
        plan.arrow(recorded.goal, change.edited.goal)


def _decision(stage: Stage, walker: WalkerFrame, plan: Plan) -> None:
    decision = stage.replay.decision(stage.frame, walker.role)
    model = stage.replay.model_of(walker.role)
    if decision is None or model is None:
        return
    feet = walker.pose.head[:2]
    pale = mixed(stage.palette.walker(model.role), WHITE, 0.5)
    plan.shapes("Action probabilities", feet + rose.RADIUS_M * rose.petals(decision), pale, 0.9)
    arrows = {
        "The model's choice": (decision.heading, model.role),
        "The person's step": (decision.real, walker.role),
    }
    for title, (bearing, role) in arrows.items():
        if bearing is not None:
            plan.shapes(title, feet + rose.RADIUS_M * rose.arrow(bearing)[None], _ink(stage, role))


def _attention(stage: Stage, plan: Plan) -> None:
    for walker in stage.walkers:
        if walker.attended >= 0:
            ends = np.vstack([walker.pose.head, stage.placed.centres[walker.attended]])[:, :2]
            plan.dashes("The model's attention, not gaze", [ends], _ink(stage, walker.role), 0.9)


def _gaze(stage: Stage, plan: Plan) -> None:
    view = stage.view
    if Layer.GAZE in view.layers and (
        looks := stage.replay.looks(stage.frame, view.tolerance_deg, stage.lead.role)
    ):
        plan.lines("Gaze", [np.vstack([stage.lead.pose.head, looks.point])], GAZE, 0.9)
    if Layer.SCAN_PATH in view.layers:
        fixations = analyse_gaze(stage.trial, view.tolerance_deg, view.thresholds).fixations
        points = fixations.on.point[(fixations.start <= stage.frame.t) & fixations.on.real]
        plan.lines("", [points], GAZE, 0.4, alpha=0.6)
        plan.dots("Fixation", points, GAZE, 3)
    if Layer.HEAT_MAP in view.layers:
        shares = heat.floor_heat(analyse_gaze(stage.trial, view.tolerance_deg, view.thresholds))
        (left, bottom), (right, top) = stage.trial.room.bounds
        x = np.linspace(left, right, shares.shape[1])
        y = np.linspace(bottom, top, shares.shape[0])
        plan.field(np.stack(np.meshgrid(x, y), axis=-1), shares, HEAT_LEVELS, HEAT_COLOURS)
