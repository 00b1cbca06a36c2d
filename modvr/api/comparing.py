"""Several models in one table."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple, Unpack, cast

lazy import pandas as pd

from modvr.analysis.held_out import HeldOut, rows_in_order, score_folds
from modvr.api.options import ModelChoice, Options, Trials, check_names, chosen_model, listed, method_of
from modvr.api.scoring import held_out_folds
from modvr.core.errors import ModvrError
from modvr.core.progress import Progress, silent
from modvr.core.protocol import RANGES
from modvr.core.trial import Trial
from modvr.irl.method import OWN_SETTINGS, Method

SETTINGS = frozenset({*RANGES, *OWN_SETTINGS, "modules"})
"""The options that a model may not take."""


class ModelComparison(NamedTuple):
    table: "pd.DataFrame"  # noqa: UP037 - a named tuple would otherwise import pandas at once
    """A row for each measure and model, or baseline."""
    trials: "pd.DataFrame"  # noqa: UP037
    """A row for each model and trial, as `evaluate` gives it."""


def compare_models(
    trials: Trials,
    models: Sequence[ModelChoice],
    *,
    study: Iterable[Trial] = (),
    seed: int = 0,
    progress: Progress = silent,
    **options: Unpack[Options],
) -> ModelComparison:
    """Score several models on held-out trials, and put them in one table beside the baselines.

    Args:
        trials: The trials to score. The table is over those on which every model can be held out.
        models: The models, or their names. Each is held out as `evaluate` holds it out.
        study: More trials for the fits to learn from.
        seed: The seed of whatever is random in a fit, and of the bootstrap.
        progress: Called with the work done, and its total.
        **options: The settings; see `help(modvr)`. Each goes to the models that take it.

    Returns:
        `table` has a row for each `measure` and `model`, with its `mean` and a 95% interval from `low` to
        `high`, bootstrapped over whole rooms or clips. `difference` is from the first model, on the same
        trials, and has an interval too. `trials` has every model's rows of `evaluate`.

    Example:
        >>> table, rows = modvr.compare_models(modvr.load().select(task=4), ["paper", "fixed-0.5"])
        >>> gaps = table[table.measure == "route_gap_m"].set_index("model")[["mean", "low", "high"]]
    """

    from modvr.analysis.comparison import held_out_table

    trials = listed(trials)
    methods = [method_of(own, seed) for own in options_of_each(models, options)]
    scores = held_out_scores(trials, list(study), methods, progress)
    rows = [row for found in scores.values() for row in rows_in_order(found, trials)]
    if (table := held_out_table(scores, trials, seed)).empty:
        raise ModvrError("there is no trial on which all of these models can be held out")
    return ModelComparison(table, pd.DataFrame(rows))


def held_out_scores(
    trials: Sequence[Trial], study: Sequence[Trial], methods: Sequence[Method], progress: Progress
) -> HeldOut:
    """It is an error if one of the models can be held out on no trial."""
    folds = {}
    for method in methods:
        try:
            folds[method] = held_out_folds(trials, study, method, f"for {method.model}, ")
        except ModvrError as error:
            raise ModvrError(f"for the model {method.model}, {error}") from None
    return score_folds(folds, progress)


def options_of_each(models: Sequence[ModelChoice], options: Options) -> list[Options]:
    """For each model but the baseline, which is always shown: itself, and the settings that it takes."""
    check_names(options, Options.__optional_keys__ - {"model"})
    chosen = map(chosen_model, [models] if isinstance(models, str) else models)
    distinct = [model for model in dict.fromkeys(chosen) if not model.is_baseline]
    if not distinct:
        raise ModvrError("name at least one model to compare with the baselines")
    given: dict[str, Any] = dict(options)
    # A setting that no model takes is left in, to be refused as it is for one model.
    of_some = SETTINGS & frozenset().union(*(model.settings for model in distinct))
    each = [
        {name: value for name, value in given.items() if name not in of_some or name in model.settings}
        | {"model": model}
        for model in distinct
    ]
    return cast(list[Options], each)
