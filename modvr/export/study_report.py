"""The report of `modvr study`: the paper's figures and tables, in its order."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

import pandas as pd

from modvr.analysis.comparison import as_text, how_resampled
from modvr.analysis.measures import ARRIVAL_MEASURE, PERSON, RunMeasure, object_measures, route_measure
from modvr.core.parameters import halving_distance
from modvr.core.progress import Progress
from modvr.core.protocol import UNIT_M
from modvr.export.report import Section, estimate, grid, write_report
from modvr.export.study_charts import bar_chart, model_titles, subject_chart
from modvr.io.output import file_name
from modvr.io.study_tasks import study_instruction
from modvr.irl.model import Model
from modvr.irl.registry import BAYESIAN, FULL_MODEL, WALKER
from modvr.paper import study_tables as tables
from modvr.paper.published import TABLE_2
from modvr.paper.study import StudyResults
from modvr.plots import rooms
from modvr.sim.agent import CLOUD_RUNS

NO_HOLDING_OUT = "holding a trial out takes two or more trials of one subject and task"
F_TOLERANCE = 0.1


def write_study(results: StudyResults, folder: Path, progress: Progress) -> Path:
    subjects = tables.subject_means(results.fits)
    added = dict.fromkeys([WALKER, *results.added_clouds])  # so that an earlier report's files of it go
    sections = [
        _surfaces(results),
        _clouds(results),
        _parameters(results, subjects),
        _synthesis(results, subjects),
        _counts(results),
        _angles(results),
        _routes(results),
        _all_models(results),
        *(section for model in added for section in _added_model(results, model)),
        _anova(results),
        _subjects(results, subjects),
        _fits(results),
        _trials(results),
    ]
    title = "Modular inverse reinforcement learning of " + (
        "the published study" if results.published else "a study"
    )
    return write_report(
        folder, title, list(_introduction(results, subjects)), sections, progress, simulated=results.simulated
    )


def _introduction(results: StudyResults, subjects: pd.DataFrame) -> Iterator[str]:
    conventions = results.method.protocol.conventions
    settings = ", ".join(f"{name} {value:g}" for name, value in results.method.protocol.departures().items())
    protocol = f"{conventions}, but for {settings}" if settings else conventions
    yield (
        f"Trials: {len(results.trials)}. Subjects: {subjects.subject.nunique()}. Tasks: "
        f"{subjects.task.nunique()}. Protocol: {protocol}. Seed: {results.method.seed}. "
        f"{results.method.split_for(results.trials[0]).words} Figures after ± and error bars are standard "
        "errors. γ is per 0.1 m."
    )
    for model in results.added_clouds:
        split = results.method.with_model(model).split_for(results.trials[0])
        yield f"{model.shown_title} is not in the paper. {split.words} {model.note}".strip()
    if results.published:
        yield (
            "These are the paper's own trials, so its figures stand beside ours wherever it prints "
            "them; it prints none for Fig. 5 and 6. Two things differ throughout. A task has 112 "
            "trials, where the paper says 100. And steps are 0.5 m, which is what its results were "
            "made with, where its text says 0.572 m."
        )


def _cells(table: pd.DataFrame, digits: int) -> list[str]:
    def cell(row: dict[str, float]) -> str:
        lines = ["not run" if pd.isna(row["n"]) else estimate(row["mean"], row["standard_error"], digits)]
        if pd.notna(row.get("halves_in_m")):
            lines.append(f"halves in {row['halves_in_m']:.2f} m")
        if pd.notna(row.get("paper_mean")):
            lines.append(f"paper {estimate(row['paper_mean'], row['paper_standard_error'], digits)}")
        if row.get("not_identified"):
            lines.append(f"not identified in {row['not_identified']:.0f}")
        return "\n".join(lines)

    return [cell({str(key): value for key, value in row.items()}) for row in table.to_dict("records")]


def _by_task(results: StudyResults, table: pd.DataFrame, corner: str, digits: int) -> pd.DataFrame:
    names = table.model.map(model_titles(results)) if "model" in table else table.module.str.title()
    shown = grid(names, "Task " + table.task, _cells(table, digits), corner)
    return shown[[f"Task {task}" for task in tables.in_order(table.task)]]


def _beyond_errors(table: pd.DataFrame, name: Callable[[pd.Series], str], digits: int) -> list[str]:
    if "paper_mean" not in table:
        return []
    apart = table[(table["mean"] - table.paper_mean).abs() > table.paper_standard_error]
    return [
        f"{name(row)}: {row['mean']:.{digits}f} here and {row.paper_mean:.{digits}f} in the paper, "
        "more than its standard error apart."
        for _, row in apart.iterrows()
    ]


def _surfaces(results: StudyResults) -> Section:
    text = (
        "How a reward and a discount shape a module's value surface, and how surfaces add. The "
        "parameters are illustrative."
    )
    return Section(
        "fig2_value_surfaces",
        "Fig. 2: value surfaces",
        text,
        figure=partial(rooms.value_surfaces, results.trials[0].room),
    )


def _clouds(results: StudyResults) -> Section:
    name = "fig4_clouds"
    title = "Fig. 4: trajectory clouds"
    if not results.clouds:
        return Section(name, title, missing=NO_HOLDING_OUT)
    text = (
        f"{CLOUD_RUNS} softmax runs of the held-out agent, under the person's route. A row has the "
        "first subjects in the task's most walked room, and others where fewer share one. Filled objects "
        f"are those that the person touched. γ is per {results.clouds[0][0].fit.discount_unit}. A value is "
        "left out where the fit to all that person's trials of the task does not identify it."
    )
    return Section(name, title, text, figure=partial(rooms.clouds, results.clouds))


def _parameters(results: StudyResults, subjects: pd.DataFrame) -> Section:
    whole = results.fits[results.fits.fitted_to == "all trials"]
    unsure = whole.not_identified.notna().groupby([whole.task, whole.module]).sum().rename("not_identified")
    table = tables.task_means(subjects).join(unsure, on=["task", "module"])
    text = (
        "Means between subjects, of each subject's mean over the leave-one-out fits (or of a lone "
        "trial's own fit). Rewards are absolute values divided by their sum. A γ whose reward is 0 "
        "has no estimate, and is left out. Hatched bars are of modules that are not identified in "
        "most subjects."
    )
    return _rewards_and_discounts(results, "fig5_parameters", "Fig. 5: rewards and discounts", text, table)


def _rewards_and_discounts(
    results: StudyResults, name: str, title: str, text: str, table: pd.DataFrame
) -> Section:
    table["halves_in_m"] = _halving(table)
    rewards, discounts = (table[table.parameter == name] for name in ("normalised_reward", "discount"))
    panels = {"Normalised reward": rewards, "Discount γ per 0.1 m": discounts}
    shown = [_by_task(results, part, corner, 3) for corner, part in panels.items()]
    return Section(name, title, text, table, bar_chart(results, panels, "module"), shown)


def _added_model(results: StudyResults, model: Model) -> list[Section]:
    """The clouds and the parameters of a model that is not in the paper."""
    clouds = Section(f"{file_name(model.name)}_clouds", f"{model.shown_title}: trajectory clouds")
    parameters = Section(f"{file_name(model.name)}_parameters", f"{model.shown_title}: parameters")
    if not results.added_clouds.get(model):
        method = results.method.with_model(model)
        first = results.trials[0]
        why = model.why_unusable(first, method) or method.split_for(first).why_none
        missing = f"no trial can be held out; for the first, {why}"
        return [replace(one, missing=missing, wanted=model in results.models) for one in (clouds, parameters)]
    text = "The trials of Fig. 4, with this model's runs."
    if model.reports_coverage:
        rows = results.held_out[results.held_out.model == model.name]
        covered = rows.groupby("task", sort=False).cloud_coverage.mean().dropna()
        shares = ", ".join(f"{share:.0%} in task {task}" for task, share in covered.items())
        text += f" The share of people's routes that lies within the middle 90% of the runs is {shares}."
    clouds = replace(clouds, text=text, figure=partial(rooms.clouds, results.added_clouds[model]))
    if (means := tables.held_out_means(results.held_out, model.name)).empty:
        return [clouds]
    text = "As in Fig. 5. Each model's r and γ have their own scale, so their sizes cannot be compared."
    title = f"{model.shown_title}: rewards and discounts"
    return [clouds, _rewards_and_discounts(results, parameters.name, title, text, tables.task_means(means))]


def _halving(table: pd.DataFrame) -> pd.Series[float]:
    return table["mean"].where(table.parameter == "discount").map(halving_distance) * UNIT_M


def _synthesis(results: StudyResults, subjects: pd.DataFrame) -> Section:
    name = "table1_synthesis"
    title = "Table 1: task 4 synthesised from tasks 2 and 3"
    instructed = [one for one in results.trials if one.task in (2, 3, 4)]
    if any(
        {*(one.instruction.modules or ())} != {*(study_instruction(one.task).modules or ())}
        for one in instructed
    ):
        return Section(name, title, missing="tasks 2, 3 and 4 do not have the paper's instructions")
    table = tables.synthesis(subjects, results.published)
    if table.empty:
        return Section(name, title, missing="no subject has trials of all of tasks 2, 3 and 4")
    text = (
        "For each subject, the target comes from task 3, the obstacle from task 2, and the path from "
        "their mean (Eq. 11 to 13). The rewards are combined as fitted, and then normalised. "
        f"Subjects: {table.n.max():.0f}."
    )
    table["halves_in_m"] = _halving(table)
    rows = table.parameter.map({"reward": "Normalised r", "discount": "γ per 0.1 m"}) + ", " + table.source
    apart = _beyond_errors(table, lambda row: f"The {row.module}'s {row.parameter}, {row.source}", 3)
    return Section(
        name,
        title,
        text,
        table,
        shown=[grid(rows, table.module.str.title(), _cells(table, 3))],
        disagreements=apart,
    )


def _measures(name: str, title: str, text: str, results: StudyResults, measures: list[RunMeasure]) -> Section:
    if results.held_out.empty or not measures:
        return Section(name, title, missing=NO_HOLDING_OUT if measures else "the rooms have no objects")
    panels = {}
    shown = []
    for measure in measures:
        panel = f"{measure.title}, m" if measure.in_metres else measure.title
        panels[panel] = tables.by_model(results.held_out, measure)
        shown.append(_by_task(results, panels[panel], panel, 3 if measure.in_metres else 2))
    table = pd.concat(
        part.assign(measure=one.column) for one, part in zip(measures, panels.values(), strict=True)
    )
    return Section(name, title, text, table, bar_chart(results, panels, "model"), shown)


def _counts(results: StudyResults) -> Section:
    text = (
        "A greedy run of each model in each trial, beside the person. Both are counted from the agent's "
        "start."
    )
    section = _measures(
        "fig6_objects", "Fig. 6: objects touched", text, results, object_measures(results.trials)
    )
    if not results.published or section.table is None:
        return section
    means = section.table.pivot(index=["measure", "task"], columns="model", values="mean")
    added = [model.name for model in results.added_clouds]
    errors = means.drop(columns=[PERSON, *added], errors="ignore").sub(means[PERSON], axis=0).abs().mean()
    full = errors[FULL_MODEL.name]
    disagreements = [
        f"The paper has the full model's counts nearest to the people's. They are {full:.2f} off on average, "
        f"and only {off:.2f} for {model_titles(results)[str(model)]}."
        for model, off in errors[errors < full].items()
    ]
    return replace(section, disagreements=disagreements)


def _routes(results: StudyResults) -> Section:
    gap = route_measure(results.trials)
    text = (
        "Not in the paper. The route gap is the mean distance between two routes, and the "
        f"{model_titles(results)[gap.baseline].lower()} itself is its baseline."
    )
    measures = [gap, ARRIVAL_MEASURE]
    return _measures("routes", "Routes: gap and arrival", text, results, measures)


def _all_models(results: StudyResults) -> Section:
    name = "models"
    title = "All models: one table"
    table = results.comparison
    if table.empty:
        return Section(name, title, missing="there is no trial on which every model can be held out")
    text = f"Not in the paper. Means over the {table.n.max()} trials on which every model is held out."
    shown = as_text(table, "\n").rename(index=model_titles(results)).rename_axis("Model")
    return Section(name, title, f"{text} {how_resampled(table)}", table, shown=[shown])


def _angles(results: StudyResults) -> Section:
    name = "table2_angular_difference"
    title = "Table 2: angular difference"
    if results.held_out.empty:
        return Section(name, title, missing=NO_HOLDING_OUT)
    table = tables.angular_differences(results.held_out, results.published)
    text = (
        "Degrees between each model's greedy step and the person's; lower is better. Keep heading, "
        "which is not in the paper, repeats the person's last step and has no parameters."
    )
    if BAYESIAN not in results.models:
        text += " Bayesian IRL is run only with --bayesian."
    titles = model_titles(results)
    apart = _beyond_errors(table, lambda row: f"{titles[row.model]}, task {row.task}", 2)
    if apart and BAYESIAN in results.models:
        apart.append(
            "Appendix 3 leaves Bayesian IRL's features open. Here it sees the same objects and "
            "waypoints as the modular model."
        )
    if results.published:
        added = [model.name for model in results.added_clouds]
        rivals = (table[~table.model.isin(added)], table[table.model.isin(list(TABLE_2))])
        best = pd.concat(some.loc[some.groupby("task")["mean"].idxmin()] for some in rivals)
        apart += [
            f"The paper says that the full model does best. In task {', '.join(rows.task.unique())}, "
            f"{titles[str(model)]} does better."
            for model, rows in best[best.model != FULL_MODEL.name].groupby("model")
        ]
    figure = bar_chart(results, {"Angular difference, degrees": table.dropna(subset="n")}, "model")
    return Section(name, title, text, table, figure, [_by_task(results, table, "Model", 2)], apart)


def _anova(results: StudyResults) -> Section:
    name = "appendix2_anova"
    title = "Appendix 2, ANOVA: do subjects differ?"
    table = tables.anova(results.fits, results.published)
    if table.empty:
        return Section(
            name, title, missing="it takes two or more subjects, each with two or more trials of one task"
        )
    text = (
        "One-way ANOVA of normalised rewards between subjects. As in the paper, the replicates are a "
        "subject's leave-one-out fits. Those share most of their data, which inflates F, so the same "
        "test on independent fits to single trials is under each. Single trials give noisy fits, so "
        "that test can miss a real difference."
    )
    cells = [
        f"F({row.df_between}, {row.df_within}) = {row.F:.2f}, p = {row.p:.1g}"
        + (f"\npaper F = {row.paper_F:.2f}" if results.published else "")
        + f"\nsingle trials F = {row.single_trial_F:.2f}, p = {row.single_trial_p:.2g}"
        for _, row in table.iterrows()
    ]
    apart = []
    if results.published:
        apart = [
            f"Task {row.task}, {row.module}: F is {row.F:.2f} here and {row.paper_F:.2f} in the paper."
            for _, row in table[(table.F / table.paper_F - 1).abs() > F_TOLERANCE].iterrows()
        ]
        apart.append(
            "The paper gives the degrees of freedom as (25, 4); 25 subjects and 112 fits have (24, 87)."
        )
        if unsure := int((table.single_trial_p >= 0.05).sum()):
            apart.append(
                f"The paper finds all 12 differences significant. On single trials, {unsure} have p "
                "of 0.05 or more."
            )
    return Section(
        name,
        title,
        text,
        table,
        shown=[grid("Task " + table.task, table.module.str.title(), cells)],
        disagreements=apart,
    )


def _subjects(results: StudyResults, subjects: pd.DataFrame) -> Section:
    text = "Each subject's mean over the leave-one-out fits, or a lone trial's own fit."
    figure = subject_chart(results, subjects)
    return Section("appendix2_subjects", "Appendix 2, subjects: rewards one by one", text, subjects, figure)


def _fits(results: StudyResults) -> Section:
    fits = results.fits[results.fits.fitted_to == "all trials"].drop(columns=["fitted_to", "trial"])
    counts = (
        fits.assign(unsure=fits.not_identified.notna())
        .groupby(["module", "task"], sort=False)
        .unsure.agg(["sum", "size"])
        .reset_index()
    )
    cells = [f"{row['sum']} of {row['size']}" for _, row in counts.iterrows()]
    whole = fits.drop_duplicates(["subject", "task"])
    text = (
        "The full model fitted to all of each subject's trials of a task, with 95% intervals. A "
        "module is not identified where its r cannot be told from 0, or its γ is at a bound. Fits "
        f"that converged: {whole.converged.sum()} of {len(whole)}."
    )
    shown = grid(counts.module.str.title(), "Task " + counts.task, cells, "Not identified")
    return Section("fits", "Fits: what the data can tell", text, fits, shown=[shown])


def _trials(results: StudyResults) -> Section:
    name = "trials"
    title = "Trials: every held-out result"
    if results.held_out.empty:
        return Section(name, title, missing=NO_HOLDING_OUT)
    alone = len(results.trials) - int((results.held_out.model == FULL_MODEL.name).sum())
    text = "A row for each model and trial, as `modvr evaluate` writes it."
    return Section(
        name,
        title,
        text + (f" Trials left out, having no other of their subject and task: {alone}." if alone else ""),
        results.held_out,
    )
