"""Scoring several models at once, each on its own folds."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import partial
from operator import call
from typing import Any

from modvr.analysis.evaluation import Fold, Scored, evaluate_fold, forget_walks
from modvr.background.executor import each
from modvr.core.progress import Progress
from modvr.core.trial import Trial
from modvr.irl.method import Method
from modvr.irl.splits import groups

HeldOut = dict[str, dict[Trial, Scored]]
"""By the model's name, and then by trial."""


def score_folds(folds: Mapping[Method, Sequence[Fold]], progress: Progress) -> HeldOut:
    """Each method is of a different model. Models that are held out alike share a fold's work."""
    methods_of: dict[Fold, list[Method]] = defaultdict(list)
    for method, own in folds.items():
        for fold in own:
            methods_of[fold].append(method)
    expected_s = sum(len(fold.tested) * method.fit_s for method, own in folds.items() for fold in own)
    jobs = [partial(evaluate_fold, fold, methods) for fold, methods in methods_of.items()]
    scores: HeldOut = {method.model: {} for method in folds}
    try:
        by_fold = each(call, jobs, progress, expected_s=expected_s)
    finally:
        forget_walks()
    for found in by_fold:
        for scored in found:
            scores[scored.fit.model][scored.trial] = scored
    return scores


def rows_in_order(scores: Mapping[Trial, Scored], trials: Sequence[Trial]) -> list[dict[str, Any]]:
    """Of those of the trials that were scored, by subject and task. A fold may have scored others too."""
    return [scores[trial].row for group in groups(one for one in trials if one in scores) for trial in group]
