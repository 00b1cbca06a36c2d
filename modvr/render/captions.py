"""What a picture says about itself: who is shown, and what of it is recorded, derived or simulated.

Each caption has a short note that is always written whole, and a detail for those who ask.
"""

import math
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from modvr.analysis.gaze.things import things_of
from modvr.core.arrays import Mask
from modvr.core.kinds import Kind
from modvr.core.track import LoggedHits
from modvr.core.trial import Trial
from modvr.core.words import counted, listed
from modvr.irl.fit import why_unusable
from modvr.irl.training import NOT_HELD_OUT
from modvr.replay.colours import palette_for
from modvr.replay.edits import Edit
from modvr.replay.replay import FITTING, MOST_PANES, Frame, Replay
from modvr.replay.view import Layer, Layout, View
from modvr.replay.walkers import WalkerFrame
from modvr.replay.what_if import CAPTION_LETTERS, what_changed
from modvr.sim.agent import Outcome

ENDINGS = {Outcome.STUCK: "stuck: stopped", Outcome.LEFT_ROOM: "left the room", Outcome.GAVE_UP: "gave up"}
LONGEST_NAME = 24


@dataclass(frozen=True)
class Badge:
    text: str
    colour: str | None = None
    """None marks trouble."""


@dataclass(frozen=True)
class Heading:
    """The caption over a walker."""

    title: str
    colour: str
    note: str = ""
    """What is recorded, derived or simulated."""
    warning: str = ""
    """It follows the note, and stands out."""
    remark: str = ""
    """It takes whatever room is left."""
    detail: str = ""
    kinds: tuple[Kind, ...] = ()
    counts: tuple[int, ...] | None = None
    """How many of each kind were touched."""
    badge: Badge | None = None

    @property
    def status(self) -> str:
        return self.badge.text if self.badge else ""

    @property
    def outcome(self) -> str:
        """Its counts and its status in words, such as "targets collected 9, obstacles hit 0; arrived"."""
        counts = zip(self.kinds, self.counts or (), strict=False)
        touched = ", ".join(f"{kind.count_title.lower()} {count}" for kind, count in counts)
        return "; ".join(filter(None, [touched, self.status]))


@dataclass(frozen=True)
class Footing:
    """The caption under the whole picture."""

    title: str
    note: str
    sentences: tuple[str, ...]
    simulated: bool

    @property
    def detail(self) -> str:
        return " ".join(self.sentences)


def title(role: str, replay: Replay) -> str:
    """An agent goes by its model. Among other people, a person goes by their subject."""
    who = replay.cast[role]
    if who.model:
        return who.model.shown_title
    if any(not guest.method for guest in replay.scenario.guests):
        return f"Person {who.trial.trial}" if who.trial.in_crowd else who.trial.subject_name
    return "Simulated person" if who.trial.simulated else "Person"


def heading(role: str, replay: Replay, frame: Frame, view: View) -> Heading:
    colour = palette_for(replay, view).walker(role)
    walker = frame.walkers.get(role)
    agent = replay.model_of(role)
    if walker and not replay.cast[role].method:
        words = _person(role, replay, colour)
        counted_objects = walker.touched & _in_play(role, replay)
        badge = _noticed(role, replay, frame, view)
    elif walker and agent:
        has_ghost = role == "agent" and Layer.GHOST in view.layers and bool(replay.ghost_at(frame.t))
        words = _agent(role, replay, colour, agent.edit_at(frame.t), has_ghost=has_ghost)
        counted_objects = walker.touched
        status = "waiting" if walker.waiting else {Outcome.ARRIVED: "arrived", **ENDINGS}.get(walker.outcome)
        badge = Badge(status, None if walker.outcome in ENDINGS else colour) if status else None
    else:
        return _absent(role, replay, colour)
    counts = walker.room.count(counted_objects) if len(counted_objects) else None
    return replace(words, kinds=walker.room.kinds, counts=counts, badge=badge)


def _in_play(role: str, replay: Replay) -> Mask:
    """A person is counted from where an agent starts, as in the statistics, whether one is on show or not."""
    person = replay.walkers[role]
    return person.walk.untouched_at_start if person.walk else np.ones(len(person.trial.room.objects), bool)


@lru_cache(maxsize=MOST_PANES)
def _person(role: str, replay: Replay, colour: str) -> Heading:
    trial = replay.cast[role].trial
    earlier = int((~_in_play(role, replay)).sum())
    remarks = [] if role == "person" else [_which(trial)]
    detail = _channels(trial) if role == "person" else f"{trial.name}. {_channels(trial)}"
    if earlier:
        remarks.append(f"{earlier} early, not counted")
        detail += f" Not counted: {counted(earlier, 'object')} touched before the agent's start."
    note = f"{_origin(trial)} · {listed(_derived(trial))} derived"
    return Heading(title(role, replay), colour, note, remark=" · ".join(remarks), detail=detail)


def _absent(role: str, replay: Replay, colour: str) -> Heading:
    who = replay.cast[role]
    reason = role != "agent" and who.method and why_unusable(who.trial, who.method)
    absent = f"no agent: {reason}" if reason else replay.no_agent if role == "agent" else FITTING
    return Heading(title(role, replay), colour, remark=absent, detail=absent)


@lru_cache(maxsize=MOST_PANES)
def _agent(role: str, replay: Replay, colour: str, edit: Edit, *, has_ghost: bool) -> Heading:
    who = replay.cast[role]
    assert who.training
    fit = who.training.fit
    source = agent_source(role, replay, edit)
    warnings = [what_changed(edit, who.trial.room, fit, CAPTION_LETTERS)]
    if NOT_HELD_OUT in source:
        warnings.append(NOT_HELD_OUT)
    details = [source]
    if changes := what_changed(edit, who.trial.room, fit):
        details.append(f"Changed: {changes}.")
    if has_ghost:
        details.append("The gray ghost, with a dashed trail, is the fitted model in the recorded room.")
    elsewhere = "" if who.trial is replay.trial else who.trial.name
    return Heading(
        title(role, replay),
        colour,
        note="simulated" if replay.manner.seed is None else "simulated · softmax",
        warning=" · ".join(filter(None, warnings)),
        remark="gray: as fitted" if has_ghost else elsewhere,
        detail=" ".join([*details, elsewhere]).strip(),
    )


def agent_source(role: str, replay: Replay, edit: Edit) -> str:
    """A sentence on how a fitted agent chooses, and where its parameters came from."""
    agent = replay.model_of(role)
    training = replay.cast[role].training
    assert agent and training
    fit = training.fit
    settings = [str(replace(replay.manner, alignment=agent.pace.alignment))]
    settings += [f"{name} {value:g}" for name, value in edit.applied_to(fit).protocol.departures().items()]
    if fit.protocol.published:
        settings.append("published protocol")
    settings += [f"with {module.name}" for module in fit.modules if module.distances]
    source = f"{training.source}, then changed by hand" if edit.parameters else training.source
    return f"Simulated ({', '.join(settings)}); {source}."


def _which(trial: Trial) -> str:
    which = f"clip {trial.subject}" if trial.in_crowd else trial.trial_name
    return which if trial.task is None else f"{which}, task {trial.task}"


def _noticed(role: str, replay: Replay, frame: Frame, view: View) -> Badge | None:
    """A lost head, the model's error at this step, or the name of what is looked at if it has its own."""
    trial = replay.cast[role].trial
    track = trial.track
    palette = palette_for(replay, view)
    if frame.t <= track.duration_s and track.stretch_at(np.array([frame.t]))[0] < 0:
        return Badge("head not tracked")
    decision = replay.decision(frame, role) if Layer.DECISION in view.layers else None
    if decision and decision.angle_deg is not None:
        return Badge(f"{title('agent', replay)} {decision.angle_deg:.0f}° off", palette.walker("agent"))
    things = things_of(trial)
    if not (things.named_by_user and Layer.GAZE in view.layers):
        return None
    looks = replay.looks(frame, view.tolerance_deg, role)
    name = looks and things.named(things.looked_at(looks))[0]
    if name not in things.named_by_user:
        return None
    return Badge(str(name)[:LONGEST_NAME], palette.walker(role))


def _origin(trial: Trial) -> str:
    return "simulated" if trial.simulated else "recorded"


def _derived(trial: Trial) -> list[str]:
    track = trial.track
    if track.rotation is None:
        return ["head", "body"]
    return ["height", "body"] if track.height is None else ["body"]


def _channels(trial: Trial) -> str:
    track = trial.track
    known = {
        "route": True,
        "head": track.rotation is not None,
        "gaze": bool(track.gaze and track.gaze.valid.any()),
    }
    sentences = [
        f"{_origin(trial).capitalize()}: {listed(name for name, has in known.items() if has)}.",
        f"Derived for drawing: {listed(_derived(trial))}.",
    ]
    if not known["gaze"]:
        sentences.append("All gaze is invalid." if track.gaze else "No gaze was recorded.")
    return " ".join(sentences)


def shows_attention(replay: Replay, view: View) -> bool:
    roles = (role for pane in replay.panes(view.layout) for role in pane)
    return any(replay.attention(role) and len(replay.cast[role].trial.room.objects) for role in roles)


def dotted_hits(trial: Trial, layers: frozenset[Layer]) -> LoggedHits | None:
    """A log's own hit points, where they are drawn as dots for want of a scene."""
    gaze = trial.track.gaze
    is_wanted = Layer.GAZE in layers and Layer.HEAT_MAP not in layers and not trial.room.scene
    return gaze.hits if gaze and is_wanted else None


@lru_cache(maxsize=2)
def footing(replay: Replay, view: View) -> Footing:
    trial = replay.trial
    room = trial.room
    layers = frozenset() if view.layout is Layout.SURFACES else view.layers
    attending = Layer.ATTENTION in layers and shows_attention(replay, view)
    clouded = Layer.CLOUD in layers and replay.training
    derived = [
        name
        for name, applies in {"goal": room.goal_derived, "contacts": trial.contacts_derived}.items()
        if applies
    ]
    notes = {
        "cloud simulated": clouded,
        "dots: logged gaze hits": dotted_hits(trial, layers),
        "dashed ray: the model's attention, not gaze": attending,
        f"{' and '.join(derived)} derived": derived,
        "heights assumed": room.heights_assumed or trial.track.floor_assumed,
        "cleaned": trial.findings and trial.track.raw,
    }
    details = {
        "The dashed ray is to the object that most sways the agent, and is no prediction of gaze.": attending,
        "The cloud is of simulated softmax runs.": clouded,
        "In a rose, area is probability.": Layer.DECISION in layers and replay.training,
        _others_detail(replay, view): layers & {Layer.ROUTES, Layer.CROWD},
        "The heat map is of fixations over the whole trial.": Layer.HEAT_MAP in layers and trial.track.gaze,
        "The end of the walk (the ring) is taken as the goal.": room.goal_derived,
        "The floor is fitted to the walk.": room.fitted,
        "The floor's height is assumed.": trial.track.floor_assumed,
        "The objects' heights are assumed.": room.heights_assumed,
        "The walk ends short of the goal.": trial.short_of_goal_m,
        "Contacts are derived from the route.": trial.contacts_derived,
        "The recording is cleaned.": trial.findings and trial.track.raw,
    }
    return Footing(
        f"{trial.name} · {trial.task_name}",
        " · ".join(note for note, applies in notes.items() if applies),
        tuple(detail for detail, applies in details.items() if applies),
        trial.simulated,
    )


def _others_detail(replay: Replay, view: View) -> str:
    others = len(replay.crowd.trials)
    if not others:
        return "There is no other walk of this room."
    together = ", setting off together" if Layer.CROWD in view.layers else ""
    return f"With {counted(others, 'other walk')} of this room{together}."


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
