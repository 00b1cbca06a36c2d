"""All that a session file holds."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from modvr.core.errors import InputError, ModvrError
from modvr.core.trial import Study, Trial
from modvr.io.load import sample_folder
from modvr.io.origin import Origin
from modvr.irl.fit import why_unusable
from modvr.irl.method import Method
from modvr.replay.scenario import Bookmark, Scenario, others_in_room
from modvr.replay.view import View

TALK_ENDING = ".modvr"
TRIALS_TRIED = 20


class MissingPluginError(InputError):
    """A session that names a model or a module whose code is not loaded. The window asks for its file."""


@dataclass(frozen=True)
class Talk:
    origin: Origin
    study: Study
    shown: Bookmark
    bookmarks: tuple[Bookmark, ...] = ()
    set_aside: tuple[Scenario, ...] = ()
    """Edits and chosen fits of trials that are not on show."""
    speed: float = 1.0
    loop: bool = True
    sounds: bool = False
    is_whole: bool = True
    """False while the study has only the first of its origin's trials."""

    @classmethod
    def of(cls, origin: Origin, method: Method, first_trials: Study | None = None) -> Self:
        """A new one, playing its first trial. The samples open on the task that has every module at work."""
        study = first_trials or origin.load()
        first = study.select(task=4)[0] if origin.paths == (sample_folder(),) else first_walk(study, method)
        scenario = Scenario(first, method=method, others=others_in_room(first, study.trials))
        return cls(origin, study, Bookmark(scenario, View(), playing=True), is_whole=not first_trials)


def first_walk(study: Study, method: Method) -> Trial:
    """The first that an agent can walk beside, since a crowd may begin with someone who is just leaving."""
    return next((trial for trial in study.trials[:TRIALS_TRIED] if not why_unusable(trial, method)), study[0])


def split_talk(paths: Sequence[Path]) -> tuple[Path | None, list[Path]]:
    """The session file among some paths, and the rest, which are data."""
    talks = [path for path in paths if path.suffix.casefold() == TALK_ENDING and not path.is_dir()]
    if len(talks) > 1:
        raise ModvrError(f"one session can be opened at a time, and {len(talks)} were given")
    return (talks[0] if talks else None), [path for path in paths if path not in talks]


def sample_talk() -> Path:
    return sample_folder().with_name(f"talk{TALK_ENDING}")
