"""Carrying out an export in this process. OpenGL must have been checked."""

from collections.abc import Iterator
from contextlib import closing

from PIL import Image

from modvr.core.arrays import Pixels
from modvr.core.progress import Progress
from modvr.export.job import STILLS, VIDEOS, Export
from modvr.export.video import check_encoder, write_video
from modvr.io.output import atomic
from modvr.scene.painter import Painter


def render(job: Export, progress: Progress) -> None:
    replay = job.replay()
    times = job.times(replay)

    def pictures() -> Iterator[Pixels]:
        for done, t in enumerate(times, start=1):
            yield painter.paint(replay, replay.frame_at(t), job.view, job.size)
            progress(done, len(times))

    progress(0, len(times))
    with closing(Painter()) as painter, atomic(job.path) as partial:
        if job.ending in VIDEOS:
            check_encoder().require()
            write_video(partial, VIDEOS[job.ending], pictures(), job.size, job.fps)
        else:
            (picture,) = pictures()
            Image.fromarray(picture).convert("RGB").save(partial, STILLS[job.ending], quality=95)
