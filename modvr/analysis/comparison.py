"""Models beside their baselines over some trials, as tidy tables."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from modvr.analysis.scores import Score
from modvr.core.parameters import Fit
from modvr.core.trial import Trial
from modvr.paper.study_tables import summarised

Scores = Mapping[str, Mapping[Trial, Score]]
"""By model, with `keep-heading` among them."""
ANGLE = "angular_difference_deg"
WHOLE_RUN = {
    "route_gap_m": ("gray-path", "path_gap_m"),
    "targets_collected": ("person", "person_targets_collected"),
    "obstacles_hit": ("person", "person_obstacles_hit"),
}
"""Each measure's baseline, and its column.

Keep-heading walks into the wall, so it is no baseline for these.
"""
BIN_DEG = 10


def by_model(scores: Scores, trials: Sequence[Trial]) -> pd.DataFrame:
    """Mean and standard error over trials. For one trial, the angle's are over its decisions."""
    values: list[tuple[str, str, float]] = []
    for model, found in scores.items():
        angles = (
            np.abs(found[trials[0]].turns) if len(trials) == 1 else [found[one].row[ANGLE] for one in trials]
        )
        values += [(ANGLE, model, angle) for angle in angles]
    for measure, (baseline, column) in WHOLE_RUN.items():
        walking = [model for model in scores if model != "keep-heading"]
        values += [(measure, model, scores[model][one].row[measure]) for model in walking for one in trials]
        values += [(measure, baseline, scores["keep-heading"][one].row[column]) for one in trials]
    table = summarised(
        pd.DataFrame(values, columns=["measure", "model", "value"]), ["measure", "model"], "value"
    )
    return table.assign(simulated=trials[0].simulated)


def histogram(scores: Scores, trials: Sequence[Trial]) -> pd.DataFrame:
    """The share of decisions by how far the model's step lies to the left of the person's."""
    middles, parts = np.arange(-180, 180, BIN_DEG), []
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
