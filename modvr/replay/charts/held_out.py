"""Charts of held-out scores: the models beside their baselines, and the angles of their steps."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import pandas as pd

from modvr.analysis import comparison
from modvr.analysis.measures import ANGLE, STEP_MEASURE, RunMeasure, whole_run_measures
from modvr.core.errors import ModvrError
from modvr.core.progress import Progress
from modvr.core.words import counted
from modvr.irl.fit import why_unusable
from modvr.irl.registry import BASELINE
from modvr.replay.charts.description import Chart, Form, Mark, Plot, Series, in_rows
from modvr.replay.charts.question import Question
from modvr.replay.charts.series import model_series

ROUTE_GAP = "The route gap is the mean distance between two routes."
KEEP_HEADING = "Keep heading repeats the person's last step."
MOST_ROSES_A_ROW = 6
MOST_ROSES = 12


class _HeldOut:
    """The scores of a question's models, on the trials that all of them can hold out."""

    def __init__(self, question: Question, progress: Progress) -> None:
        self._question = question
        trials = question.trials
        first, *others = question.methods
        methods = [first, *(method for method in others if method.definition != BASELINE)]
        self.scores = {method.model: question.book.scores(method, trials, progress) for method in methods}
        # Every score has its baselines beside it, so keep heading needs no pass of its own.
        baseline = {
            trial: replace(one, turns=one.keep_heading_turns)
            for trial, one in self.scores[first.model].items()
        }
        self.scores.setdefault(BASELINE.name, baseline)
        self.trials = [trial for trial in trials if all(trial in found for found in self.scores.values())]
        if not self.trials:
            lacking = min(methods, key=lambda method: len(self.scores[method.model]))
            reason = why_unusable(trials[0], lacking) or lacking.split_for(trials[0]).why_none
            raise ModvrError(f"no trial can be held out, as {reason}")
        self.groups = question.grouped(self.trials)
        self.means = {group: comparison.by_model(self.scores, own) for group, own in self.groups.items()}

    def series(self, name: str) -> Series:
        return model_series(name, [method.definition for method in self._question.methods])

    def bars(self, measure: RunMeasure) -> Plot:
        marks = [
            self._bar(measure, group, row)
            for group, table in self.means.items()
            for row in table[table.measure == measure.column].to_dict("records")
        ]
        unit = ", degrees" if measure.column == ANGLE else ", m" if measure.in_metres else ""
        return Plot(measure.title + unit, Form.BARS, marks, list(self.groups))

    def _bar(self, measure: RunMeasure, group: str, row: Mapping[Any, Any]) -> Mark:
        model = row["model"]
        series = self.series(model)
        is_baseline = model == measure.baseline
        scores = self.scores[BASELINE.name if is_baseline else model]
        column = measure.baseline_column if is_baseline else measure.column
        values = {trial: scores[trial].row.get(column, math.nan) for trial in self.groups[group]}
        known = sorted((trial for trial in values if pd.notna(values[trial])), key=lambda one: -values[one])
        is_one_count = len(values) == 1 and not measure.in_metres and measure.column != ANGLE
        low = row.get("low", math.nan)
        high = row.get("high", math.nan)
        lines = [f"{measure.title}: {series.title}, {_in_one_line(group)}", _figure(row["mean"], measure)]
        if not math.isnan(low):
            lines[-1] += f" (95% interval {_figure(low, measure)} to {_figure(high, measure)})"
        if row.get("difference") and not math.isnan(row["difference_low"]):
            ends = " to ".join(_figure(row[end], measure) for end in ("difference_low", "difference_high"))
            first = self._question.methods[0].definition.shown_title
            lines.append(f"Less {first}, on the same trials: {_figure(row['difference'], measure)} ({ends})")
        return Mark(
            series,
            row["mean"],
            group,
            low=low,
            high=high,
            label=f"{row['mean']:.{0 if is_one_count else _decimals(row['mean'], measure)}f}",
            tip="\n".join(lines),
            trials={trial.digest: _figure(values[trial], measure) for trial in known},
        )

    def rose(self, group: str, shares: pd.DataFrame) -> Plot:
        marks = [
            Mark(self.series(row["model"]), row["share"], at=row["left_deg"])
            for row in shares.to_dict("records")
        ]
        return Plot(_in_one_line(group), Form.ROSE, marks)

    def table(self, by_group: Mapping[str, pd.DataFrame]) -> list[dict[Any, Any]]:
        """The task is left empty in a row that is over several."""
        rows = []
        for group, table in by_group.items():
            tasks = {trial.task for trial in self.groups[group]}
            task = tasks.pop() if len(tasks) == 1 else None
            rows += [{"task": task} | row for row in table.to_dict("records")]
        return rows

    def chart(self, rows: Sequence[Sequence[Plot]], note: str, table: list[dict[Any, Any]]) -> Chart:
        question = self._question
        about = f"{question.scope_title} · {counted(len(self.trials), 'held-out trial')}"
        left_out = len(question.trials) - len(self.trials)
        if left_out and not question.book.is_partial:
            about += f", and {left_out} that cannot be"
        methods = [
            f"{model.shown_title}: {one.split_for(question.shown).words} {model.note}".strip()
            for one in question.methods
            if not (model := one.definition).is_baseline
        ]
        return Chart(
            rows, about=about, note=f"{self._intervals()} {note}", method="\n".join(methods), table=table
        )

    def _intervals(self) -> str:
        if len(self.trials) == 1:
            return "The angle is the mean over the trial's decisions."
        resampled = [table for table in self.means.values() if "low" in table and table.low.notna().any()]
        if not resampled:
            return "Bars are means, of too few rooms or clips for an interval."
        return f"Bars are means, with 95% intervals from a bootstrap over {resampled[0].unit.iloc[0]}s."


def models(question: Question, progress: Progress) -> Chart:
    held_out = _HeldOut(question, progress)
    plots = [held_out.bars(measure) for measure in (STEP_MEASURE, *whole_run_measures(held_out.trials))]
    plots = [plot for plot in plots if plot.marks]
    rows = in_rows(plots, 2 if len(plots) <= 4 else 3)
    return held_out.chart(rows, f"{KEEP_HEADING} {ROUTE_GAP}", held_out.table(held_out.means))


def angles(question: Question, progress: Progress) -> Chart:
    held_out = _HeldOut(question, progress)
    shares = {group: comparison.histogram(held_out.scores, own) for group, own in held_out.groups.items()}
    bars = replace(
        held_out.bars(STEP_MEASURE), title="Mean angle between the model's step and the person's, degrees"
    )
    if len(shares) > MOST_ROSES:
        roses = [held_out.rose("All tasks", comparison.histogram(held_out.scores, held_out.trials))]
    else:
        roses = [held_out.rose(group, table) for group, table in shares.items()]
    rows = [[bars, *roses]] if len(roses) == 1 else [[bars], *in_rows(roses, MOST_ROSES_A_ROW)]
    note = f"In a rose the person's step points up, and area is the share of decisions. {KEEP_HEADING}"
    return held_out.chart(rows, note, held_out.table(shares))


def _in_one_line(group: str) -> str:
    return group.replace("\n", ": ")


def _decimals(value: float, measure: RunMeasure) -> int:
    """A count under 1 has two, or 0.07 and 0.13 would read the same."""
    return 2 if measure.in_metres or (measure.column != ANGLE and 0 < abs(value) < 1) else 1


def _figure(value: float, measure: RunMeasure) -> str:
    unit = "°" if measure.column == ANGLE else " m" if measure.in_metres else ""
    decimals = 0 if isinstance(value, int) else _decimals(value, measure)
    return f"{value:z.{decimals}f}{unit}".replace("-", "−")
