"""Carrying out an export. OpenGL must have been checked."""

from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np
from PIL import Image

from modvr.background import executor
from modvr.core.arrays import Pixels
from modvr.core.progress import Progress, silent
from modvr.export.deck.slides import slide_of
from modvr.export.film import Film
from modvr.export.frames import composer_for, drawn_frames
from modvr.export.job import DECK, FIGURES, VIDEOS, Export
from modvr.export.playback import playback_caution
from modvr.io.output import atomic, atomic_folder, remove_leftovers, write_table
lazy from modvr.export.video import write_gif
lazy from modvr.export.video_parts import write_in_parts

PALETTE_FRAMES = 16


class Preview(NamedTuple):
    pixels: Pixels
    facts: str
    """How long or how large the export will be, in words."""


def render(job: Export, progress: Progress, *, cores: int | None = None) -> None:
    """A long video is spread over so many `cores`, which by default are all."""
    film = Film(job)
    progress(0, film.frames)
    remove_leftovers(job.path)
    if job.ending in FIGURES:
        _write_figure(job)
        return
    if job.ending == DECK:
        _write_deck(job, progress, cores)
        return
    if job.ending in VIDEOS and job.ending != ".gif":
        write_in_parts(job, film, cores or executor.cores(), progress)
    else:
        _write_pictures(job, film, progress)
    if job.settings.frame_times:
        _write_times(job, film)


def _write_pictures(job: Export, film: Film, progress: Progress) -> None:
    """A still, a sequence of them, or a GIF."""
    with composer_for(job.settings) as composer:
        pictures = drawn_frames(composer, film, range(film.frames), progress)
        if job.is_sequence:
            old = [file.name for file in job.existing() if file != job.times_path]
            with atomic_folder(job.path.parent, old) as folder:
                for index, drawn in enumerate(pictures):
                    _save(drawn.pixels, folder / job.frame_name(index), job)
        elif job.ending == ".gif":
            spread = np.unique(np.linspace(0, film.frames - 1, PALETTE_FRAMES).astype(int)).tolist()
            samples = (composer.paint(film.frame_at(frame)).pixels for frame in spread)
            with atomic(job.path) as partial:
                write_gif(partial, samples, pictures, job.settings.size, job.settings.fps)
        else:
            (drawn,) = pictures
            with atomic(job.path) as partial:
                _save(drawn.pixels, partial, job)


def preview_of(job: Export, progress: Progress, share: float = 0) -> Preview:
    """The frame, or the slide, that lies a share of the way through an export."""
    if job.ending in FIGURES:
        return _preview_of_figure(job)
    if job.ending == DECK:
        index = round(share * (len(job.scenes) - 1))
        slide = slide_of(job, index)
        view = replace(slide.scene.view, caption=slide.title)
        shown = replace(Film(slide.picture).frame_at(0), view=view)
        kind = f"a video of {(slide.frames - 1) / job.settings.fps:.1f} s" if slide.video else "a picture"
        facts = f"Slide {index + 1} of {len(job.scenes)}: {kind}"
    else:
        film = Film(job)
        shown = film.frame_at(round(share * (film.frames - 1)))
        facts = f"{film.duration_s:.1f} s, {film.frames:,} frames" if job.moves else ""
    if caution := playback_caution(job.ending, job.settings.size, job.settings.fps):
        facts += f". {caution}."
    with composer_for(job.settings) as composer:
        return Preview(composer.paint(shown).pixels, facts)


def _preview_of_figure(job: Export) -> Preview:
    from modvr.export.figure.whole import POINTS, figure_of
    from modvr.plots.page import MM_AN_INCH
    from modvr.plots.style import rasterised, styled

    with styled(points=POINTS):
        figure = figure_of(job)
        width, height = figure.get_size_inches()
        figure.set_dpi(max(job.settings.size) / max(width, height))
        facts = f"{width * MM_AN_INCH:.0f} × {height * MM_AN_INCH:.0f} mm, with lettering of {POINTS} points"
        return Preview(rasterised(figure), facts)


def _save(picture: Pixels, path: Path, job: Export) -> None:
    image = Image.fromarray(picture).convert("RGBA" if job.settings.transparent else "RGB")
    image.save(
        path,
        "PNG" if job.ending == ".png" else "JPEG",
        quality=95,
        compress_level=1 if job.is_sequence else 4,
    )


def _write_figure(job: Export) -> None:
    from modvr.export.figure.whole import POINTS, figure_of
    from modvr.plots.style import styled

    with styled(points=POINTS), atomic(job.path) as partial:
        figure_of(job).savefig(partial, format=job.ending[1:], transparent=job.settings.transparent)


def _write_deck(job: Export, progress: Progress, cores: int | None) -> None:
    from modvr.export.deck.powerpoint import write_deck

    with atomic(job.path) as partial, TemporaryDirectory(prefix="modvr-deck-") as folder:
        slides = [slide_of(job, index, Path(folder)) for index in range(len(job.scenes))]
        total = sum(slide.frames for slide in slides)
        done = 0

        def within_slide(frames: int, _: int) -> None:
            progress(done + frames, total)

        for slide in slides:
            if slide.video:
                render(slide.video, within_slide, cores=cores)
            render(slide.picture, silent)
            done += slide.frames
            progress(done, total)
        write_deck(partial, job.path.stem, slides, job.scenes[0].view.palette, job.settings.speed)


def _write_times(job: Export, film: Film) -> None:
    import pandas as pd

    rows = (
        (
            frame,
            round(frame / job.settings.fps, 6),
            trial.subject,
            trial.trial,
            trial.task,
            round(shown.t, 6),
            trial.simulated,
        )
        for frame, shown in enumerate(film)
        if (trial := shown.replay.trial)
    )
    columns = ["frame", "video_s", "subject", "trial", "task", "trial_s", "simulated"]
    write_table(pd.DataFrame(rows, columns=columns), job.times_path)
