"""Models beside their baselines over some trials, as tidy tables."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from modvr.analysis.held_out import HeldOut
from modvr.analysis.measures import (
    ANGLE,
    ARRIVAL_MEASURE,
    STEP_MEASURE,
    RunMeasure,
    column_title,
    summarised,
    whole_run_measures,
)
from modvr.analysis.resampling import LEAST_UNITS, bootstrapped, units_of
from modvr.analysis.scores import Score
from modvr.core.parameters import Fit
from modvr.core.trial import Trial
from modvr.core.words import counted
from modvr.irl.registry import BASELINE

Scores = Mapping[str, Mapping[Trial, Score]]
"""By model, with the keep-heading baseline among them."""
Rows = Mapping[str, Sequence[Mapping[str, Any]]]
"""By model: a row of `evaluate` for each of some trials."""
BIN_DEG = 10


def model_table(
    rows: Rows, trials: Sequence[Trial], measures: Sequence[RunMeasure], seed: int = 0
) -> pd.DataFrame:
    """A row for each measure and model, and then its baseline: the mean over trials, with a 95% interval.

    `difference` is from the measure's first row. It pairs the trials, so its interval says whether two models
    differ, which their own intervals cannot.
    """
    units = units_of(trials)
    table = []
    for measure in measures:
        series = {name: values for name, values in _series(rows, measure).items() if values.notna().any()}
        for name, values in series.items():
            differences = values - next(iter(series.values()))
            interval = bootstrapped(values.to_numpy(), units, seed)
            paired = bootstrapped(differences.to_numpy(), units, seed)
            table.append(
                {
                    "measure": measure.column,
                    "model": name,
                    "mean": values.mean(),
                    "standard_error": values.sem(),
                    "n": values.count(),
                    "low": interval.low,
                    "high": interval.high,
                    "difference": differences.mean(),
                    "difference_low": paired.low,
                    "difference_high": paired.high,
                }
            )
    return pd.DataFrame(table).assign(unit=units.noun, units=units.total, simulated=trials[0].simulated)


def _series(rows: Rows, measure: RunMeasure) -> dict[str, pd.Series[float]]:
    """Keep-heading walks into the wall, so it appears only where it is the measure's own baseline."""

    def column(model: str, name: str) -> pd.Series[float]:
        return pd.Series([row.get(name) for row in rows[model]], dtype=float)

    series = {model: column(model, measure.column) for model in rows if model != BASELINE.name}
    if measure.baseline:
        series[measure.baseline] = column(next(iter(rows)), measure.baseline_column)
    return series


def held_out_table(scores: HeldOut, trials: Sequence[Trial], seed: int = 0) -> pd.DataFrame:
    """Every measure, over the trials that all the models scored. Simulated ones have rows of their own."""
    shared = [
        trial
        for trial in dict.fromkeys(trials)
        if scores and all(trial in found for found in scores.values())
    ]
    parts = []
    for simulated in sorted({trial.simulated for trial in shared}):
        own = [trial for trial in shared if trial.simulated == simulated]
        gap, *objects = whole_run_measures(own)
        rows = {model: [found[trial].row for trial in own] for model, found in scores.items()}
        parts.append(model_table(rows, own, [STEP_MEASURE, gap, ARRIVAL_MEASURE, *objects], seed))
    return pd.concat(parts, ignore_index=True) if parts else pd.DataFrame()


def as_text(table: pd.DataFrame, between: str = " ") -> pd.DataFrame:
    """A `model_table` by model and measure, with `between` after each mean and before its interval."""

    def cell(row: pd.Series[Any]) -> str:
        form = _shown_as(row.measure)[1]
        interval = "" if np.isnan(row.low) else f"{between}({row.low:{form}} to {row.high:{form}})"
        return f"{row['mean']:{form}}{interval}"

    cells = table.assign(cell=table.apply(cell, axis=1)).pivot(
        index="model", columns="measure", values="cell"
    )
    cells = cells.reindex(index=table.model.unique(), columns=table.measure.unique())
    return cells.rename(columns=lambda column: _shown_as(column)[0]).rename_axis(columns=None).fillna("-")


def _shown_as(column: str) -> tuple[str, str]:
    """A measure's heading, and the format of its figures."""
    fixed = {
        ANGLE: ("Angular difference, °", ".2f"),
        "route_gap_m": ("Route gap, m", ".3f"),
        ARRIVAL_MEASURE.column: ("Arrived", ".0%"),
    }
    title = column_title(column)
    return fixed.get(column, (f"{title}, m" if column.endswith("_m") else title, ".2f"))


def how_resampled(table: pd.DataFrame) -> str:
    """A sentence on the intervals of a `model_table`."""
    first = table.iloc[0]
    units = counted(int(first.units), first.unit)
    if first.units < LEAST_UNITS:
        return (
            f"There are no intervals: a bootstrap needs {LEAST_UNITS} {first.unit}s, and these are {units}."
        )
    return f"In brackets are 95% intervals, from a bootstrap over the {units}."


def by_model(scores: Scores, trials: Sequence[Trial]) -> pd.DataFrame:
    """The `model_table` of the Statistics panel. For one trial, the angle's rows are over its decisions."""
    rows = {model: [found[trial].row for trial in trials] for model, found in scores.items()}
    if len(trials) > 1:
        return model_table(rows, trials, [STEP_MEASURE, *whole_run_measures(trials)])
    turns = [(ANGLE, model, abs(turn)) for model, found in scores.items() for turn in found[trials[0]].turns]
    angles = summarised(
        pd.DataFrame(turns, columns=["measure", "model", "value"]), ["measure", "model"], "value"
    )
    runs = model_table(rows, trials, whole_run_measures(trials))
    return pd.concat([angles, runs[angles.columns]], ignore_index=True).assign(simulated=trials[0].simulated)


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
