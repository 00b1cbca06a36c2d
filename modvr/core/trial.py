"""One walk through one room, and a collection of them."""

import math
import re
import secrets
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from hashlib import blake2b
from pathlib import Path

import numpy as np

from modvr.core.arrays import Floats, Mask
from modvr.core.decisions import DecisionLog
from modvr.core.digest import digest_of
from modvr.core.errors import InputError, ModvrError
from modvr.core.findings import Finding
from modvr.core.geometry import interpolate
from modvr.core.kinds import Kind
from modvr.core.memo import Caching, Memo
from modvr.core.room import Room
from modvr.core.tasks import Instruction
from modvr.core.track import Track
from modvr.core.words import one_line

Label = int | str | None
"""Names a subject, a trial or a task. None is unknown."""
Labels = Label | Iterable[Label]

FINISHED_WITHIN_M = 1.0
"""All the study's walks end within 0.71 m of their goal."""
MOST_CHOICES = 30
"""Labels that a message lists."""


def label(value: Label) -> Label:
    """One spelling for a label, so that 31 and " 31" are one subject. "031" may be another."""
    if not isinstance(value, str):
        return value
    text = one_line(value)
    return int(text) if re.fullmatch(r"0|[1-9][0-9]{0,14}", text) else text or None


def task_label(value: Label) -> Label:
    """A task's one spelling. Unlike a subject's code, "04" is task 4."""
    return label(re.sub(r"^\s*0+(?=[1-9]\s*$)", "", value) if isinstance(value, str) else value)


def label_order(value: Label) -> list[tuple[str, int]]:
    """A sort key that puts S2 before S10."""
    parts = re.findall(r"([^0-9]*)([0-9]{0,15})", str(value))
    return [(text.casefold(), int(digits or -1)) for text, digits in parts]


def subject_name(subject: Label) -> str:
    return "Unknown subject" if subject is None else f"Subject {subject}"


def task_name(task: Label, title: str = "") -> str:
    if task is None:
        return "Unknown task"
    return f"Task {task}: {title}" if title else f"Task {task}"


@dataclass(frozen=True, eq=False)
class Trial(Caching):
    """One walk through one room.

    Attributes:
        subject: Who walked. For a walk in a crowd, it is the clip.
        trial: Which of their trials this is. For a walk in a crowd, it is the person.
        task: A label. `instruction` describes it, if the data does.
        room: Where they walked.
        track: Their samples.
        contact_times: When they first touched each of the room's objects, in seconds; inf for never.
        contacts_derived: Whether the contacts were worked out from the route, and not logged.
        files: Those that it was read from.
        caution: What its source says to beware of.
        findings: What reading and cleaning found, and did.
        in_crowd: Whether the other walks of its clip were made at the same time, round this one.
        recorded_room: The objects and the goal that came with the recording, which any room file adds to.
        clock_start_s: Seconds from its file's first row to its own first sample.
    """

    subject: Label
    trial: Label
    task: Label
    room: Room
    track: Track
    contact_times: Floats
    contacts_derived: bool = False
    files: tuple[Path, ...] = ()
    caution: str | None = None
    findings: tuple[Finding, ...] = ()
    instruction: Instruction = field(default_factory=Instruction)
    in_crowd: bool = False
    recorded_room: Room | None = None
    clock_start_s: float = 0.0

    _token: int = field(default_factory=partial(secrets.randbits, 128), init=False)
    """A trial equals only itself, also after it has been sent to another process."""

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Trial) and self._token == other._token

    def __hash__(self) -> int:
        return hash(self._token)

    def __repr__(self) -> str:
        kind = "simulated" if self.simulated else "recorded"
        return f"<Trial: {self.name}, task {self.task}, {self.track.duration_s:.1f} s, {kind}>"

    @property
    def path(self) -> Path | None:
        return self.files[0] if self.files else None

    @property
    def simulated(self) -> bool:
        return self.track.simulated

    @property
    def name(self) -> str:
        return f"{self.subject_name}, {self.trial_name}"

    @property
    def subject_name(self) -> str:
        return f"Clip {self.subject}" if self.in_crowd else subject_name(self.subject)

    @property
    def trial_name(self) -> str:
        return f"{'person' if self.in_crowd else 'trial'} {self.trial}"

    @property
    def task_name(self) -> str:
        return task_name(self.task, self.instruction.title)

    @cached_property
    def memo(self) -> Memo:
        """What has been worked out from it. That goes with it to other processes."""
        return Memo()

    @cached_property
    def fingerprint(self) -> bytes:
        """The same for two copies of one walk, whatever they are called."""
        return blake2b(self._millimetres, digest_size=16).digest()

    @cached_property
    def digest(self) -> bytes:
        """The same only for trials that are alike in every label, sample and object, wherever they lie."""
        return digest_of(replace(self, files=(), caution=None, findings=()))

    @cached_property
    def _millimetres(self) -> bytes:
        """Of the samples as they were read, so that a session finds its walk however that is cleaned."""
        raw = self.track.raw or self.track
        position = raw.position
        if not (whole := raw.whole).all():
            position = interpolate(raw.t, raw.t[whole], position[whole])
        return np.rint(position.clip(-1e9, 1e9) * 1000).astype(np.int64).tobytes()

    def overlaps(self, other: Trial) -> bool:
        """Whether one of the two is a copy of the other, or of a stretch of it."""
        return self._millimetres in other._millimetres or other._millimetres in self._millimetres

    @property
    def short_of_goal_m(self) -> float:
        """How far from the goal the walk ends; 0 if as near as whole walks do."""
        away = math.dist(self.track.position[-1], self.room.goal) if self.room.has_goal else 0.0
        return away * (away > FINISHED_WITHIN_M)

    def present_at(self, t: Floats | float) -> Mask:
        """Which objects have not vanished on being touched, at each time."""
        return (self.contact_times > np.asarray(t)[..., None]) | ~self.room.vanishes


def kinds_of(trials: Iterable[Trial]) -> list[Kind]:
    """The kinds of object in the trials' rooms, each name once."""
    kinds = {kind.name: kind for trial in trials for kind in trial.room.kinds}
    return list(kinds.values())


def copies(trials: Iterable[Trial]) -> dict[Trial, Trial]:
    """Each trial that repeats a longer or earlier one of its subject and task, with that original."""
    originals: dict[object, list[Trial]] = defaultdict(list)
    found = {}
    for trial in sorted(trials, key=lambda trial: -len(trial.track)):
        alike = originals[trial.subject, trial.task]
        if original := next(filter(trial.overlaps, alike), None):
            found[trial] = original
        else:
            alike.append(trial)
    return found


@dataclass(frozen=True)
class Study:
    """Trials in order of subject, task and trial. It can be indexed and iterated over.

    Attributes:
        trials: The trials.
        problems: The files that could not be opened.
        cautions: What is doubtful about trials that did open, and what cleaning did to them.
        logs: Decision logs, which can be fitted but have no room to show.
    """

    trials: Sequence[Trial]
    problems: Sequence[InputError] = ()
    cautions: Sequence[InputError] = ()
    logs: Sequence[DecisionLog] = ()

    def __len__(self) -> int:
        return len(self.trials)

    def __iter__(self) -> Iterator[Trial]:
        return iter(self.trials)

    def __getitem__(self, index: int) -> Trial:
        return self.trials[index]

    @property
    def files(self) -> list[Path]:
        return [file for trial in self for file in trial.files]

    def __repr__(self) -> str:
        counts = {
            "trials": len(self),
            "subjects": len({trial.subject for trial in self}),
            "tasks": len({trial.task for trial in self}),
            "simulated": sum(trial.simulated for trial in self),
            **{name: len(getattr(self, name)) for name in ("logs", "problems", "cautions")},
        }
        return f"<Study: {', '.join(f'{name} {count}' for name, count in counts.items() if count)}>"

    def select(self, *, subject: Labels = None, task: Labels = None, trial: Labels = None) -> Study:
        """The trials that match every label given, or one of a list. It is an error if none does."""
        given = {"subject": subject, "task": task, "trial": trial}
        wanted = {
            key: [
                label(one)
                for one in (value if isinstance(value, Iterable) and not isinstance(value, str) else [value])
            ]
            for key, value in given.items()
            if value is not None
        }
        if not wanted:
            return self
        found = [one for one in self if all(getattr(one, key) in values for key, values in wanted.items())]
        if not found:
            asked = (f"{key} {' or '.join(map(str, values))}" for key, values in wanted.items())
            raise ModvrError(f"no trial has {' and '.join(asked)}{self._choices(wanted)}")
        return Study(found, self.problems, self.cautions)

    def _choices(self, wanted: dict[str, list[Label]]) -> str:
        """The labels that there are, in place of the first wanted ones that are not there at all."""
        for key, values in wanted.items():
            there = sorted({getattr(trial, key) for trial in self} - {None}, key=label_order)
            if there and set(there).isdisjoint(values):
                more = ", …" if len(there) > MOST_CHOICES else ""
                return f"; choose from: {', '.join(map(str, there[:MOST_CHOICES]))}{more}"
        return ""
