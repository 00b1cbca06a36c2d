"""The commands that draw."""

import os
from pathlib import Path
from typing import Annotated, Any

import typer

import modvr
from modvr.api.notices import warn
from modvr.cli import printing
from modvr.cli.app import app, load, report_passed_over, selected
from modvr.cli.options import (
    METHOD,
    READING,
    THRESHOLDS,
    Overwrite,
    Paths,
    Subject,
    Task,
    TrialLabel,
    take_thresholds,
    taking,
    with_wildcards_filled,
)
from modvr.core.errors import ModvrError
from modvr.core.trial import Study
from modvr.export.job import (
    DECK,
    DEFAULT_FPS,
    DEFAULT_SIZE,
    FIGURES,
    MOST_FIGURE_TRIALS,
    TWO_COLUMNS_MM,
    Panel,
    parse_size,
)
from modvr.export.playback import playback_caution
from modvr.irl.fit import why_unusable
from modvr.replay.charts.catalogue import CHARTS
from modvr.replay.talk import split_talk
from modvr.replay.view import Camera, Layer, Layout, Scope


@app.command("open")
@taking(READING | METHOD)
def open_window(
    paths: Annotated[
        list[Path] | None, typer.Argument(metavar="[PATH]...", callback=with_wildcards_filled)
    ] = None,
    **options: Any,
) -> None:
    """Open the window. The word `open` can be left out."""
    modvr.show(*paths or [], **options)


PICTURE = {
    "size": (str, "--size", "In pixels, as WxH; by default 1920x1080."),
    "width_mm": (float, "--width-mm", f"Of an SVG or a PDF; by default {TWO_COLUMNS_MM}, for two columns."),
    "height_mm": (float, "--height-mm", "Of an SVG or a PDF; by default as much as its panels want."),
    "fps": (float, "--fps", f"Frames a second; by default {DEFAULT_FPS}."),
    "start": (float, "--start", "Seconds into the trial; for a still, its time."),
    "end": (float, "--end", "Seconds into the trial; by default when all have finished."),
    "speed": (float, "--speed", "Playing speed: 0.25 is slow motion."),
    "hold": (float, "--hold", "Seconds for which the last frame stays."),
    "turntable": (bool, "--turntable", "Go once round the room."),
    "film": (bool, "--film", "Join a session's bookmarks into one film."),
    "layout": (str, "--layout", f"One of: {', '.join(Layout)}."),
    "camera": (str, "--camera", f"One of: {', '.join(Camera)}."),
    "whole_floor": (bool, "--whole-floor", "Frame the whole floor, and not just the walk."),
    "layers": (str, "--layers", f"To add, with commas: {', '.join(Layer)}. no-NAME hides one."),
    "surface": (
        str,
        "--surface",
        "Of the value and relief layers, or the surfaces layout: a module, or sum.",
    ),
    "result": (str, "--result", f"Show a chart in place of the room: {', '.join(CHARTS)}."),
    "stretch_s": (
        tuple[float, float],
        "--stretch",
        "Magnify a chart over time to these two times, in seconds.",
    ),
    "scope": (str, "--scope", f"Which trials that chart sums up: {', '.join(Scope)}."),
    "beside": (str, "--beside", "Further models for that chart, with commas."),
    "panels": (str, "--panels", f"To put beside the room, with commas: {', '.join(Panel)}."),
    "caption": (str, "--caption", "A title over the picture."),
    "light": (bool, "--light/--dark", "The theme."),
    "colour_blind": (bool, "--colour-blind", "Use the colour-blind-safe palette."),
    "large": (bool, "--large", "Large titles and counts, with the legend."),
    "sounds": (bool, "--sounds", "Add contact sounds."),
    "transparent": (bool, "--transparent", "Leave a PNG's background clear."),
    "frame_times": (bool, "--frame-times", "Also write each frame's trial time, to NAME.frames.csv."),
    "parameters": (Path, "--params", "Use these parameters, and fit none."),
    "tolerance_deg": (float, "--tolerance", "Degrees by which gaze may miss what it is on."),
    "seed": (int, "--seed", "Choose by softmax with this seed, and not greedily."),
    "align": (str, "--align", "Pace the agent by the person's speed or progress."),
}


@app.command("render")
@taking(PICTURE | THRESHOLDS | READING | METHOD)
def render(
    paths: Paths,
    output: Annotated[
        str,
        typer.Option(
            "--output", "-o", help="An .mp4, .mov, .webm, .gif, .png, .jpg, .svg, .pdf or .pptx, or a folder."
        ),
    ],
    subject: Subject = None,
    task: Task = None,
    trial: TrialLabel = None,
    bookmark: Annotated[int | None, typer.Option(help="Of a session, counted from 1.")] = None,
    overwrite: Overwrite = False,
    **options: Any,
) -> None:
    """Write a video, a still, a figure or a deck of a trial or a .modvr session. It needs no display.

    The agent is fitted to the person's other trials under PATH, so give a folder and choose the trial
    with --subject and --trial. Those and --task take several labels with commas, and several trials in an
    .svg or a .pdf make a grid. A session's .pptx has a slide for each bookmark.

    To render every trial chosen, write to a folder, or to a name that holds {subject}, {trial} or {task};
    what is already there is skipped. {frame} in a still's name gives a numbered still for each frame.
    """
    from modvr.export.batch import is_pattern

    take_thresholds(options)
    (session_file, data) = split_talk(paths)
    path = Path(output).expanduser()
    if "size" in options:
        options["size"] = parse_size(options["size"])
    if session_file:
        if subject or task or trial or options.keys() & READING.keys():
            raise ModvrError("a session says which trial it shows and how it is read; choose with --bookmark")
        with printing.progress_bar("Rendering") as progress:
            modvr.render(
                session_file,
                path,
                bookmark=bookmark,
                data=data,
                overwrite=overwrite,
                progress=progress,
                **options,
            )
        printing.say(f"Wrote {path} from {session_file}.")
        _warn_of_playback(path, options)
        return
    many = is_pattern(path) or output.endswith(("/", os.sep))
    study = load(paths, options, None if many else path, overwrite)
    chosen = selected(study, subject=subject, task=task, trial=trial)
    if not options.get("parameters"):
        report_passed_over(options)
    options |= {"study": study, "overwrite": overwrite}
    of_result = "result" in options or options.get("layout") == Layout.RESULT
    holds_several = path.suffix.casefold() in (DECK, *FIGURES) and not of_result
    if many and bookmark is None:
        _render_many(chosen, path, options)
    elif 1 < len(chosen) <= MOST_FIGURE_TRIALS and holds_several:
        with printing.progress_bar("Rendering") as progress:
            modvr.render(chosen, path, bookmark=bookmark, progress=progress, **options)
        printing.say(f"Wrote {path}: {len(chosen)} trials.")
    else:
        _render_first(chosen, path, options | {"bookmark": bookmark})
    _warn_of_playback(path, options)


def _warn_of_playback(path: Path, options: dict[str, Any]) -> None:
    """It comes after the export, so that a size which is refused gets its refusal alone."""
    size = options.get("size", DEFAULT_SIZE)
    if caution := playback_caution(path.suffix or ".mp4", size, options.get("fps", DEFAULT_FPS)):
        warn(caution)


def _render_first(chosen: Study, path: Path, options: dict[str, Any]) -> None:
    with printing.progress_bar("Rendering") as progress:
        job = modvr.render(chosen[0], path, progress=progress, **options)
    if chart := job.scenes[0].chart:
        printing.say(
            f"Wrote {path}: {chart.title}. {chart.about}{' (simulated)' if chart.simulated else ''}."
        )
        return
    scenario = job.scenes[0].scenario
    what = f"{job.trial.name} (simulated)" if job.trial.simulated else job.trial.name
    if len(chosen) > 1:
        what += f", the first of {len(chosen)}; choose with --subject and --trial, or write all to a folder"
        if job.ending in (DECK, *FIGURES):
            what += f". One such file holds up to {MOST_FIGURE_TRIALS}"
    printing.say(f"Wrote {path}: {what}.")
    printing.say(
        job.training.detail if job.training else f"No agent: {why_unusable(job.trial, scenario.method)}."
    )


def _render_many(chosen: Study, pattern: Path, options: dict[str, Any]) -> None:
    with printing.progress_bar(f"Rendering {len(chosen)} trials") as progress:
        batch = modvr.render_all(chosen, pattern, progress=progress, **options)
    for trial, cause in batch.failed.items():
        warn(f"failed {trial.name}: {cause}")
    kept = (
        f", and skipped {len(batch.skipped)} already there (--overwrite makes them again)"
        if batch.skipped
        else ""
    )
    printing.say(f"Wrote {len(batch.written)}{kept}.")
    if batch.failed:
        raise ModvrError(f"{len(batch.failed)} of {len(chosen)} trials failed")


@app.command("doctor")
def doctor() -> None:
    """Check the display, OpenGL and the video encoder."""
    checks = modvr.doctor()
    for check in checks:
        printing.say(f"{check.name:8} {'ok' if check.ok else 'MISSING':8} {check.detail}")
    if failed := [check.name for check in checks if not check.ok]:
        raise ModvrError(f"not available: {', '.join(failed)}")
