"""Fitting any model to walks, or to a decision log."""

from collections.abc import Sequence
from dataclasses import replace

from modvr.background.threads import one_thread
from modvr.core.decisions import DecisionLog
from modvr.core.parameters import Fit
from modvr.core.trial import Label, Trial
from modvr.irl.method import PAPER, Method, model_of
from modvr.irl.registry import BUILT_IN
from modvr.sim.modules import GOAL, PATH
from modvr.sim.walk import Walk


def why_unusable(trial: Trial, method: Method = PAPER) -> str | None:
    """Why the model can learn nothing from a trial, if so."""
    protocol = method.protocol
    if reason := _why_no_agent(trial, method):
        return reason
    if not trial.memo(("decisions", protocol), None, lambda: len(Walk.of(trial, protocol).deciding)):
        return f"no step is walked {protocol.exclusion_m:g} m clear of its start and its goal"
    return None


def why_unsuited(trial: Trial, fit: Fit) -> str | None:
    """Why an agent cannot walk a trial's room by a fit that was made elsewhere, if so."""
    if reason := _why_no_agent(trial, Method(fit.model, fit.protocol, definition=model_of(fit))):
        return reason
    named = fit.parameters.values
    if PATH.name in named and GOAL.name not in named and not trial.room.has_path:
        return "the fit follows a path, and its room has none"
    return None


def _why_no_agent(trial: Trial, method: Method) -> str | None:
    room = trial.room
    if not room.has_goal:
        return "its room has no path and no goal"
    if method.protocol.published and (room.moves or not room.has_path):
        return "the published protocol is for rooms with a path and no moving objects"
    return method.definition.why_unusable(trial, method)


def fit_walks(
    walks: Sequence[Walk], method: Method = PAPER, *, intervals: bool = False, group: Sequence[Trial] = ()
) -> Fit:
    """One fit to usable walks. A model that learns from a group is drawn towards `group`."""
    trials = [walk.trial for walk in walks]
    with one_thread():
        fit = method.definition.fit(walks, method, intervals=intervals, group=group)
    subjects = tuple(dict.fromkeys(trial.subject for trial in trials))
    return replace(
        _of_method(fit, method),
        subject=_shared({*subjects}),
        subjects=subjects if len(subjects) > 1 else (),
        task=_shared({trial.task for trial in trials}),
        trials=tuple(trial.trial for trial in trials),
        decisions=sum(len(walk.deciding) for walk in walks),
        simulated=any(trial.simulated for trial in trials),
    )


def fit_trials(
    trials: Sequence[Trial], method: Method = PAPER, *, intervals: bool = False, group: Sequence[Trial] = ()
) -> Fit:
    walks = [Walk.of(trial, method.protocol) for trial in trials]
    return fit_walks(walks, method, intervals=intervals, group=group)


def fit_log(log: DecisionLog, method: Method = PAPER, *, intervals: bool = False) -> Fit:
    with one_thread():
        return _of_method(method.definition.fit_log(log, method, intervals=intervals), method)


def _of_method(fit: Fit, method: Method) -> Fit:
    model = method.definition
    plugins = {module.name: module.source for module in fit.modules if module.distances}
    if model.name not in BUILT_IN:
        plugins[model.name] = model.source
    return replace(fit, model=model.name, definition=model, protocol=method.protocol, plugins=plugins)


def _shared(labels: set[Label]) -> Label:
    return labels.pop() if len(labels) == 1 else None
