"""How trials are named and grouped wherever they are listed."""

from collections.abc import Iterable
from typing import NamedTuple

from modvr.core.trial import Trial, label_order, task_name
from modvr.gui.widgets import capitalised


class Headings(NamedTuple):
    """The two levels that a trial is listed under."""

    outer: str
    inner: str


def task_heading(trial: Trial) -> str:
    return task_name(trial.task, trial.instruction.brief)


def marked(text: str, trial: Trial) -> str:
    """Some words about a trial, which say so if it is simulated."""
    return f"{text} (simulated)" if trial.simulated else text


def entry(trial: Trial) -> str:
    """A trial's name under its headings."""
    return capitalised(trial.trial_name)


def headings(trial: Trial) -> Headings:
    """A subject does several tasks, whereas a crowd's task is filmed in several clips."""
    if trial.in_crowd:
        return Headings(marked(task_heading(trial), trial), trial.subject_name)
    return Headings(marked(trial.subject_name, trial), task_heading(trial))


def grouped(trials: Iterable[Trial]) -> dict[str, dict[str, list[Trial]]]:
    """The trials by their outer heading, and then by their inner one."""
    groups: dict[str, dict[str, list[Trial]]] = {}
    for trial in sorted(trials, key=lambda trial: label_order(trial.task) if trial.in_crowd else []):
        under = headings(trial)
        groups.setdefault(under.outer, {}).setdefault(under.inner, []).append(trial)
    return groups
