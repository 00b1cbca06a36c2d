"""What a picture says about itself: who is shown, and what of it is recorded, derived or simulated."""

import math
from dataclasses import dataclass, replace

import numpy as np

from modvr.core.kinds import Kind, Shape
from modvr.core.trial import Trial
from modvr.irl.fit import why_unusable
from modvr.irl.method import PAPER, model_of
from modvr.render.people import task_colours
from modvr.replay.palette import GAZE, PATH
from modvr.replay.replay import FITTING, Frame, Replay
from modvr.replay.values import SUM, module_title
from modvr.replay.view import Layer, View
from modvr.replay.walkers import WalkerFrame
from modvr.sim.agent import Outcome

ENDINGS = {Outcome.STUCK: "stuck: stopped", Outcome.LEFT_ROOM: "left the room", Outcome.GAVE_UP: "gave up"}


@dataclass(frozen=True)
class Heading:
    """The caption over a walker."""

    role: str
    title: str
    note: str
    kinds: tuple[Kind, ...] = ()
    counts: tuple[int, ...] | None = None
    """How many of each kind were touched."""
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
    """A shape of object, or "line", "area" or "ring"."""
    colour: str
    text: str


def title(role: str, replay: Replay) -> str:
    """Among further panes, people go by their subject and agents by their model."""
    who = replay.cast[role]
    guests = replay.scenario.guests
    if who.method:
        model = model_of(who.training.fit) if who.training else who.method.definition
        return model.shown_title if any(guest.method for guest in guests) else "Agent"
    if any(not guest.method for guest in guests):
        return f"Person {who.trial.trial}" if who.trial.in_crowd else who.trial.subject_name
    return "Simulated person" if who.trial.simulated else "Person"


def heading(role: str, replay: Replay, frame: Frame, view: View) -> Heading:
    return (_agent if replay.cast[role].method else _person)(role, replay, frame, view)


def _person(role: str, replay: Replay, frame: Frame, view: View) -> Heading:
    """Beside an agent, a person's counts run from its start: what went before, it had no chance at."""
    trial = replay.cast[role].trial
    walk = replay.walkers[role].walk
    walker = frame.walkers[role]
    compared = any(replay.cast[other].method for pane in replay.panes(view.layout) for other in pane)
    in_play = walk.untouched_at_start if walk and compared else np.ones_like(walker.present)
    notes = [_provenance(trial)] if role == "person" else [_which(trial), _provenance(trial)]
    if earlier := int((~in_play).sum()):
        notes.append(f"{earlier} early, not counted")
    counts = trial.room.count(walker.touched & in_play) if len(in_play) else None
    status, trouble = _noticed(role, replay, frame, view)
    return Heading(role, title(role, replay), " · ".join(notes), trial.room.kinds, counts, status, trouble)


def _agent(role: str, replay: Replay, frame: Frame, view: View) -> Heading:
    who = replay.cast[role]
    agent = replay.model_of(role)
    if agent is None or who.training is None:
        if role != "agent" and who.method and (reason := why_unusable(who.trial, who.method)):
            return Heading(role, title(role, replay), f"no agent: {reason}")
        return Heading(role, title(role, replay), replay.no_agent if role == "agent" else FITTING)
    walker = frame.walkers[role]
    edit = agent.edit_at(frame.t)
    fit = who.training.fit
    status = "waiting" if walker.waiting else {Outcome.ARRIVED: "arrived", **ENDINGS}.get(walker.outcome, "")
    named = title(role, replay)
    model = model_of(fit)
    settings = ["simulated"]
    if model != PAPER.definition and named != model.shown_title:
        settings.append(model.shown_title)
    settings += [f"{name} {value:g}" for name, value in edit.applied_to(fit).protocol.departures().items()]
    if fit.protocol.published:
        settings.append("published protocol")
    settings += [f"with {module.name}" for module in fit.modules if module.distances]
    settings.append(str(replace(replay.manner, alignment=agent.pace.alignment)))
    notes = [", ".join(settings), "parameters set by hand" if edit.parameters else who.training.source]
    if who.trial is not replay.trial:
        notes.insert(0, who.trial.name)
    counts = walker.room.count(walker.touched) if len(walker.room.objects) else None
    warning = "edited room" if edit.rearranges(who.trial.room) else "retuned" if edit.retuned else ""
    return Heading(
        role, named, " · ".join(notes), walker.room.kinds, counts, status, walker.outcome in ENDINGS, warning
    )


def _which(trial: Trial) -> str:
    which = f"clip {trial.subject}" if trial.in_crowd else trial.trial_name
    return which if trial.task is None else f"{which}, task {trial.task}"


def _noticed(role: str, replay: Replay, frame: Frame, view: View) -> tuple[str, bool]:
    """A lost head, the angle to the model's choice, or the name of what is looked at if it has its own."""
    trial = replay.cast[role].trial
    track = trial.track
    names = trial.room.names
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
    trial = replay.trial
    layers = view.layers
    notes = {
        _value_note(replay, view): layers & {Layer.VALUE, Layer.RELIEF} and replay.agent,
        "cloud: simulated softmax runs": Layer.CLOUD in layers and replay.training,
        _rose_note(replay): Layer.DECISION in layers and replay.training,
        _others_note(replay, view): layers & {Layer.ROUTES, Layer.CROWD},
        "heat: gaze over the whole trial": Layer.HEAT_MAP in layers and trial.track.gaze,
        "green ring: the end of the walk, taken as the goal": trial.room.goal_derived,
        "floor fitted to the walk": trial.room.fitted,
        "floor height assumed": trial.track.floor_assumed,
        "object heights assumed": trial.room.heights_assumed,
        "the walk ends short of the goal": trial.short_of_goal_m,
        "contacts derived": trial.contacts_derived,
        "recording cleaned": trial.findings and trial.track.raw,
    }
    note = " · ".join(note for note, applies in notes.items() if applies)
    return Footing(f"{trial.name}  ·  {trial.task_name}", note, trial.simulated)


def _value_note(replay: Replay, view: View) -> str:
    name = view.surfaces.in_room
    if not replay.surface_names:
        return "this model has no value surfaces"
    if name not in replay.surface_names:
        return f"floor: this model has no module called {name}"
    parts = [f"floor: {'summed' if name == SUM else name} value"]
    if Layer.RELIEF in view.layers:
        parts.append(f"reward is a {'valley' if view.surfaces.valleys else 'hill'}")
    return ", ".join([*parts, "blue attracts, red repels"])


def _rose_note(replay: Replay) -> str:
    basis = replay.agent and replay.agent.fitted_policy.predicting.basis
    return f"rose: area is probability, a person's by the {basis}" if basis else "rose: area is probability"


def _others_note(replay: Replay, view: View) -> str:
    others = len(replay.crowd.trials)
    note = f"{others or 'no'} other {'walk' if others == 1 else 'walks'} of this room"
    return f"{note}, setting off together" if others and Layer.CROWD in view.layers else note


def legend(replay: Replay, view: View) -> tuple[Key, ...]:
    room = replay.trial.room
    palette = view.palette
    layers = view.layers
    roles = [role for pane in replay.panes(view.layout) for role in pane]
    modelled = replay.training is not None
    deciding = Layer.DECISION in layers and modelled
    keys = {
        **{
            Key(kind.shape, palette.shown(kind.colour), _kind_title(kind)): room.of_kind(kind.name).any()
            for kind in room.kinds
        },
        Key("line", PATH, "Path"): room.has_path,
        Key(Shape.SPHERE, palette.goal, "Goal"): room.has_goal and not room.goal_derived,
        Key("ring", palette.goal, "End of the walk"): room.goal_derived,
        **{Key("line", palette.walker(role), title(role, replay)): True for role in roles},
        Key("line", GAZE, "Gaze"): Layer.GAZE in layers and replay.trial.track.gaze and "person" in roles,
        Key("area", palette.cloud, "Softmax runs"): Layer.CLOUD in layers and modelled,
        Key("area", palette.walker("agent"), "Action probabilities"): deciding,
    }
    if layers & {Layer.ROUTES, Layer.CROWD}:
        for task, colour in task_colours(replay.crowd, palette).items():
            keys[Key("line", colour, f"Others: {replay.crowd.task_title(task)}")] = True
    return tuple(key for key, shown in keys.items() if shown)


def _kind_title(kind: Kind) -> str:
    """The walker on show is "Person" too, so a kind of that name is told from them."""
    return "Other people" if kind.name == "person" else module_title(kind.name)


def contribution(replay: Replay, frame: Frame, walker: WalkerFrame, index: int) -> list[str]:
    """Lines about an object under the pointer."""
    decision = replay.decision(frame, walker.role)
    name = walker.room.name_of(index)
    place = walker.room.placement_at(np.array([frame.t])).position[0, index]
    lines = [f"{name[0].upper()}{name[1:]}, {math.dist(place, walker.pose.head[:2]):.2f} m away"]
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
