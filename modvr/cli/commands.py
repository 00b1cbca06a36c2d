"""The commands and their options."""

import json
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import typer

import modvr
from modvr.analysis.looking import TOLERANCE_DEG
from modvr.analysis.summary import summarise
from modvr.cli import printing
from modvr.cli.options import (
    METHOD,
    PROTOCOL,
    READING,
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
    taking,
)
from modvr.core.errors import ModvrError
from modvr.core.trial import Study, Trial, label, task_label
from modvr.export.job import DEFAULT_FPS, VIDEOS, parse_size
from modvr.io.output import check_output, write_table
from modvr.replay.pace import Alignment
from modvr.replay.view import Camera, Layer, Layout

app = typer.Typer(
    add_completion=False, rich_markup_mode=None, context_settings={"help_option_names": ["-h", "--help"]}
)


@app.callback(invoke_without_command=True)
def overview(version: Annotated[bool, typer.Option("--version", help="Show the version.")] = False) -> None:
    """Replay walks through a VR room beside a modular reinforcement-learning agent fitted to them.

    `modvr PATH...` opens the window on trial files or folders, and a bare `modvr` on simulated samples.
    """
    if version:
        from importlib.metadata import version as installed

        print(f"modvr {installed('modvr')}")


@app.command("open")
@taking(READING | METHOD)
def open_window(
    paths: Annotated[list[Path] | None, typer.Argument(metavar="[PATH]...")] = None, **options: Any
) -> None:
    """Open the window. The word `open` can be left out."""
    modvr.show(*paths or [], **options)


@app.command("info")
@taking(READING)
def info(
    paths: Paths,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
    subject: Subject = None,
    task: Task = None,
    trial: TrialLabel = None,
    **options: Any,
) -> None:
    """List the trials, with the facts of each recording."""
    study = _load(paths, options).select(subject=subject, task=task, trial=trial)
    rows = [summarise(one) for one in study]
    if as_json:
        problems, cautions = (
            [{"file": str(one.path), "line": one.line, "cause": one.cause} for one in found]
            for found in (study.problems, study.cautions)
        )
        print(json.dumps({"trials": rows, "problems": problems, "cautions": cautions}, indent=2))
    else:
        printing.show_trials(rows)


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
    study = _load(paths, options, output, overwrite, logs=True).select(subject=subject, task=task)
    with printing.progress_bar("Fitting") as progress:
        fits = modvr.fit(study, intervals=intervals, seed=seed, progress=progress, **options)
    _report_left_out(modvr.left_out(study, **options))
    if output:
        modvr.save_fits(fits, output, overwrite=overwrite)
    printing.show_fits(fits)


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
    study = _load([path], options, output, overwrite).select(subject=subject, trial=trial)
    if len(study) > 1:
        raise ModvrError(
            f"{path} holds {len(study)} trials; name one file, or choose with --subject and --trial"
        )
    routes = modvr.simulate(study[0], params, runs=runs, seed=seed or 0, **options)
    write_table(routes, output)
    if runs is None and seed is not None:
        printing.warn("a greedy run has no use for --seed; add --runs 1 for a softmax run")
    outcomes = routes.groupby("run")["outcome"].first().value_counts()
    printing.say(
        f"Wrote {output}. Simulated {'greedy run' if runs is None else 'softmax runs'}: "
        f"{', '.join(f'{n} {name}' for name, n in outcomes.items())}."
    )


@app.command("evaluate")
@taking(READING | METHOD)
def evaluate(
    paths: Paths,
    output: OptionalOutput = None,
    subject: Subject = None,
    task: Task = None,
    seed: Seed = 0,
    overwrite: Overwrite = False,
    **options: Any,
) -> None:
    """Test the model on each trial, held out from its fit."""
    study = _load(paths, options, output, overwrite).select(subject=subject, task=task)
    with printing.progress_bar("Evaluating") as progress:
        table = modvr.evaluate(study, seed=seed, progress=progress, **options)
    _report_left_out(modvr.left_out(study, held_out=True, **options))
    if output:
        write_table(table, output)
    printing.show_evaluation(table)


@app.command("study")
@taking(READING | PROTOCOL)
def study(
    paths: Paths,
    output: Folder,
    bayesian: Annotated[
        bool, typer.Option(help="Also run Bayesian IRL, which takes about a minute more.")
    ] = False,
    subject: Subject = None,
    task: Task = None,
    seed: Seed = 0,
    overwrite: Overwrite = False,
    **options: Any,
) -> None:
    """Write the paper's tables and figures, and a report."""
    trials = _load(paths, options).select(subject=subject, task=task)
    _report_left_out(modvr.left_out(trials, **options))
    with printing.progress_bar("Analysing") as progress:
        page = modvr.study(
            trials, output, bayesian=bayesian, seed=seed, overwrite=overwrite, progress=progress, **options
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


@app.command("render")
@taking(READING | METHOD)
def render(
    paths: Paths,
    output: Annotated[
        Path, typer.Option("--output", "-o", help="An .mp4 or .mov video, or a .png or .jpg still.")
    ],
    subject: Subject = None,
    task: Task = None,
    trial: TrialLabel = None,
    size: Annotated[str, typer.Option(metavar="WxH", help="In pixels.")] = "1920x1080",
    fps: Annotated[float, typer.Option(help="Frames a second.")] = DEFAULT_FPS,
    start: Annotated[
        float | None, typer.Option(help="Seconds into the trial; for a still, its time.")
    ] = None,
    end: Annotated[float | None, typer.Option(help="Seconds into the trial; by default its end.")] = None,
    layout: Annotated[str, typer.Option(help=f"One of: {', '.join(Layout)}.")] = Layout.SIDE_BY_SIDE.value,
    camera: Annotated[str, typer.Option(help=f"One of: {', '.join(Camera)}.")] = Camera.OVERVIEW.value,
    layers: Annotated[
        str, typer.Option(help=f"To add, with commas: {', '.join(Layer)}. no-NAME hides one.")
    ] = "",
    params: Annotated[Path | None, typer.Option(help="Use these parameters, and fit none.")] = None,
    tolerance: Tolerance = TOLERANCE_DEG,
    seed: Annotated[
        int | None, typer.Option(help="Choose by softmax with this seed, and not greedily.")
    ] = None,
    align: Annotated[
        str, typer.Option(help="Pace the agent by the person's speed or progress.")
    ] = Alignment.SPEED.value,
    overwrite: Overwrite = False,
    **options: Any,
) -> None:
    """Write a video or a still of one trial. It needs no display.

    The agent is fitted to the person's other trials under PATH, so give a folder and choose the trial
    with --subject and --trial.
    """
    study = _load(paths, options, output, overwrite)
    chosen = study.select(subject=subject, task=task, trial=trial)
    with printing.progress_bar("Rendering") as progress:
        job = modvr.render(
            chosen[0],
            output,
            study=study,
            parameters=params,
            size=parse_size(size),
            fps=fps,
            start=start,
            end=end,
            layout=layout,
            camera=camera,
            layers=layers,
            tolerance_deg=tolerance,
            seed=seed,
            align=align,
            overwrite=overwrite,
            progress=progress,
            **options,
        )
    first_of = f", the first of {len(chosen)}; choose with --subject and --trial" if len(chosen) > 1 else ""
    printing.say(f"Wrote {output}: {job.trial.name}{' (simulated)' * job.trial.simulated}{first_of}.")
    printing.say(
        job.training.detail
        if job.training
        else f"No agent: {modvr.left_out(job.trial, **options)[job.trial]}."
    )
    whole_s = job.replay().duration_s
    if end is None and job.ending in VIDEOS and whole_s > job.trial.track.duration_s + 1:
        printing.say(
            f"The agent is still walking when the recording ends; --end {whole_s:.1f} shows its whole run."
        )


@app.command("gaze")
@taking(READING | METHOD)
def gaze(
    paths: Paths,
    output: Annotated[Path | None, typer.Option("--output", "-o", help="Write a row a gaze sample.")] = None,
    fixations: Annotated[Path | None, typer.Option(help="Write a row a fixation.")] = None,
    summary: Annotated[
        Path | None, typer.Option(help="Write a row a trial: dwell, look-ahead and quality.")
    ] = None,
    tolerance: Tolerance = TOLERANCE_DEG,
    subject: Subject = None,
    task: Task = None,
    trial: TrialLabel = None,
    overwrite: Overwrite = False,
    **options: Any,
) -> None:
    """Say what was looked at."""
    study = _load(paths, options)
    wanted = {
        name: path
        for name, path in (("samples", output), ("fixations", fixations), ("summary", summary))
        if path
    }
    if len({path.resolve() for path in wanted.values()}) < len(wanted):
        raise ModvrError("each table needs a file of its own")
    for path in wanted.values():
        check_output(path, overwrite=overwrite, inputs=study.files)
    chosen = study.select(subject=subject, task=task, trial=trial)
    with printing.progress_bar("Analysing") as progress:
        tables = modvr.gaze(chosen, study=study, tolerance_deg=tolerance, progress=progress, **options)
    _report_left_out({one: "no gaze recorded" for one in chosen if not one.track.gaze})
    for name, path in wanted.items():
        write_table(getattr(tables, name), path)
    printing.show_gaze([one.summary() for one in tables.trials])


@app.command("import")
@taking(READING)
def convert(
    paths: Paths,
    output: Folder,
    subject: Annotated[str | None, typer.Option(help="Label every trial with this subject.")] = None,
    task: Annotated[str | None, typer.Option(help="Label every trial with this task.")] = None,
    overwrite: Overwrite = False,
    **options: Any,
) -> None:
    """Convert recordings to modvr's own format."""
    trials = [
        replace(one, subject=label(subject or one.subject), task=task_label(task or one.task))
        for one in _load(paths, options)
    ]
    with printing.progress_bar("Converting") as progress:
        modvr.convert(trials, output, overwrite=overwrite, progress=progress)
    printing.show_trials([summarise(one) for one in trials])
    printing.say(f"Written to {output}.")


@app.command("download")
def download(
    folder: Annotated[Path | None, typer.Option(help="By default, your data folder.")] = None,
    url: Annotated[str | None, typer.Option(help="A mirror to fetch from.")] = None,
) -> None:
    """Fetch the study's 448 real trials (28 MB)."""
    from modvr.io.download import CREDIT

    with printing.progress_bar("Downloading") as progress:
        where = modvr.download(folder, url=url, progress=progress)
    printing.say(f'The study is complete, and its checksums match. Open it with: modvr "{where}"')
    printing.say(f"Data: {CREDIT}")


@app.command("doctor")
def doctor() -> None:
    """Check the display, OpenGL and the video encoder."""
    checks = modvr.doctor()
    for check in checks:
        printing.say(f"{check.name:8} {'ok' if check.ok else 'MISSING':8} {check.detail}")
    if failed := [check.name for check in checks if not check.ok]:
        raise ModvrError(f"not available: {', '.join(failed)}")


def _load(
    paths: list[Path],
    options: dict[str, Any],
    output: Path | None = None,
    overwrite: bool = False,
    *,
    logs: bool = False,
) -> Study:
    """It takes the options of reading out of `options`."""
    if output:
        check_output(output, overwrite=overwrite, inputs=paths)
    study = modvr.load(*paths, logs=logs, **{name: options.pop(name) for name in READING if name in options})
    if output:
        check_output(output, overwrite=overwrite, inputs=study.files)
    for problem in study.problems:
        printing.warn(f"skipped {problem}")
    for caution in study.cautions:
        printing.warn(f"check {caution}")
    return study


def _report_left_out(reasons: dict[Trial, str]) -> None:
    for trial, reason in reasons.items():
        printing.warn(f"left out {trial.path}: {reason}")
