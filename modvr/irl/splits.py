"""Holding a trial out: which other trials its fit may learn from."""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence, Set
from dataclasses import dataclass

from modvr.core.room import rooms_alike
from modvr.core.trial import Trial, copies


@dataclass(frozen=True)
class Sources:
    """What one fit learns from."""

    own: tuple[Trial, ...]
    group: tuple[Trial, ...] = ()
    """Everyone that the fit is drawn towards, with `own` among them."""


class Split(ABC):
    learns_from_group = False
    why_none: str
    """Why a trial cannot be held out."""
    words: str
    """What is held out, for a table's note."""

    def pool_key(self, trial: Trial) -> Hashable:
        """The same for trials that may learn from each other."""
        return setting(trial)

    @abstractmethod
    def tested_together(self, pool: Sequence[Trial], wanted: Set[Trial]) -> list[list[Trial]]:
        """The wanted trials of one pool, in the sets that share the work of their fits."""

    @abstractmethod
    def sources(self, trial: Trial, pool: Sequence[Trial]) -> Sources:
        """Those of the pool that tell nothing of the trial."""


class ByPerson(Split):
    """The paper's: a trial is fitted to that person's other trials of the task."""

    why_none = "there is no other trial of its subject and task to fit to, with or without a path as it is"
    words = "Each trial is held out from a fit to that person's other trials of the task."

    def pool_key(self, trial: Trial) -> Hashable:
        return person_and_task(trial), setting(trial)

    def tested_together(self, pool: Sequence[Trial], wanted: Set[Trial]) -> list[list[Trial]]:
        return [] if wanted.isdisjoint(pool) else [list(pool)]

    def sources(self, trial: Trial, pool: Sequence[Trial]) -> Sources:
        return Sources(tuple(other for other in pool if other != trial))


class ByRoom(Split):
    """A trial is fitted to the person's trials in other rooms, drawn towards everyone's there."""

    learns_from_group = True
    why_none = (
        "there is no trial of its task in another room to fit to (a pooled fit holds out people instead)"
    )
    words = "Each trial is held out with its room, from a fit that also learns from other people."

    def tested_together(self, pool: Sequence[Trial], wanted: Set[Trial]) -> list[list[Trial]]:
        trials = [trial for trial in pool if trial in wanted]
        return [[trials[row] for row in sorted(rows)] for rows in rooms_alike([one.room for one in trials])]

    def sources(self, trial: Trial, pool: Sequence[Trial]) -> Sources:
        group = elsewhere(trial, pool)
        return Sources(tuple(theirs(trial, group)), tuple(group))


class BySubject(Split):
    """A fit that is pooled over people learns from everyone else who did the task."""

    why_none = "nobody else did its task"
    words = "Whole people are held out, each from a fit to everyone else who did the task."

    def tested_together(self, pool: Sequence[Trial], wanted: Set[Trial]) -> list[list[Trial]]:
        return [group for group in groups(pool) if not wanted.isdisjoint(group)]

    def sources(self, trial: Trial, pool: Sequence[Trial]) -> Sources:
        own = person_and_task(trial)
        return Sources(tuple(other for other in pool if person_and_task(other) != own))


class ByClip(BySubject):
    """People in a crowd steer round each other, so all of a clip, which is their subject, is held out."""

    why_none = "there is no other clip of its task to fit to"
    words = "Whole clips are held out, each from a fit to the task's other clips."

    def pool_key(self, trial: Trial) -> Hashable:
        return setting(trial), "crowd"


BY_PERSON = ByPerson()
BY_ROOM = ByRoom()
BY_SUBJECT = BySubject()
BY_CLIP = ByClip()


def setting(trial: Trial) -> Hashable:
    """Walks along a path say nothing of a goal's reward, nor simulated walks of real ones."""
    return trial.task, trial.simulated, trial.room.has_path


def person_and_task(trial: Trial) -> Hashable:
    """Unknown subjects are not one person."""
    return trial if trial.subject is None else trial.subject, trial.task, trial.simulated


def groups(trials: Iterable[Trial]) -> list[list[Trial]]:
    """The trials of each subject and task, with each walk once."""
    trials = list(trials)
    repeats = copies(trials)
    found = defaultdict(list)
    for trial in trials:
        if trial not in repeats:
            found[person_and_task(trial)].append(trial)
    return list(found.values())


def by_task(trials: Iterable[Trial]) -> list[list[Trial]]:
    """The trials that each pooled fit is made to, with each walk once."""
    found: dict[Hashable, list[Trial]] = defaultdict(list)
    for group in groups(trials):
        found[group[0].task, group[0].simulated] += group
    return list(found.values())


def peers(trial: Trial, trials: Iterable[Trial]) -> list[Trial]:
    """The trials of its task that are, like it, real or simulated, and with a path or without."""
    return [other for other in trials if setting(other) == setting(trial)]


def elsewhere(trial: Trial, trials: Iterable[Trial]) -> list[Trial]:
    """Those that tell nothing of a trial or of its room."""
    return [one for one in trials if not (one.overlaps(trial) or trial.room.is_known_from(one.room))]


def theirs(trial: Trial, group: Sequence[Trial]) -> Sequence[Trial]:
    """The trials of its person in a group; or, if there are none, the whole group."""
    return [one for one in group if trial.subject is not None and one.subject == trial.subject] or group
