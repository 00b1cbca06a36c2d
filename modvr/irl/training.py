"""Which trials an agent learns from."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from modvr.core.errors import ModvrError
from modvr.core.parameters import Fit
from modvr.core.progress import Progress
from modvr.core.trial import Trial, label_order
from modvr.core.words import counted, named
from modvr.irl.fit import fit_trials, fit_walks, why_unusable
from modvr.irl.method import PAPER, Method
from modvr.irl.splits import BY_CLIP, BY_SUBJECT, elsewhere, groups, peers, theirs
from modvr.sim.modules import modules_of
from modvr.sim.walk import Walk

ROOM_SEEN = "This trial is held out, but not its room."
NOT_HELD_OUT = "not held out"
"""A source ends with this if the trial on show was among those fitted."""
MOST_BORROWED = 24
"""Other people's trials to learn from when a person has none to spare: ample for six parameters."""
MOST_NAMED = 6
"""More trials than this would not fit in a caption."""


@dataclass(frozen=True)
class Training:
    """The fit for one trial's agent, and where it came from in words."""

    fit: Fit
    source: str
    """Short enough for a caption."""
    detail: str

    def lacks_intervals(self, method: Method) -> bool:
        """Whether a slower fit would add them, and with them what is not identified."""
        found = any(module.reward_interval or module.discount_interval for module in self.fit.parameters)
        return method.definition.intervals_cost_extra and not (found or method.grid)

    def refined_by(self, slower: Training) -> Training:
        """A saved fit that today's data would not give keeps its values, and gets no intervals."""
        same = slower.fit.parameters.is_close_to(self.fit.parameters)
        return slower if same else self


def group_for(trial: Trial, usable: Sequence[Trial], method: Method) -> list[Trial]:
    """What a fit to all of a person's trials of a task is drawn towards. For most models it is nothing."""
    if not method.split_for(trial).learns_from_group:
        return []
    return [one for group in groups(peers(trial, usable)) for one in group]


def train_for(
    trial: Trial, trials: Sequence[Trial], method: Method = PAPER, *, intervals: bool = False
) -> Training:
    """Fit to the person's other trials of the task; else to other people's; else to this one."""

    def usable(some: Sequence[Trial]) -> list[Trial]:
        return [one for group in groups(some) for one in group if not why_unusable(one, method)]

    def trained(on: Sequence[Trial], source: str, detail: str, verdict: str = "Held out.") -> Training:
        fit = fit_trials(on, method, intervals=intervals)
        return Training(fit, source, f"{detail} ({fit.decisions} decisions). {verdict}")

    if method.definition.is_baseline:
        fit = replace(fit_walks([], method), decisions=None)
        return Training(fit, "nothing fitted", "This baseline has nothing to fit.")
    alike = [other for other in peers(trial, trials) if not other.overlaps(trial)]
    if trial.in_crowd and (elsewhen := usable(BY_CLIP.sources(trial, alike).own)):
        which = counted(len({one.subject for one in elsewhen}), "other clip")
        return trained(
            elsewhen, f"fitted to {which}", f"Fitted to {len(elsewhen)} people in {which} of this task"
        )
    if trial.in_crowd and (around := usable(alike)):
        which = "the other people in this clip"
        return trained(
            around, f"fitted to {which}", f"Fitted to {which}", "This walk is held out, but not its clip."
        )
    if method.pooled and (everyone := usable(BY_SUBJECT.sources(trial, alike).own)):
        people = len(groups(everyone))
        which = "1 other person" if people == 1 else f"{people} other people"
        detail = f"Fitted to {counted(len(everyone), 'trial')} of this task by {which}, pooled"
        return trained(everyone, f"fitted to {which}", detail)
    if method.split_for(trial).learns_from_group and (group := usable(alike)):
        return _drawn_to_group(trial, group, method, intervals)
    if own := usable(
        [other for other in alike if trial.subject is not None and other.subject == trial.subject]
    ):
        which = _trials_named(own)
        return trained(
            own, f"fitted to this person's {which}", f"Fitted to this person's {which} of this task"
        )

    none_left = "No other trial of this person and task is open, so the agent is fitted to"
    if borrowed := usable([] if trial.task is None else alike[:: len(alike) // MOST_BORROWED + 1]):
        which = f"{counted(len(borrowed), 'trial')} by other people"
        return trained(borrowed, f"fitted to {which}", f"{none_left} {which} in this task")
    verdict = "Not held out: its match is flattered."
    return trained(
        [trial], f"fitted to this very trial, {NOT_HELD_OUT}", f"{none_left} this trial itself", verdict
    )


def _drawn_to_group(trial: Trial, others: Sequence[Trial], method: Method, intervals: bool) -> Training:
    apart = elsewhere(trial, others)
    group = apart or others
    own = theirs(trial, group)
    fit = fit_trials(own, method, intervals=intervals, group=group)
    count = counted(len(group), "trial")
    where = "in other rooms" if apart else "in this same room"
    verdict = "Held out." if apart else ROOM_SEEN
    if len(own) == len(group):
        return Training(
            fit,
            f"fitted to routes {where}",
            f"Fitted to {count} of this task {where}. {verdict}",
        )
    which = f"this person's {_trials_named(own)}"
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
        walks[-1].decisions_under(modules_of([one.room], method.modules))  # now, while it can be cancelled
    progress(0, 0)  # how long the fit will take is not known
    fit = fit_walks(walks, method, intervals=True)
    seen = any(map(trial.overlaps, usable))
    if trial.in_crowd and any((one.subject, one.task) == (trial.subject, trial.task) for one in usable):
        seen = True
    people, tasks = ({getattr(one, name) for one in usable} for name in ("subject", "task"))
    which = counted(len(usable), "chosen trial")
    whose = f"subject {people.pop()}" if len(people) == 1 else f"{len(people)} people"
    where = named("task", sorted(tasks, key=label_order))
    verdict = "Not held out: this trial, or its clip, is among them." if seen else "Held out."
    if method.split_for(trial).learns_from_group and not seen and len(elsewhere(trial, usable)) < len(usable):
        verdict = ROOM_SEEN
    detail = f"Fitted to {which} of {whose} in {where} ({fit.decisions} decisions). {verdict}"
    return Training(fit, f"fitted to {which}" + (f", {NOT_HELD_OUT}" if seen else ""), detail)


def given(trial: Trial, fit: Fit, name: str) -> Training:
    """Parameters that the user supplied."""
    seen = fit.has_seen(trial)
    source = f"parameters from {name}" + (f", {NOT_HELD_OUT}" if seen else "")
    return Training(fit, source, f"The agent uses {source}.")


def _trials_named(trials: Sequence[Trial]) -> str:
    """Such as "trials 4 and 9" and "15 other trials"."""
    if len(trials) > MOST_NAMED:
        return counted(len(trials), "other trial")
    return named("trial", [trial.trial for trial in trials])
