"""Carrying out an export in this process. OpenGL must have been checked."""

from collections.abc import Iterator
from contextlib import ExitStack, closing
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np
from PIL import Image

from modvr.background.importing import import_pyvista, importing_quickly
from modvr.background.threads import one_thread
from modvr.core.arrays import Pixels
from modvr.core.progress import Progress, silent
from modvr.export.deck.slides import slide_of
from modvr.export.drawn import Drawn
from modvr.export.film import Film
from modvr.export.job import DECK, FIGURES, VIDEOS, Export
from modvr.export.playback import playback_caution
from modvr.io.output import atomic, atomic_folder, remove_leftovers, write_table

PALETTE_FRAMES = 16


class Preview(NamedTuple):
    pixels: Pixels
    facts: str
    """How long or how large the export will be, in words."""


def render(job: Export, progress: Progress) -> None:
    film = Film(job)
    progress(0, film.frames)
    remove_leftovers(job.path)
    if job.ending in FIGURES:
        _write_figure(job)
        return
    if job.ending == DECK:
        _write_deck(job, progress)
        return
    import_pyvista()
    with importing_quickly():
        from modvr.export.composer import Composer

    def pictures() -> Iterator[Drawn]:
        drawn = before = None
        for done, shown in enumerate(film, start=1):
            was_blended = before is not None
            before = None if shown.faded == 1 or drawn is None else before or _image(drawn.pixels).copy()
            drawn = composer.paint(shown)
            if before:
                yield Drawn(np.asarray(Image.blend(before, _image(drawn.pixels), shown.faded)))
            else:
                yield Drawn(drawn.pixels) if was_blended else drawn
            progress(done, film.frames)

    with one_thread(), closing(Composer(job.settings)) as composer, ExitStack() as finishing:
        if job.is_sequence:
            old = [file.name for file in job.existing() if file != job.times_path]
            folder = finishing.enter_context(atomic_folder(job.path.parent, old))
            for index, drawn in enumerate(pictures()):
                _save(drawn.pixels, folder / job.frame_name(index), job)
        elif job.ending in VIDEOS:
            from modvr.export import video

            partial = finishing.enter_context(atomic(job.path))
            settings = job.settings
            if job.ending == ".gif":
                spread = np.unique(np.linspace(0, film.frames - 1, PALETTE_FRAMES).astype(int)).tolist()
                samples = (composer.paint(film.frame_at(frame)).pixels for frame in spread)
                video.write_gif(partial, samples, pictures(), settings.size, settings.fps)
            else:
                sounds = list(film.sounds()) if settings.sounds else None
                video.write_video(partial, job.ending, pictures(), settings.size, settings.fps, sounds)
        else:
            (drawn,) = pictures()
            _save(drawn.pixels, finishing.enter_context(atomic(job.path)), job)
    if job.settings.frame_times:
        _write_times(job, film)


def preview_of(job: Export, progress: Progress, share: float = 0) -> Preview:
    """The frame, or the slide, that lies a share of the way through an export."""
    if job.ending in FIGURES:
        return _preview_of_figure(job)
    import_pyvista()
    from modvr.export.composer import Composer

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
    with closing(Composer(job.settings)) as composer:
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


def _image(picture: Pixels) -> Image.Image:
    return Image.fromarray(picture)


def _save(picture: Pixels, path: Path, job: Export) -> None:
    image = _image(picture) if job.settings.transparent else _image(picture).convert("RGB")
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


def _write_deck(job: Export, progress: Progress) -> None:
    from modvr.export.deck.powerpoint import write_deck

    with atomic(job.path) as partial, TemporaryDirectory(prefix="modvr-deck-") as folder:
        slides = [slide_of(job, index, Path(folder)) for index in range(len(job.scenes))]
        total = sum(slide.frames for slide in slides)
        done = 0

        def within_slide(frames: int, _: int) -> None:
            progress(done + frames, total)

        for slide in slides:
            if slide.video:
                render(slide.video, within_slide)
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
