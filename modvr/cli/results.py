"""Each command's results, as tables in the terminal."""

from collections.abc import Sequence
from typing import Any

import numpy as np
lazy import pandas as pd

from modvr.analysis.gaze.tables import dwell_classes
from modvr.analysis.gaze.wording import describe
from modvr.analysis.measures import ANGLE, object_measures
from modvr.api.notices import warn
from modvr.cli.printing import say, show_table
from modvr.core.kinds import Kind
from modvr.core.parameters import Fit, halving_distance
from modvr.core.trial import Trial, kinds_of, subject_name
from modvr.core.words import counted
from modvr.irl.method import model_of
lazy from modvr.api.comparing import ModelComparison

MOST_OBJECTS = 10


def _subject(subject: object, simulated: bool) -> object:
    return f"{subject} (simulated)" if simulated else subject


def show_trials(trials: Sequence[dict[str, Any]], kinds: Sequence[Kind]) -> None:
    columns = {
        "trial": ("trial", ""),
        "task": ("task", ""),
        "samples": ("samples", ""),
        "seconds": ("duration_s", ".1f"),
        "walked, m": ("walked_m", ".1f"),
        **{kind.plural: (kind.count_column, "") for kind in kinds},
        "valid gaze": ("gaze_valid_share", ".0%"),
    }
    rows = [
        [_subject(trial["subject"], trial["simulated"])]
        + [None if trial.get(key) is None else format(trial[key], form) for key, form in columns.values()]
        for trial in trials
    ]
    show_table(["subject", *columns], rows)
    say(f"{counted(len(trials), 'trial')}, {sum(trial['samples'] for trial in trials):,} samples")


def show_gaze(summaries: Sequence[dict[str, Any]]) -> None:
    """Dwell for each trial; and for a lone one, all its figures."""
    classes = dwell_classes(summaries)
    rows = [
        [_subject(one["subject"], one["simulated"]), one["trial"], one["task"], one["fixations"]]
        + [f"{one.get(f'dwell_{name}_s', 0) / (one['duration_s'] or 1):.1%}" for name in classes]
        for one in summaries
    ]
    show_table(["subject", "trial", "task", "fixations", *classes], rows)
    say("Dwell, as a share of each trial. Other is whatever has no name; --room attaches objects or a scene.")
    for title, figures in describe(summaries[0]).items() if len(summaries) == 1 else ():
        say("")
        say(title)
        for name, text in figures.items():
            say(f"  {name:36}{text}")
    if len(summaries) == 1 and summaries[0]["agent"]:
        say(f"The agent is {summaries[0]['agent']}.")


def show_objects(objects: pd.DataFrame) -> None:
    """Of one trial, those that were looked at for longest."""
    longest = objects[objects.samples > 0].nlargest(MOST_OBJECTS, "dwell_s")
    rows = [
        [
            one.object,
            one.kind,
            f"{one.dwell_s:.2f}",
            f"{one.first_look_s:.2f}" if one.looks else "–",
            one.looks,
        ]
        for one in longest.itertuples()
    ]
    if rows:
        say("")
        show_table(["object", "kind", "dwell, s", "first look, s", "looks"], rows)
        say(f"{len(rows)} of the {(objects.samples > 0).sum()} objects looked at; --objects writes all.")


def show_fits(fits: Sequence[Fit]) -> None:
    for fit in fits:
        task = "unknown task" if fit.task is None else f"task {fit.task}"
        whose = f"{len(fit.subjects)} subjects pooled" if fit.subjects else subject_name(fit.subject)
        who = fit.log or f"{_subject(whose, fit.simulated)}, {task}"
        facts = [fit.model, f"{fit.decisions} decisions"]
        if fit.log_likelihood is not None:
            facts.append(f"log likelihood {fit.log_likelihood:.2f}")
        if described := model_of(fit).describe(fit):
            facts.append(described)
        if fit.converged is not None:
            facts.append("converged" if fit.converged else "NOT CONVERGED")
        if fit.sparsity is not None:
            facts.append(f"λ {fit.sparsity:g}")
        say(f"{who}: {', '.join(facts)}")
        if fit.parameters.modules:
            header = ["module", "reward r", "95%", f"γ per {fit.discount_unit}", "95%", "halves in", ""]
            show_table(header, [[module.name, *fit.describe(module)] for module in fit.parameters])
        if values := model_of(fit).tabulate(fit):
            show_table(["parameter", "value"], list(values.items()))
        say("")
    _show_mean_of_logs([fit for fit in fits if fit.log])


def _show_mean_of_logs(fits: Sequence[Fit]) -> None:
    if len(fits) > 1 and len({tuple((m.name, m.reward >= 0) for m in fit.parameters) for fit in fits}) == 1:
        values = np.array([[(module.reward, module.discount) for module in fit.parameters] for fit in fits])
        means = values.mean(axis=0)
        errors = values.std(axis=0, ddof=1) / np.sqrt(len(fits))
        unsure = np.sum([[bool(module.not_identified) for module in fit.parameters] for fit in fits], axis=0)
        say(f"Mean ± standard error of the {len(fits)} logs")
        rows = [
            [
                module.name,
                *(f"{mean:.3f} ± {error:.3f}" for mean, error in zip(means[i], errors[i], strict=True)),
                f"{halving_distance(means[i, 1]):.3g}",
                (f"not identified in {unsure[i]}" if unsure[i] else ""),
            ]
            for i, module in enumerate(fits[0].parameters)
        ]
        show_table(["module", "reward r", f"γ per {fits[0].discount_unit}", "halves in", ""], rows)


def show_evaluation(table: pd.DataFrame, scored: Sequence[Trial], notes: Sequence[str]) -> None:
    columns = {
        "angle, °": (ANGLE, "keep_heading_deg", ".2f"),
        "route gap, m": ("route_gap_m", "path_gap_m", ".3f"),
    }
    for kind, measure in zip(kinds_of(scored), object_measures(scored), strict=True):
        if measure.column in table:
            title = f"closest {kind.name}, m" if measure.in_metres else kind.plural
            columns[title] = (measure.column, measure.baseline_column, ".2f")
    shares = {"arrived": "arrived"} | ({"in 90% band": "cloud_coverage"} if "cloud_coverage" in table else {})
    table = table.assign(held_out=table.get("held_out", True))
    for _, trials in table.groupby(["simulated", "held_out"]):
        first = trials.iloc[0]
        which = "simulated trials" if first["simulated"] else "trials"
        which = (
            f"held-out {which}" if first["held_out"] else f"{which} that were fitted, and are NOT HELD OUT"
        )
        say(f"Means over {which}, model {first['model']}")
        parts = [*trials.groupby(trials["task"].fillna("-"), sort=False), ("all", trials)]
        rows = [
            [task, len(part)]
            + [
                f"{part[ours].mean():{form}} ({part[base].mean():{form}})"
                if part[ours].notna().any()
                else None
                for ours, base, form in columns.values()
            ]
            + [f"{part[column].mean():.0%}" for column in shares.values()]
            for task, part in parts
        ]
        show_table(["task", "trials", *columns, *shares], rows)
    lines = {"the gray path's" if trial.room.has_path else "a straight line's" for trial in scored}
    line = " or ".join(sorted(lines, reverse=True))
    say(f"Baselines in brackets: keep-heading's angle, {line} gap, and the person's own figures.")
    _show_notes(table, notes)


def show_models(comparison: ModelComparison, notes: Sequence[str]) -> None:
    from modvr.analysis.comparison import as_text, how_resampled

    for simulated, table in comparison.table.groupby("simulated"):
        noun = "held-out simulated trial" if simulated else "held-out trial"
        say(f"Means over {counted(int(table.n.max()), noun)}, with the baselines last")
        cells = as_text(table)
        show_table(["model", *cells.columns], cells.reset_index().to_numpy().tolist())
        say(how_resampled(table))
    _show_notes(comparison.trials, notes)


def _show_notes(table: pd.DataFrame, notes: Sequence[str]) -> None:
    for note in filter(None, notes):
        say(note)
    if unsettled := int(table["converged"].eq(False).sum()):
        warn(f"{unsettled} of the fits did not converge; see the column converged")


def show_comparison(table: pd.DataFrame) -> None:
    for _, pair in table.groupby(["task", "other_task"], sort=False, dropna=False):
        first = pair.iloc[0]
        tasks = [f"task {first['task']}", f"task {first['other_task']}"]
        simulated = ", simulated" if first["simulated"] else ""
        say(f"{tasks[1].capitalize()} less {tasks[0]}: pooled fits of the model {first['model']}{simulated}")
        rows = [
            [
                row["module"] if isinstance(row["module"], str) else None,
                {"reward": "reward r", "discount": "γ per 0.1 m"}.get(row["parameter"], row["parameter"]),
                *(_figure(row[column]) for column in ("value", "other_value", "difference")),
                f"{_figure(row['difference_low'])} to {_figure(row['difference_high'])}".replace(
                    "- to -", "-"
                ),
            ]
            for row in pair.to_dict("records")
        ]
        show_table(["module", "", *tasks, "difference", "95%"], rows)
        say("")
    say(f"Intervals are from a jackknife over {table['units'].iloc[0]}, and need two or more in each task.")
    say("They are not corrected for the number of comparisons.")


def _figure(value: float) -> str:
    return "-" if np.isnan(value) else f"{value:z.3f}"
