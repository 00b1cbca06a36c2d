"""The commands that draw."""

from pathlib import Path
from typing import Annotated, Any

import typer

import modvr
from modvr.analysis.looking import TOLERANCE_DEG
from modvr.cli import printing
from modvr.cli.app import app, load
from modvr.cli.options import (
    METHOD,
    READING,
    Overwrite,
    Paths,
    Subject,
    Task,
    Tolerance,
    TrialLabel,
    taking,
)
from modvr.core.errors import ModvrError
from modvr.export.job import DEFAULT_FPS, VIDEOS, parse_size
from modvr.replay.pace import Alignment
from modvr.replay.view import Camera, Layer, Layout


@app.command("open")
@taking(READING | METHOD)
def open_window(
    paths: Annotated[list[Path] | None, typer.Argument(metavar="[PATH]...")] = None, **options: Any
) -> None:
    """Open the window. The word `open` can be left out."""
    modvr.show(*paths or [], **options)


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
    study = load(paths, options, output, overwrite)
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


@app.command("doctor")
def doctor() -> None:
    """Check the display, OpenGL and the video encoder."""
    checks = modvr.doctor()
    for check in checks:
        printing.say(f"{check.name:8} {'ok' if check.ok else 'MISSING':8} {check.detail}")
    if failed := [check.name for check in checks if not check.ok]:
        raise ModvrError(f"not available: {', '.join(failed)}")
