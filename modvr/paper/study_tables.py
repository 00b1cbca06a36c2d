"""The paper's tables, as tidy frames. Each is empty where the data cannot support it."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import fdtrc

from modvr.analysis.measures import ANGLE, RunMeasure, summarised
from modvr.core.trial import label_order
from modvr.irl.registry import FULL_MODEL
from modvr.paper import published

STUDY_MODULES = ("target", "obstacle", "path")
"""In the order of the paper's tables."""


def in_order(labels: pd.Series[str]) -> list[str]:
    return sorted(set(labels), key=label_order)


def subject_means(fits: pd.DataFrame) -> pd.DataFrame:
    """Over the leave-one-out fits, as in the paper; or a lone trial's own fit."""
    folds = fits[fits.fitted_to == "other trials"]
    lone = fits[fits.groupby(["subject", "task"]).fitted_to.transform("nunique") == 1]
    columns = ["reward", "normalised_reward", "discount"]
    return (
        pd.concat([folds, lone])
        .sort_index()
        .groupby(["subject", "task", "module"], sort=False)[columns]
        .mean()
        .reset_index()
    )


def task_means(subjects: pd.DataFrame) -> pd.DataFrame:
    """Fig. 5, between subjects."""
    long = subjects.melt(["task", "module"], ["normalised_reward", "discount"], "parameter")
    return summarised(long, ["parameter", "task", "module"], "value")


def held_out_means(held_out: pd.DataFrame, model: str) -> pd.DataFrame:
    """A model's held-out fits, in the form of `subject_means`."""
    rows = held_out[held_out.model == model].dropna(axis=1, how="all")
    names = [column.removeprefix("discount_") for column in rows.columns if column.startswith("discount_")]
    if not names:
        return pd.DataFrame()
    total = rows[[f"reward_{name}" for name in names]].abs().sum(axis=1)
    long = pd.concat(
        rows[["subject", "task"]].assign(
            module=name,
            normalised_reward=rows[f"reward_{name}"].abs() / total,
            discount=rows[f"discount_{name}"].where(rows[f"reward_{name}"] != 0),
        )
        for name in names
    )
    return long.groupby(["subject", "task", "module"], sort=False).mean().reset_index()


def synthesis(subjects: pd.DataFrame, beside_paper: bool) -> pd.DataFrame:
    """Table 1. Eq. 11 to 13 combine the rewards as fitted, and only then are they normalised."""
    wide = subjects.pivot(index="subject", columns=["task", "module"])
    tasks = subjects[subjects.task.isin(["2", "3", "4"])].groupby("subject").task.nunique()
    wide = wide.loc[tasks.index[tasks == 3]]
    if wide.empty:
        return pd.DataFrame()

    def combined(parameter: str) -> pd.DataFrame:
        avoid, collect = (wide[parameter][task].abs() for task in "23")
        return pd.DataFrame(
            {"target": collect.target, "obstacle": avoid.obstacle, "path": (avoid.path + collect.path) / 2}
        )

    rewards = combined("reward")
    estimates = {
        ("synthesised", "reward"): rewards.div(rewards.sum(axis=1), axis=0),
        ("task 4", "reward"): wide["normalised_reward"]["4"],
        ("synthesised", "discount"): combined("discount"),
        ("task 4", "discount"): wide["discount"]["4"],
    }
    keys = ["source", "parameter", "module"]
    long = pd.concat(
        {key: pd.DataFrame(one)[list(rewards)].melt(var_name="module") for key, one in estimates.items()},
        names=keys[:2],
    )
    theirs = {
        (*key, module): pair
        for key, row in published.TABLE_1.items()
        for module, pair in zip(rewards, row, strict=True)
    }
    return _beside(summarised(long.reset_index(), keys, "value"), keys, theirs if beside_paper else {})


def angular_differences(held_out: pd.DataFrame, beside_paper: bool) -> pd.DataFrame:
    """Table 2, over trials."""
    theirs = {
        (model, str(task)): pair
        for model, row in published.TABLE_2.items()
        for task, pair in enumerate(row, start=1)
    }
    table = _beside(
        by_model(held_out, RunMeasure(ANGLE, "Angular difference")),
        ["model", "task"],
        theirs if beside_paper else {},
    )
    order = list(dict.fromkeys([*published.TABLE_2, *held_out.model]))
    return table.sort_values(
        "model", key=lambda models: models.map(order.index), kind="stable", ignore_index=True
    )


def by_model(held_out: pd.DataFrame, measure: RunMeasure) -> pd.DataFrame:
    """A measure by model and task, after its baseline if it has one."""
    table = held_out[["model", "task", measure.column]]
    if measure.baseline:
        once = held_out[held_out.model == FULL_MODEL.name]
        values: dict[str, Any] = {"model": measure.baseline, measure.column: once[measure.baseline_column]}
        table = pd.concat([once[["task"]].assign(**values), table])
    return summarised(table, ["model", "task"], measure.column)


def anova(fits: pd.DataFrame, beside_paper: bool) -> pd.DataFrame:
    """Appendix 2: do subjects' normalised rewards differ within a task?

    The paper's test takes a subject's leave-one-out fits as its replicates. They share most of their data,
    which inflates F, so the same test on fits to single trials stands beside it.
    """
    rows = []
    for (task, module), part in fits.groupby(["task", "module"], sort=False):
        folds, singles = (part[part.fitted_to == kind] for kind in ("other trials", "one trial"))
        if folds.subject.nunique() > 1 and folds.normalised_reward.nunique() > 1:
            independent = {
                f"single_trial_{name}": value for name, value in _one_way(singles).items() if name in "Fp"
            }
            theirs = (
                {"paper_F": published.ANOVA_F[str(task)][STUDY_MODULES.index(str(module))]}
                if beside_paper
                else {}
            )
            rows.append({"task": task, "module": module} | _one_way(folds) | independent | theirs)
    return pd.DataFrame(rows)


def _one_way(fits: pd.DataFrame) -> dict[str, float]:
    values = fits.normalised_reward
    subjects = fits.subject.nunique()
    means = values.groupby(fits.subject).transform("mean")
    between = subjects - 1
    within = len(fits) - subjects
    unexplained = ((values - means) ** 2).sum() / within
    f = ((means - values.mean()) ** 2).sum() / between / unexplained if unexplained > 1e-20 else np.nan
    return {"df_between": between, "df_within": within, "F": f, "p": float(fdtrc(between, within, f))}


def _beside(table: pd.DataFrame, keys: list[str], theirs: Mapping[Any, tuple[float, float]]) -> pd.DataFrame:
    if not theirs:
        return table
    paper = pd.DataFrame(
        [(*key, *pair) for key, pair in theirs.items()], columns=[*keys, "paper_mean", "paper_standard_error"]
    )
    unrun = paper[~paper[keys[0]].isin(table[keys[0]])]
    return pd.concat([table.merge(paper, how="left"), unrun], ignore_index=True)
