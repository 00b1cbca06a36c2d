"""What a picture says about itself: who is shown, and what of it is recorded, derived or simulated."""

from dataclasses import dataclass

import numpy as np

from modvr.core.trial import Trial, task_name
from modvr.irl.method import MODELS
from modvr.replay.replay import Frame, Replay
from modvr.replay.view import Layer, View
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


@dataclass(frozen=True)
class Footing:
    """The caption under the whole picture."""

    title: str
    note: str
    simulated: bool


def heading(
    role: str, replay: Replay, frame: Frame, *, compared: bool = True, view: View | None = None
) -> Heading:
    """Beside an agent, the person's counts run from its start: what went before, it had no chance at."""
    trial, walk, walker = replay.trial, replay.walk, frame.walkers.get(role)
    in_play = (
        walk.states.present[walk.start] if walk and compared else np.ones(len(trial.room.objects), dtype=bool)
    )
    counts = trial.room.count(walker.touched & in_play) if walker and len(in_play) else None
    if role == "person":
        title, earlier = "Simulated person" if trial.simulated else "Person", int((~in_play).sum())
        return Heading(
            role,
            title,
            _provenance(trial) + f" · {earlier} early, not counted" * bool(earlier),
            counts,
            *_noticed(replay, frame, view or View()),
        )
    if walker is None or replay.training is None:
        return Heading(role, "Agent", replay.no_agent)
    status = "waiting" if walker.waiting else {Outcome.ARRIVED: "arrived", **ENDINGS}.get(walker.outcome, "")
    fit = replay.training.fit
    settings = [MODELS[fit.model]] * (fit.model != "paper") + [
        f"{name} {value:g}" for name, value in fit.protocol.departures().items()
    ]
    note = f"{', '.join(['simulated', *settings, str(replay.manner)])} · {replay.training.source}"
    return Heading(role, "Agent", note, counts, status, walker.outcome in ENDINGS)


def _noticed(replay: Replay, frame: Frame, view: View) -> tuple[str, bool]:
    """A lost head, or the name of the object that is looked at if it has one of its own."""
    track, names = replay.trial.track, replay.trial.room.names
    if frame.t <= track.duration_s and not track.known_at(np.array([frame.t]))[0]:
        return "head not tracked", True
    looks = replay.looks(frame, view.tolerance_deg) if any(names) and Layer.GAZE in view.layers else None
    return names[looks.object[0]][:24] if looks and looks.object[0] >= 0 else "", False


def footing(replay: Replay, view: View) -> Footing:
    trial = replay.trial
    notes = {
        "floor: summed value, blue attracts, red repels": Layer.VALUE in view.layers and replay.values,
        "cloud: simulated softmax runs": Layer.CLOUD in view.layers and replay.training,
        "heat: gaze over the whole trial": Layer.HEAT_MAP in view.layers and trial.track.gaze,
        "floor fitted to the walk": trial.room.fitted,
        "floor height assumed": trial.track.floor_assumed,
        "object heights assumed": trial.room.heights_assumed,
        "the walk ends short of the goal": trial.short_of_goal_m,
        "contacts derived": trial.contacts_derived,
    }
    title = f"{trial.name}  ·  {task_name(trial.task)}"
    return Footing(title, " · ".join(note for note, applies in notes.items() if applies), trial.simulated)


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
