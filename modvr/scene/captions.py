"""What a picture says about itself: who is shown, and what of it is recorded, derived or simulated."""

import math
from dataclasses import dataclass

import numpy as np

from modvr.core.own_modules import own_modules
from modvr.core.palette import GAZE, PATH
from modvr.core.trial import SHORT_TASKS, Trial, subject_name, task_name
from modvr.irl.fit import why_unusable
from modvr.irl.method import MODELS
from modvr.replay.replay import FITTING, Frame, Replay
from modvr.replay.values import SUM
from modvr.replay.view import Layer, View
from modvr.replay.walkers import WalkerFrame
from modvr.scene.people import task_colours
from modvr.sim.agent import Outcome

ENDINGS = {Outcome.STUCK: "stuck: stopped", Outcome.LEFT_ROOM: "left the room", Outcome.GAVE_UP: "gave up"}


@dataclass(frozen=True)
class Heading:
    """The caption over a walker."""

    role: str
    title: str
    note: str
    counts: tuple[int, int] | None = None
    status: str = ""
    trouble: bool = False
    warning: str = ""
    """It comes before the note, and stands out."""


@dataclass(frozen=True)
class Footing:
    """The caption under the whole picture."""

    title: str
    note: str
    simulated: bool


@dataclass(frozen=True)
class Key:
    """An entry of the legend."""

    mark: str
    colour: str
    text: str


def title(role: str, replay: Replay) -> str:
    """Among further panes, people go by their subject and agents by their model."""
    who, guests = replay.cast[role], replay.scenario.guests
    if who.method:
        return MODELS[who.method.model] if any(guest.method for guest in guests) else "Agent"
    if any(not guest.method for guest in guests):
        return subject_name(who.trial.subject)
    return "Simulated person" if who.trial.simulated else "Person"


def heading(role: str, replay: Replay, frame: Frame, view: View) -> Heading:
    return (_agent if replay.cast[role].method else _person)(role, replay, frame, view)


def _person(role: str, replay: Replay, frame: Frame, view: View) -> Heading:
    """Beside an agent, a person's counts run from its start: what went before, it had no chance at."""
    trial, walk, walker = replay.cast[role].trial, replay.walkers[role].walk, frame.walkers[role]
    compared = any(replay.cast[other].method for pane in replay.panes(view.layout) for other in pane)
    in_play = walk.states.present[walk.start] if walk and compared else np.ones_like(walker.present)
    earlier, counts = int((~in_play).sum()), trial.room.count(walker.touched & in_play)
    note = (
        _which(trial) * (role != "person")
        + _provenance(trial)
        + f" · {earlier} early, not counted" * bool(earlier)
    )
    return Heading(
        role,
        title(role, replay),
        note,
        counts if len(in_play) else None,
        *_noticed(role, replay, frame, view),
    )


def _agent(role: str, replay: Replay, frame: Frame, view: View) -> Heading:
    who, agent = replay.cast[role], replay.model_of(role)
    if agent is None or who.training is None:
        if role != "agent" and who.method and (reason := why_unusable(who.trial, who.method)):
            return Heading(role, title(role, replay), f"no agent: {reason}")
        return Heading(role, title(role, replay), replay.no_agent if role == "agent" else FITTING)
    walker, edit, fit = frame.walkers[role], agent.edit_at(frame.t), who.training.fit
    status = "waiting" if walker.waiting else {Outcome.ARRIVED: "arrived", **ENDINGS}.get(walker.outcome, "")
    named = title(role, replay)
    settings = (
        [MODELS[fit.model]] * (fit.model != "paper" and named == "Agent")
        + [f"{name} {value:g}" for name, value in edit.applied_to(fit).protocol.departures().items()]
        + (["published protocol"] if fit.protocol.published else [])
        + [f"with {name}" for name in own_modules(fit.protocol)]
    )
    source = "parameters set by hand" if edit.parameters else who.training.source
    elsewhere = f"{who.trial.name} · " * (who.trial is not replay.trial)
    note = f"{elsewhere}{', '.join(['simulated', *settings, str(replay.manner)])} · {source}"
    counts = walker.room.count(walker.touched) if len(walker.room.objects) else None
    warning = "edited room" if edit.rearranges(who.trial.room) else "retuned" * edit.retuned
    return Heading(role, named, note, counts, status, walker.outcome in ENDINGS, warning)


def _which(trial: Trial) -> str:
    return f"trial {trial.trial}" + f", task {trial.task}" * (trial.task is not None) + " · "


def _noticed(role: str, replay: Replay, frame: Frame, view: View) -> tuple[str, bool]:
    """A lost head, the angle to the model's choice, or the name of what is looked at if it has its own."""
    trial = replay.cast[role].trial
    track, names = trial.track, trial.room.names
    if frame.t <= track.duration_s and track.stretch_at(np.array([frame.t]))[0] < 0:
        return "head not tracked", True
    decision = replay.decision(frame, role) if Layer.DECISION in view.layers else None
    if decision and decision.angle_deg is not None:
        return f"{decision.angle_deg:.0f}° off", False
    looks = (
        replay.looks(frame, view.tolerance_deg, role) if any(names) and Layer.GAZE in view.layers else None
    )
    return names[looks.object[0]][:24] if looks and looks.object[0] >= 0 else "", False


def footing(replay: Replay, frame: Frame, view: View) -> Footing:
    trial, layers, others = replay.trial, view.layers, len(replay.crowd.trials)
    surface = "summed" if view.surfaces.in_room == SUM else view.surfaces.in_room
    sign = f"reward is a {'valley' if view.surfaces.valleys else 'hill'}, " * (Layer.RELIEF in layers)
    valued = layers & {Layer.VALUE, Layer.RELIEF} and replay.surfaces(frame, replay.panes(view.layout)[0][0])
    two_fits = bool(replay.training and replay.training.fit.gait)
    notes = {
        f"floor: {surface} value, {sign}blue attracts, red repels": valued,
        "cloud: simulated softmax runs": Layer.CLOUD in layers and replay.training,
        "rose: area is probability" + ", a person's by the fit to steps" * two_fits: Layer.DECISION in layers
        and replay.training,
        f"{others or 'no'} other walk{'s' * (others != 1)} of this room"
        + ", setting off together" * (Layer.CROWD in layers and others > 0): layers
        & {Layer.ROUTES, Layer.CROWD},
        "heat: gaze over the whole trial": Layer.HEAT_MAP in layers and trial.track.gaze,
        "floor fitted to the walk": trial.room.fitted,
        "floor height assumed": trial.track.floor_assumed,
        "object heights assumed": trial.room.heights_assumed,
        "the walk ends short of the goal": trial.short_of_goal_m,
        "contacts derived": trial.contacts_derived,
        "recording cleaned": trial.findings and trial.track.raw,
    }
    note = " · ".join(note for note, applies in notes.items() if applies)
    return Footing(f"{trial.name}  ·  {task_name(trial.task)}", note, trial.simulated)


def legend(replay: Replay, view: View) -> tuple[Key, ...]:
    room, palette, layers = replay.trial.room, view.palette, view.layers
    roles, modelled = (
        [role for pane in replay.panes(view.layout) for role in pane],
        replay.training is not None,
    )
    deciding = Layer.DECISION in layers and modelled
    keys = {
        Key("ball", palette.target, "Target"): room.is_target.any(),
        Key("cube", palette.obstacle, "Obstacle"): not room.is_target.all(),
        Key("line", PATH, "Path"): room.has_path,
        Key("ball", palette.goal, "Goal"): room.has_path,
        **{Key("line", palette.walker(role), title(role, replay)): True for role in roles},
        Key("line", GAZE, "Gaze"): Layer.GAZE in layers and replay.trial.track.gaze and "person" in roles,
        Key("area", palette.cloud, "Softmax runs"): Layer.CLOUD in layers and modelled,
        Key("area", palette.walker("agent"), "Action probabilities"): deciding,
    }
    if layers & {Layer.ROUTES, Layer.CROWD}:
        for task, colour in task_colours(replay.crowd, palette).items():
            keys[Key("line", colour, f"Others: {SHORT_TASKS.get(task) or task_name(task).lower()}")] = True
    return tuple(key for key, shown in keys.items() if shown)


def contribution(replay: Replay, frame: Frame, walker: WalkerFrame, index: int) -> list[str]:
    """Lines about an object under the pointer."""
    room, decision = walker.room, replay.decision(frame, walker.role)
    name = room.name_of(index)
    lines = [
        f"{name[0].upper()}{name[1:]}, {math.dist(room.objects[index, :2], walker.pose.head[:2]):.2f} m away"
    ]
    if decision and decision.object_pulls is not None:
        pull = float(decision.object_pulls[index])
        lines.append(f"Value for the chosen action, over its mean: {pull:+z.2f}".replace("-", "−"))
        lines.append(f"{abs(decision.share(pull)):.0%} of the choice, {'against' if pull < 0 else 'for'} it")
    return lines


def _provenance(trial: Trial) -> str:
    track = trial.track
    known = {
        "route": True,
        "head": track.rotation is not None,
        "gaze": bool(track.gaze and track.gaze.valid.any()),
    }
    *most, last = (name for name, has in known.items() if has)
    channels = f"{', '.join(most)} and {last}" if most else last
    derived = (
        "head and body"
        if track.rotation is None
        else "body"
        if track.height is not None
        else "height and body"
    )
    origin = "simulated" if trial.simulated else "recorded"
    return f"{origin} {channels} · {derived} derived" + (
        "" if known["gaze"] else " · all gaze invalid" if track.gaze else " · no gaze recorded"
    )
