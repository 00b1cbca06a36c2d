"""Models beside their baselines over some trials, as tidy tables."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from modvr.analysis.measures import ANGLE, summarised, whole_run_measures
from modvr.analysis.scores import Score
from modvr.core.parameters import Fit
from modvr.core.trial import Trial
from modvr.irl.registry import BASELINE

Scores = Mapping[str, Mapping[Trial, Score]]
"""By model, with the keep-heading baseline among them."""
BIN_DEG = 10


def by_model(scores: Scores, trials: Sequence[Trial]) -> pd.DataFrame:
    """Mean and standard error over trials. For one trial, the angle's are over its decisions."""
    values: list[tuple[str, str, float]] = []
    for model, found in scores.items():
        angles = (
            np.abs(found[trials[0]].turns) if len(trials) == 1 else [found[one].row[ANGLE] for one in trials]
        )
        values += [(ANGLE, model, angle) for angle in angles]
    # Keep-heading walks into the wall, so it is no baseline for a whole run.
    walking = [model for model in scores if model != BASELINE.name]
    for measure in whole_run_measures(trials):
        columns = [(model, scores[model], measure.column) for model in walking]
        columns.append((measure.baseline, scores[BASELINE.name], measure.baseline_column))
        for name, found, column in columns:
            values += [(measure.column, name, found[one].row.get(column, np.nan)) for one in trials]
    table = pd.DataFrame(values, columns=["measure", "model", "value"]).dropna()
    return summarised(table, ["measure", "model"], "value").assign(simulated=trials[0].simulated)


def histogram(scores: Scores, trials: Sequence[Trial]) -> pd.DataFrame:
    """The share of decisions by how far the model's step lies to the left of the person's."""
    middles = np.arange(-180, 180, BIN_DEG)
    parts = []
    for model, found in scores.items():
        turns = np.concatenate([found[trial].turns for trial in trials])
        counts = np.bincount(
            np.rint((turns + 180) / BIN_DEG).astype(int) % len(middles), minlength=len(middles)
        )
        parts.append(
            pd.DataFrame(
                {"model": model, "left_deg": middles, "decisions": counts, "share": counts / len(turns)}
            )
        )
    return pd.concat(parts, ignore_index=True).assign(simulated=trials[0].simulated)


def parameters(fits: Sequence[Fit]) -> pd.DataFrame:
    """A row a module of each fit, with its 95% intervals."""
    unknown = (np.nan, np.nan)
    return pd.DataFrame(
        {
            "subject": fit.subject,
            "task": fit.task,
            "model": fit.model,
            "module": module.name,
            "reward": module.reward,
            **dict(zip(("reward_low", "reward_high"), module.reward_interval or unknown, strict=True)),
            "discount": module.discount if module.reward else np.nan,
            **dict(zip(("discount_low", "discount_high"), module.discount_interval or unknown, strict=True)),
            "discount_unit_m": fit.discount_unit_m,
            "halves_in_m": fit.halves_in(module) if module.reward else np.nan,
            "not_identified": module.not_identified,
            "simulated": fit.simulated,
        }
        for fit in fits
        for module in fit.parameters
    )
