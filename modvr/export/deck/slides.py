"""What each slide of a deck holds. Its picture and its video are exports of their own."""

from dataclasses import dataclass, replace
from pathlib import Path

from modvr.export.film import Film
from modvr.export.job import Export
from modvr.replay.scenario import Bookmark
from modvr.replay.view import Layout

TITLE_SHARE = 0.125
"""Of a slide's height. The picture has the rest."""
SLIDE_ASPECT = 16 / 9


@dataclass(frozen=True)
class Slide:
    title: str
    scene: Bookmark
    picture: Export
    """Of a slide that plays, it is the video's last frame, where the routes are whole."""
    video: Export | None
    frames: int
    """Those that must be drawn for it."""
    start_s: float
    end_s: float


def slide_of(job: Export, index: int, folder: Path = Path()) -> Slide:
    """Its files are to go in that folder."""
    scene = job.scenes[index]
    title = scene.view.caption or _subject_of(scene)
    chart = replace(scene.chart, title="") if scene.chart and not scene.view.caption else scene.chart
    bare = replace(scene, view=replace(scene.view, caption=""), chart=chart)
    width = job.settings.size[0]
    size = (width, 2 * round(width / SLIDE_ASPECT * (1 - TITLE_SHARE) / 2))
    video = Export(folder / f"slide{index + 1}.mp4", (bare,), replace(job.settings, size=size, film=True))
    film = Film(video)
    (played,) = film.scenes
    still = replace(job.settings, size=size, film=False, hold=0, sounds=False, start=played.end_s)
    picture = Export(video.path.with_suffix(".png"), (bare,), still)
    if played.end_s > played.start_s:
        return Slide(title, scene, picture, video, film.frames + 1, played.start_s, played.end_s)
    return Slide(title, scene, picture, None, 1, played.start_s, played.end_s)


def _subject_of(scene: Bookmark) -> str:
    if scene.chart:
        return scene.chart.title
    name = scene.scenario.trial.name
    return f"Value surfaces: {name}" if scene.view.layout is Layout.SURFACES else name
