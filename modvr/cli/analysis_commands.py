"""The commands that fit, test and analyse."""

from pathlib import Path
from typing import Annotated, Any, cast

import typer

import modvr
from modvr.analysis.gaze.looking import TOLERANCE_DEG
from modvr.api.comparing import ModelComparison, options_of_each
from modvr.api.notices import warn
from modvr.api.options import Options, method_of
from modvr.api.reports import added_models
from modvr.cli import printing, results
from modvr.cli.app import app, load, report_passed_over, selected
from modvr.cli.options import (
    METHOD,
    MODULES,
    PROTOCOL,
    READING,
    SEVERAL_MODELS,
    THRESHOLDS,
    Folder,
    OptionalOutput,
    Output,
    Overwrite,
    Paths,
    Seed,
    Subject,
    Task,
    Tolerance,
    TrialLabel,
    take_thresholds,
    taking,
)
from modvr.core.errors import ModvrError
from modvr.core.trial import Study
from modvr.io.output import check_output, write_table
from modvr.irl.method import Method
from modvr.irl.registry import model_named
from modvr.paper.published import conventions_for


@app.command("fit")
@taking(READING | METHOD)
def fit(
    paths: Paths,
    output: OptionalOutput = None,
    intervals: Annotated[bool, typer.Option(help="Find 95% intervals, which take most of the time.")] = True,
    subject: Subject = None,
    task: Task = None,
    seed: Seed = 0,
    overwrite: Overwrite = False,
    **options: Any,
) -> None:
    """Fit each module's reward and discount, for each subject and task, or decision log (.dis)."""
    whole = load(paths, options, output, overwrite, logs=True, to_fit_all=not (subject or task))
    study = selected(whole, subject=subject, task=task)
    report_passed_over(options)
    with printing.progress_bar("Fitting") as progress:
        fits = modvr.fit(study, study=whole, intervals=intervals, seed=seed, progress=progress, **options)
    if output:
        modvr.save_fits(fits, output, overwrite=overwrite)
    results.show_fits(fits)


@app.command("simulate")
@taking(READING | PROTOCOL)
def simulate(
    path: Annotated[Path, typer.Argument(metavar="TRIAL", help="The trial whose room and start to use.")],
    params: Annotated[Path, typer.Option(help="A file written by `modvr fit`.")],
    output: Output,
    runs: Annotated[int | None, typer.Option(help="Softmax runs. Without it, one greedy run.")] = None,
    seed: Annotated[int | None, typer.Option(help="Seed of the softmax runs; by default 0.")] = None,
    subject: Subject = None,
    trial: TrialLabel = None,
    overwrite: Overwrite = False,
    **options: Any,
) -> None:
    """Write the routes of agents that set out as the person did."""
    check_output(output, overwrite=overwrite, inputs=[params])
    study = selected(load([path], options, output, overwrite), subject=subject, trial=trial)
    if len(study) > 1:
        raise ModvrError(
            f"{path} holds {len(study)} trials; name one file, or choose with --subject and --trial"
        )
    routes = modvr.simulate(study[0], params, runs=runs, seed=seed or 0, **options)
    write_table(routes, output)
    if runs is None and seed is not None:
        warn("a greedy run has no use for --seed; add --runs 1 for a softmax run")
    outcomes = routes.groupby("run")["outcome"].first().value_counts()
    printing.say(
        f"Wrote {output}. Simulated {'greedy run' if runs is None else 'softmax runs'}: "
        f"{', '.join(f'{n} {name}' for name, n in outcomes.items())}."
    )


@app.command("evaluate")
@taking(READING | METHOD | SEVERAL_MODELS)
def evaluate(
    paths: Paths,
    output: OptionalOutput = None,
    params: Annotated[Path | None, typer.Option(help="Score the fits in this file, and fit none.")] = None,
    summary: Annotated[
        Path | None, typer.Option(help="Write the table of models: each one's means, with 95% intervals.")
    ] = None,
    subject: Subject = None,
    task: Task = None,
    seed: Seed = 0,
    overwrite: Overwrite = False,
    **options: Any,
) -> None:
    """Test a model on each trial, held out from its fit; or compare several in one table."""
    models = [name for names in options.pop("model", ()) for name in names.split(",")]
    comparing = len(models) > 1 or summary is not None
    if params and comparing:
        raise ModvrError("--params scores one file of fits, so it takes neither several models nor --summary")
    if output and params:
        check_output(output, overwrite=overwrite, inputs=[params])
    if output and summary and output.resolve() == summary.resolve():
        raise ModvrError("each table needs a file of its own")
    whole = load(paths, options, output, overwrite, to_fit_all=not (subject or task or params))
    study = selected(whole, subject=subject, task=task)
    if summary:
        check_output(summary, overwrite=overwrite, inputs=whole.files)
    if comparing:
        comparison, notes = _compared(study, whole, models or [Method.model], seed, cast(Options, options))
        for path, rows in ((output, comparison.trials), (summary, comparison.table)):
            if path:
                write_table(rows, path)
        results.show_models(comparison, notes)
        return
    if models:
        options["model"] = models[0]
    method = method_of(cast(Options, options))
    if not params:
        report_passed_over(options)
    options |= {"study": whole, "parameters": params}
    with printing.progress_bar("Evaluating") as progress:
        table = modvr.evaluate(study, seed=seed, progress=progress, **options)
    if output:
        write_table(table, output)
    notes = [] if params else [method.split_for(study[0]).words]
    results.show_evaluation(table, study.trials, [*notes, model_named(table["model"].iloc[0]).note])


def _compared(
    study: Study, whole: Study, models: list[str], seed: int, options: Options
) -> tuple[ModelComparison, list[str]]:
    """The comparison, and a note on how each model is held out."""
    each_ones = options_of_each(models, options)
    for own in each_ones:
        report_passed_over(dict(own))
    with printing.progress_bar("Evaluating") as progress:
        comparison = modvr.compare_models(study, models, study=whole, seed=seed, progress=progress, **options)
    notes = []
    for own in each_ones:
        method = method_of(own)
        notes.append(f"{method.model}: {method.split_for(study[0]).words}")
    return comparison, notes


@app.command("compare")
@taking(READING | METHOD)
def compare(
    paths: Paths,
    output: OptionalOutput = None,
    tasks: Annotated[list[str] | None, typer.Option("--task", help="Only these tasks, with commas.")] = None,
    subject: Subject = None,
    seed: Seed = 0,
    overwrite: Overwrite = False,
    **options: Any,
) -> None:
    """Compare tasks by fits that are pooled over people, with 95% intervals of each difference."""
    study = selected(load(paths, options, output, overwrite), subject=subject, task=tasks)
    report_passed_over(options)
    with printing.progress_bar("Comparing") as progress:
        table = modvr.compare(study, seed=seed, progress=progress, **options)
    if output:
        write_table(table, output)
    results.show_comparison(table)


@app.command("study")
@taking(READING | MODULES | PROTOCOL)
def study(
    paths: Paths,
    output: Folder,
    bayesian: Annotated[
        bool, typer.Option(help="Also run Bayesian IRL, which takes up to a minute more.")
    ] = False,
    walker: Annotated[
        bool, typer.Option(help="Also run the walker, which takes about two minutes more.")
    ] = False,
    models: Annotated[
        list[str] | None, typer.Option("--model", help="Also run this model. A plug-in's are always run.")
    ] = None,
    subject: Subject = None,
    task: Task = None,
    seed: Seed = 0,
    overwrite: Overwrite = False,
    **options: Any,
) -> None:
    """Write the paper's tables and figures, and a report."""
    trials = selected(load(paths, options, to_fit_all=not (subject or task)), subject=subject, task=task)
    options.setdefault("protocol", conventions_for(trials.trials))
    report_passed_over(options, added_models(models or (), bayesian=bayesian, walker=walker))
    with printing.progress_bar("Analysing") as progress:
        page = modvr.study(
            trials,
            output,
            bayesian=bayesian,
            walker=walker,
            models=models or (),
            seed=seed,
            overwrite=overwrite,
            progress=progress,
            **options,
        )
    printing.say(f"Wrote {page}, with its tables and figures beside it.")


@app.command("worlds")
def worlds(
    output: Folder,
    animate: Annotated[
        bool, typer.Option("--animate", help="Also write a video of an episode of each.")
    ] = False,
    seed: Seed = 0,
    overwrite: Overwrite = False,
) -> None:
    """Run the gridworld and driving experiments, and write a report."""
    with printing.progress_bar("Simulating and fitting") as progress:
        page = modvr.worlds(output, animate=animate, seed=seed, overwrite=overwrite, progress=progress)
    printing.say(f"Wrote {page}, with its tables and figures beside it. All of it is simulated.")


@app.command("gaze")
@taking(THRESHOLDS | READING | METHOD)
def gaze(
    paths: Paths,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="Write a row for each gaze sample.")
    ] = None,
    fixations: Annotated[Path | None, typer.Option(help="Write a row for each fixation.")] = None,
    events: Annotated[
        Path | None, typer.Option(help="Write a row for each fixation, saccade, blink or loss.")
    ] = None,
    objects: Annotated[
        Path | None, typer.Option(help="Write each object's dwell, first look and number of looks.")
    ] = None,
    kinds: Annotated[Path | None, typer.Option(help="Write the same for each kind.")] = None,
    summary: Annotated[
        Path | None, typer.Option(help="Write each trial's dwell, look-ahead and quality.")
    ] = None,
    tolerance: Tolerance = TOLERANCE_DEG,
    subject: Subject = None,
    task: Task = None,
    trial: TrialLabel = None,
    overwrite: Overwrite = False,
    **options: Any,
) -> None:
    """Say what was looked at."""
    take_thresholds(options)
    study = load(paths, options)
    outputs = {
        "samples": output,
        "fixations": fixations,
        "events": events,
        "objects": objects,
        "kinds": kinds,
        "summary": summary,
    }
    wanted = {name: path for name, path in outputs.items() if path}
    if len({path.resolve() for path in wanted.values()}) < len(wanted):
        raise ModvrError("each table needs a file of its own")
    for path in wanted.values():
        check_output(path, overwrite=overwrite, inputs=study.files)
    chosen = selected(study, subject=subject, task=task, trial=trial)
    report_passed_over(options)
    with printing.progress_bar("Analysing") as progress:
        tables = modvr.gaze(chosen, study=study, tolerance_deg=tolerance, progress=progress, **options)
    for name, path in wanted.items():
        write_table(getattr(tables, name), path)
    results.show_gaze([one.summary() for one in tables.trials])
    if len(tables.trials) == 1:
        results.show_objects(tables.objects)
