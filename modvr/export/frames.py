"""Drawing a film's frames in this process. OpenGL must have been checked."""

from collections.abc import Iterator
from contextlib import closing, contextmanager

import numpy as np
from PIL import Image

from modvr.background.importing import import_pyvista, importing_quickly
from modvr.background.threads import one_thread
from modvr.core.progress import Progress
from modvr.export.drawn import Drawn
from modvr.export.film import Film
from modvr.export.job import Settings
lazy from modvr.export.composer import Composer


@contextmanager
def composer_for(settings: Settings) -> Iterator[Composer]:
    import_pyvista()
    with importing_quickly():
        composer = Composer(settings)
    with one_thread(), closing(composer):
        yield composer


def drawn_frames(composer: Composer, film: Film, frames: range, progress: Progress) -> Iterator[Drawn]:
    """The first is not to be in a dissolve, which needs the picture from before it."""
    drawn = before = None
    for done, shown in enumerate(map(film.frame_at, frames), start=1):
        was_blended = before is not None
        before = None if shown.faded == 1 or drawn is None else before or Image.fromarray(drawn.pixels).copy()
        drawn = composer.paint(shown)
        if before:
            yield Drawn(np.asarray(Image.blend(before, Image.fromarray(drawn.pixels), shown.faded)))
        else:
            yield Drawn(drawn.pixels) if was_blended else drawn
        progress(done, len(frames))
