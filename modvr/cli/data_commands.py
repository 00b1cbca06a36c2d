"""The commands that list, fetch and convert trials."""

import json
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import typer

import modvr
from modvr.analysis.summary import summarise
from modvr.cli import printing, results
from modvr.cli.app import app, load, selected
from modvr.cli.options import (
    READING,
    Folder,
    Overwrite,
    Paths,
    Subject,
    Task,
    TrialLabel,
    taking,
)
from modvr.core.tasks import Instruction
from modvr.core.trial import kinds_of, label, task_label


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
    study = selected(load(paths, options), subject=subject, task=task, trial=trial)
    rows = [summarise(one) for one in study]
    if as_json:
        problems, cautions = (
            [{"file": str(one.path), "line": one.line, "cause": one.cause} for one in found]
            for found in (study.problems, study.cautions)
        )
        print(json.dumps({"trials": rows, "problems": problems, "cautions": cautions}, indent=2))
    else:
        results.show_trials(rows, kinds_of(study))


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
        replace(
            one,
            subject=label(subject or one.subject),
            task=task_label(task or one.task),
            instruction=one.instruction if task_label(task or one.task) == one.task else Instruction(),
        )
        for one in load(paths, options)
    ]
    with printing.progress_bar("Converting") as progress:
        modvr.convert(trials, output, overwrite=overwrite, progress=progress)
    results.show_trials([summarise(one) for one in trials], kinds_of(trials))
    printing.say(f"Written to {output}.")


@app.command("examples")
def examples(output: Folder) -> None:
    """Copy the examples and the simulated samples into a folder."""
    modvr.copy_examples(output)
    printing.say(f"Wrote {output / 'examples'} and {output / 'sample_data'}. Their walks are all simulated.")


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
