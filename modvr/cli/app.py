"""What the commands share: the application that they join, and the loading of their paths."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any, cast

import typer

import modvr
from modvr.api.notices import warn
from modvr.api.options import ModelChoice, Options, chosen_model, method_of
from modvr.cli.options import (
    READING,
)
from modvr.core.trial import Study
from modvr.io.output import check_output
from modvr.irl.method import PAPER
lazy from modvr.analysis.evaluation import get_ready_to_fit

app = typer.Typer(
    add_completion=False, rich_markup_mode=None, context_settings={"help_option_names": ["-h", "--help"]}
)


@app.callback(invoke_without_command=True)
def overview(version: Annotated[bool, typer.Option("--version", help="Show the version.")] = False) -> None:
    """Replay walks through a VR room beside a modular reinforcement-learning agent fitted to them.

    `modvr PATH...` opens the window on trial files or folders, and a bare `modvr` on simulated samples.

    Any command takes `--plugin FILE.py`, which adds the modules and models of a Python file.
    """
    if version:
        from importlib.metadata import version as installed

        print(f"modvr {installed('modvr')}")


def load(
    paths: list[Path],
    options: dict[str, Any],
    output: Path | None = None,
    overwrite: bool = False,
    *,
    logs: bool = False,
    to_fit_all: bool = False,
) -> Study:
    """It takes the options of reading out of `options`.

    If many files are all to be fitted, the child processes start while they are read.
    """

    def start_children(done: int, files: int) -> None:
        if to_fit_all and not done:
            get_ready_to_fit(files, PAPER)

    if output:
        check_output(output, overwrite=overwrite, inputs=paths)
    reading = {name: options.pop(name) for name in READING if name in options}
    study = modvr.load(*paths, logs=logs, progress=start_children, **reading)
    if output:
        check_output(output, overwrite=overwrite, inputs=study.files)
    return study


def selected(study: Study, **labels: str | list[str] | None) -> Study:
    """The trials that the options choose. Commas part labels, unless a trial's own label holds them."""

    def parted(key: str, text: str) -> list[str]:
        is_one = any(str(getattr(trial, key)) == text for trial in study)
        return [text] if is_one else [part.strip() for part in text.split(",")]

    given = {key: [texts] if isinstance(texts, str) else texts for key, texts in labels.items()}
    return study.select(
        **{key: [one for text in texts for one in parted(key, text)] for key, texts in given.items() if texts}
    )


def report_passed_over(options: dict[str, Any], models: Iterable[ModelChoice] = ()) -> None:
    """Name the modules that the options' model, or one of these others, does not use."""
    known = {name: value for name, value in options.items() if name in Options.__optional_keys__}
    method = method_of(cast(Options, known))
    for one in (method, *(method.with_model(chosen_model(model)) for model in models)):
        if sentence := one.modules_passed_over:
            warn(sentence)
