"""Which trials an agent learns from."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from modvr.core.parameters import Fit, Parameters
from modvr.core.trial import Trial
from modvr.irl.fit import fit_walks
from modvr.sim.walk import NO_DECISIONS, Walk

MOST_BORROWED = 24
"""Other people's trials to learn from when a person has none to spare: ample for six parameters."""


@dataclass(frozen=True)
class Training:
    """Parameters for one trial's agent, and where they came from in words."""

    parameters: Parameters
    source: str
    """Short enough for a caption."""
    detail: str


def why_unusable(trial: Trial) -> str | None:
    """Why the model can learn nothing from a trial, if so."""
    if not trial.room.has_path:
        return "its room has no path"
    return None if len(Walk.of(trial).deciding) else NO_DECISIONS


def groups(trials: Iterable[Trial]) -> list[list[Trial]]:
    """The trials of each subject and task, with each walk once. Unknown subjects are not one person."""
    found: dict[object, dict[bytes, Trial]] = defaultdict(dict)
    for trial in trials:
        subject = trial.fingerprint if trial.subject is None else trial.subject
        found[subject, trial.task, trial.simulated].setdefault(trial.fingerprint, trial)
    return [list(group.values()) for group in found.values()]


def train_for(trial: Trial, trials: Sequence[Trial]) -> Training:
    """Fit to the person's other trials of the task; else to other people's; else to this one."""
    alike = [
        other
        for other in trials
        if (other.task, other.simulated) == (trial.task, trial.simulated)
        and other.fingerprint != trial.fingerprint
    ]
    own = [other for other in alike if trial.subject is not None and other.subject == trial.subject]
    if walks := _usable(own):
        fit = fit_walks(walks)
        which = f"trial{'s' * (len(walks) > 1)} {_listed(fit.trials)}"
        detail = f"Fitted to this person's other {which} of this task"
        return Training(
            fit.parameters, f"fitted to this person's {which}", _with_size(detail, fit, "Held out.")
        )

    none_left = "No other trial of this person and task is open, so the agent is fitted to"
    borrowed = [] if trial.task is None else alike[:: len(alike) // MOST_BORROWED + 1]
    if walks := _usable(borrowed):
        fit = fit_walks(walks)
        which = f"{len(walks)} trial{'s' * (len(walks) > 1)} by other people"
        detail = f"{none_left} {which} in this task"
        return Training(fit.parameters, f"fitted to {which}", _with_size(detail, fit, "Held out."))

    fit = fit_walks([Walk.of(trial)])
    detail = _with_size(f"{none_left} this trial itself", fit, "Not held out: its match is flattered.")
    return Training(fit.parameters, "fitted to this very trial, not held out", detail)


def given(trial: Trial, fit: Fit, name: str) -> Training:
    """Parameters that the user supplied."""
    seen = (fit.subject, fit.task) == (trial.subject, trial.task) and trial.trial in fit.trials
    source = f"parameters from {name}" + (", not held out" if seen else "")
    return Training(fit.parameters, source, f"The agent uses {source}.")


def _usable(trials: Sequence[Trial]) -> list[Walk]:
    return [Walk.of(trial) for group in groups(trials) for trial in group if not why_unusable(trial)]


def _with_size(detail: str, fit: Fit, verdict: str) -> str:
    return f"{detail} ({fit.decisions} decisions). {verdict}"


def _listed(labels: Sequence[object]) -> str:
    *most, last = map(str, labels)
    return f"{', '.join(most)} and {last}" if most else last
