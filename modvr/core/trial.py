"""One walk through one room, and a collection of them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from hashlib import blake2b
from pathlib import Path

import numpy as np

from modvr.core.arrays import Floats, Mask
from modvr.core.errors import InputError, ModvrError
from modvr.core.room import Room
from modvr.core.track import Track

Label = int | str | None
"""Names a subject, a trial or a task. None is unknown."""

TASKS: dict[Label, str] = {
    1: "follow the path",
    2: "follow and avoid",
    3: "follow and collect",
    4: "follow, avoid and collect",
}


def label(value: Label) -> Label:
    """One spelling for a label, so that 31, "31" and "031" name the same subject."""
    if not isinstance(value, str):
        return value
    text = " ".join(value.split())
    return int(text) if re.fullmatch(r"[0-9]{1,15}", text) else text or None


def label_order(value: Label) -> list[tuple[str, int]]:
    """A sort key that puts S2 before S10."""
    parts = re.findall(r"([^0-9]*)([0-9]{0,15})", str(value))
    return [(text.casefold(), int(digits or -1)) for text, digits in parts]


def subject_name(subject: Label) -> str:
    return "Unknown subject" if subject is None else f"Subject {subject}"


def task_name(task: Label) -> str:
    if task in TASKS:
        return f"Task {task}: {TASKS[task]}"
    return "Unknown task" if task is None else f"Task {task}"


@dataclass(frozen=True, eq=False)
class Trial:
    subject: Label
    trial: Label
    task: Label
    room: Room
    track: Track
    contact_times: Floats
    """When the walker touched each of the room's objects; inf for never."""
    contacts_derived: bool = False
    """Whether the contacts were worked out from the route, and not logged."""
    path: Path | None = None

    @property
    def simulated(self) -> bool:
        return self.track.simulated

    @property
    def name(self) -> str:
        return f"{subject_name(self.subject)}, trial {self.trial}"

    @cached_property
    def fingerprint(self) -> bytes:
        """The same for two copies of one walk, whatever they are called."""
        millimetres = np.rint(self.track.position * 1000).astype(np.int64)
        return blake2b(millimetres.tobytes(), digest_size=16).digest()

    def present_at(self, t: Floats | float) -> Mask:
        """Which objects are left at each time."""
        return self.contact_times > np.asarray(t)[..., None]


@dataclass(frozen=True)
class Study:
    """Trials in order of subject, task and trial, and the files that could not be opened with them."""

    trials: Sequence[Trial]
    problems: Sequence[InputError] = ()

    def __len__(self) -> int:
        return len(self.trials)

    def __iter__(self) -> Iterator[Trial]:
        return iter(self.trials)

    def __getitem__(self, index: int) -> Trial:
        return self.trials[index]

    def select(self, *, subject: Label = None, task: Label = None, trial: Label = None) -> "Study":
        """The trials that match every label given. It is an error if none does."""
        given = {"subject": subject, "task": task, "trial": trial}
        wanted = {key: label(value) for key, value in given.items() if value is not None}
        found = [one for one in self if all(getattr(one, key) == value for key, value in wanted.items())]
        if not found:
            raise ModvrError("no trial has " + " and ".join(f"{key} {v}" for key, v in wanted.items()))
        return Study(found, self.problems)
