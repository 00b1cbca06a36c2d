"""Which trials an agent learns from."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from modvr.core.parameters import Fit
from modvr.core.trial import Trial, copies
from modvr.irl.fit import fit_trials, why_unusable
from modvr.irl.method import PAPER, Method

MOST_BORROWED = 24
"""Other people's trials to learn from when a person has none to spare: ample for six parameters."""


@dataclass(frozen=True)
class Training:
    """The fit for one trial's agent, and where it came from in words."""

    fit: Fit
    source: str
    """Short enough for a caption."""
    detail: str


def groups(trials: Iterable[Trial]) -> list[list[Trial]]:
    """The trials of each subject and task, with each walk once. Unknown subjects are not one person."""
    trials, found = list(trials), defaultdict(list)
    repeats = copies(trials)
    for trial in trials:
        if trial not in repeats:
            found[trial if trial.subject is None else trial.subject, trial.task, trial.simulated].append(
                trial
            )
    return list(found.values())


def train_for(
    trial: Trial, trials: Sequence[Trial], method: Method = PAPER, *, intervals: bool = False
) -> Training:
    """Fit to the person's other trials of the task; else to other people's; else to this one."""

    def usable(some: Sequence[Trial]) -> list[Trial]:
        return [one for group in groups(some) for one in group if not why_unusable(one, method)]

    def trained(on: Sequence[Trial], source: str, detail: str, verdict: str = "Held out.") -> Training:
        fit = fit_trials(on, method, intervals=intervals)
        return Training(fit, source, f"{detail} ({fit.decisions} decisions). {verdict}")

    if method.model == "keep-heading":
        fit = Fit(model=method.model, protocol=method.protocol)
        return Training(fit, "nothing fitted", "This baseline repeats its last step, and has nothing to fit.")
    kind = (trial.task, trial.simulated)
    alike = [other for other in trials if (other.task, other.simulated) == kind and not other.overlaps(trial)]
    if own := usable(
        [other for other in alike if trial.subject is not None and other.subject == trial.subject]
    ):
        which = f"trial{'s' * (len(own) > 1)} {_listed([one.trial for one in own])}"
        return trained(
            own, f"fitted to this person's {which}", f"Fitted to this person's other {which} of this task"
        )

    none_left = "No other trial of this person and task is open, so the agent is fitted to"
    if borrowed := usable([] if trial.task is None else alike[:: len(alike) // MOST_BORROWED + 1]):
        which = f"{len(borrowed)} trial{'s' * (len(borrowed) > 1)} by other people"
        return trained(borrowed, f"fitted to {which}", f"{none_left} {which} in this task")
    verdict = "Not held out: its match is flattered."
    return trained(
        [trial], "fitted to this very trial, not held out", f"{none_left} this trial itself", verdict
    )


def given(trial: Trial, fit: Fit, name: str) -> Training:
    """Parameters that the user supplied."""
    seen = (fit.subject, fit.task) == (trial.subject, trial.task) and trial.trial in fit.trials
    source = f"parameters from {name}" + (", not held out" if seen else "")
    return Training(fit, source, f"The agent uses {source}.")


def _listed(labels: Sequence[object]) -> str:
    *most, last = map(str, labels)
    return f"{', '.join(most)} and {last}" if most else last
