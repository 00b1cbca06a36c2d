"""Choosing the trials that a model can take."""

from collections.abc import Iterable, Sequence, Sized

from modvr.analysis.evaluation import get_ready_to_fit
from modvr.api.notices import report_left_out
from modvr.core.errors import ModvrError
from modvr.core.trial import Trial
from modvr.irl.fit import why_unusable
from modvr.irl.method import Method
from modvr.irl.splits import groups


def usable_groups(trials: Sequence[Trial], method: Method, prefix: str = "") -> list[list[Trial]]:
    """The trials that the model can take, by subject and task. It is an error if there are none.

    The others are reported, with `prefix` before each one's reason.
    """
    get_ready_to_fit(len(trials), method)
    reasons = {trial: reason for trial in trials if (reason := why_unusable(trial, method))}
    usable = [trial for trial in trials if trial not in reasons]
    require_any(usable, reasons, "fit")
    report_left_out(reasons, prefix)
    return groups(usable)


def with_group(usable: Sequence[Trial], study: Iterable[Trial], method: Method) -> list[Trial]:
    """The usable trials, and those of the study that their fits may learn from."""
    pools = {method.split_for(trial).pool_key(trial) for trial in usable}
    chosen = set(usable)
    whole = dict.fromkeys([*(one for one in study if method.split_for(one).pool_key(one) in pools), *usable])
    return [trial for trial in whole if trial in chosen or not why_unusable(trial, method)]


def require_any(usable: Sized, reasons: dict[Trial, str], verb: str) -> None:
    if not len(usable):
        causes = (f"in {trial.name}, {reason}" for trial, reason in reasons.items())
        raise ModvrError(f"there is nothing to {verb}: {next(causes, 'no trial was given')}")
