"""A long video is drawn and encoded in parts, each by a process of its own, and the parts are then joined."""

from functools import partial
from itertools import pairwise
from pathlib import Path

from modvr.background.executor import in_child, share_out
from modvr.core.progress import Progress
from modvr.export.film import Film
from modvr.export.frames import composer_for, drawn_frames
from modvr.export.job import Export
from modvr.export.video import join_videos, write_video
from modvr.io.output import atomic, scratch_folder

LEAST_FRAMES_A_PART = 150
"""Fewer would be drawn before another process had started."""
MOST_PARTS = 4
"""Each takes some hundreds of megabytes."""


def write_in_parts(job: Export, film: Film, cores: int, progress: Progress) -> None:
    """A user's code may give another walk each time that it runs, so its video is in one part."""
    parts = parts_of(film, 1 if job.has_own_code else cores)
    with atomic(job.path) as whole, scratch_folder(job.path) as folder:
        files = {frames: folder / f"{frames.start}{job.ending}" for frames in parts}

        def write_in_child(frames: range, heard: Progress) -> None:
            in_child(partial(_write_part, job, frames, files[frames]), heard)

        def progress_in_frames(done: int, total: int) -> None:
            progress(done * film.frames // total, film.frames)

        if len(parts) > 1:
            share_out(write_in_child, parts, progress_in_frames, parts=film.frames)
        else:
            _write_part(job, parts[0], files[parts[0]], progress)
        sounds = list(film.sounds()) if job.settings.sounds else None
        join_videos(whole, job.ending, list(files.values()), job.settings.fps, sounds)


def parts_of(film: Film, cores: int) -> list[range]:
    """The frames of each. They are about as long as each other, but none begins in a dissolve."""
    count = max(1, min(cores, MOST_PARTS, film.frames // LEAST_FRAMES_A_PART))
    cuts = {0, film.frames}
    for part in range(1, count):
        later = range(part * film.frames // count, film.frames)
        cuts.add(next((frame for frame in later if film.frame_at(frame).faded == 1), film.frames))
    return [range(first, end) for first, end in pairwise(sorted(cuts))]


def _write_part(job: Export, frames: range, path: Path, progress: Progress) -> None:
    settings = job.settings
    with composer_for(settings) as composer:
        pictures = drawn_frames(composer, Film(job), frames, progress)
        write_video(path, job.ending, pictures, settings.size, settings.fps)
