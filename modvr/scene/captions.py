"""What a picture says about itself: who is shown, and what of it is recorded, derived or simulated."""

from dataclasses import dataclass

from modvr.core.trial import Trial, task_name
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


def heading(role: str, replay: Replay, frame: Frame) -> Heading:
    trial, walker = replay.trial, frame.walkers.get(role)
    counts = trial.room.count(walker.touched) if walker and len(trial.room.objects) else None
    if role == "person":
        return Heading(role, "Simulated person" if trial.simulated else "Person", _provenance(trial), counts)
    if walker is None or replay.training is None:
        return Heading(role, "Agent", replay.no_agent)
    status = "arrived" if walker.outcome is Outcome.ARRIVED else ENDINGS.get(walker.outcome, "")
    note = f"simulated, {replay.policy} · {replay.training.source}"
    return Heading(role, "Agent", note, counts, status, walker.outcome in ENDINGS)


def footing(replay: Replay, view: View) -> Footing:
    trial = replay.trial
    notes = {
        "floor: summed value, blue attracts, red repels": Layer.VALUE in view.layers and replay.values,
        "cloud: simulated softmax runs": Layer.CLOUD in view.layers and replay.training,
        "object heights assumed": trial.room.heights_assumed,
        "contacts derived": trial.contacts_derived,
    }
    title = f"{trial.name}  ·  {task_name(trial.task)}"
    return Footing(title, " · ".join(note for note, applies in notes.items() if applies), trial.simulated)


def _provenance(trial: Trial) -> str:
    track = trial.track
    known = {"route": True, "head": track.rotation is not None, "gaze": track.gaze_valid.any()}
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
    return f"{origin} {channels} · {derived} derived" + ("" if known["gaze"] else " · no gaze recorded")
