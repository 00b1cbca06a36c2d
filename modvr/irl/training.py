"""Which trials an agent learns from."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from modvr.core.errors import ModvrError
from modvr.core.parameters import Fit
from modvr.core.progress import Progress
from modvr.core.trial import Trial, copies, label_order
from modvr.irl.fit import fit_trials, fit_walks, why_unusable
from modvr.irl.method import PAPER, WALKER, Method
from modvr.sim.walk import Walk

ROOM_SEEN = "This trial is held out, but not its room."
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


def peers(trial: Trial, trials: Iterable[Trial]) -> list[Trial]:
    """The trials of its task, real or simulated as it is."""
    return [other for other in trials if (other.task, other.simulated) == (trial.task, trial.simulated)]


def group_for(trial: Trial, usable: Sequence[Trial], method: Method) -> list[Trial]:
    """What a fit to all of a person's trials of a task is drawn towards: nothing, but for the walker."""
    return [one for group in groups(peers(trial, usable)) for one in group] if method.model == WALKER else []


def elsewhere(trial: Trial, trials: Iterable[Trial]) -> list[Trial]:
    """Those that tell nothing of a trial or of its room."""
    return [one for one in trials if not (one.overlaps(trial) or trial.room.is_known_from(one.room))]


def theirs(trial: Trial, group: Sequence[Trial]) -> Sequence[Trial]:
    """The trials of its person in a group; or, if there are none, the whole group."""
    return [one for one in group if trial.subject is not None and one.subject == trial.subject] or group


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
    alike = [other for other in peers(trial, trials) if not other.overlaps(trial)]
    if method.model == WALKER and (group := usable(alike)):
        return _walker(trial, group, method)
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


def _walker(trial: Trial, others: Sequence[Trial], method: Method) -> Training:
    apart = elsewhere(trial, others)
    group = apart or others
    own = theirs(trial, group)
    fit = fit_trials(own, method, group=group)
    count = f"{len(group)} trial{'s' * (len(group) > 1)}"
    where = "in other rooms" if apart else "in this same room"
    verdict = "Held out." if apart else ROOM_SEEN
    if len(own) == len(group):
        return Training(
            fit,
            f"fitted to routes {where}",
            f"Fitted to {count} of this task {where}. {verdict}",
        )
    which = f"this person's trial{'s' * (len(own) > 1)} {_listed([one.trial for one in own])}"
    detail = f"Fitted to {which}, and drawn towards all {count} of this task {where}. {verdict}"
    return Training(fit, f"fitted to routes {where}", detail)


def train_on(trial: Trial, chosen: Sequence[Trial], method: Method, progress: Progress) -> Training:
    """Fit, with intervals, to the trials that the user chose."""
    usable = [one for group in groups(chosen) for one in group if not why_unusable(one, method)]
    if not usable:
        raise ModvrError("none of the chosen trials can be fitted with this model")
    walks: list[Walk] = []
    for one in usable:
        progress(len(walks), len(usable))
        walks.append(Walk.of(one, method.protocol))
        _ = walks[-1].decisions
    progress(0, 0)  # how long the climb will take is not known
    fit, seen = fit_walks(walks, method, intervals=True), any(map(trial.overlaps, usable))
    people, tasks = ({getattr(one, name) for one in usable} for name in ("subject", "task"))
    which = f"{len(usable)} chosen trial{'s' * (len(usable) > 1)}"
    whose = f"subject {people.pop()}" if len(people) == 1 else f"{len(people)} people"
    where = f"task{'s' * (len(tasks) > 1)} {_listed(sorted(tasks, key=label_order))}"
    verdict = "Not held out: this trial is among them." if seen else "Held out."
    if method.model == WALKER and not seen and len(elsewhere(trial, usable)) < len(usable):
        verdict = ROOM_SEEN
    detail = f"Fitted to {which} of {whose} in {where} ({fit.decisions} decisions). {verdict}"
    return Training(fit, f"fitted to {which}" + ", not held out" * seen, detail)


def given(trial: Trial, fit: Fit, name: str) -> Training:
    """Parameters that the user supplied."""
    seen = (fit.subject, fit.task) == (trial.subject, trial.task) and trial.trial in fit.trials
    source = f"parameters from {name}" + (", not held out" if seen else "")
    return Training(fit, source, f"The agent uses {source}.")


def _listed(labels: Sequence[object]) -> str:
    *most, last = map(str, labels)
    return f"{', '.join(most)} and {last}" if most else last
