"""What each frame of an export shows."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

from modvr.core import limits
from modvr.core.errors import ModvrError
from modvr.export.job import DECK, Export
from modvr.render.cameras import Glide, orbit_of
from modvr.replay import sounds
from modvr.replay.charts.catalogue import stands_still
from modvr.replay.charts.description import Chart
from modvr.replay.replay import Replay
from modvr.replay.scenario import Bookmark
from modvr.replay.view import Layout, View

DISSOLVE_S = 0.4
GLIDE_S = 1.4
LOOK_S = 2.5
RESULT_LOOK_S = 6.0
LETTERS_A_SECOND = 20
"""A paused bookmark stays this long, and for as long again as its caption takes to read."""
SHOWN_TO_S = 0.05
"""Durations are shown to a tenth of a second, so one that is typed back may be this much over."""


@dataclass(frozen=True)
class FilmFrame:
    """What one frame of an export shows."""

    replay: Replay
    t: float
    view: View
    glide: Glide | None = None
    faded: float = 1.0
    """How far the last scene's last picture has dissolved into this one."""
    chart: Chart | None = None
    """It fills the picture, in place of the room."""


@dataclass(frozen=True)
class Scene:
    bookmark: Bookmark
    start_s: float
    end_s: float
    frames: int
    lead_in: int = 0
    """Frames before the clock runs, in which the camera comes from the last scene's."""
    came_from: View | None = None


class Film:
    """Making one refuses an impossible range. It holds no frames, and one replay at a time."""

    def __init__(self, job: Export) -> None:
        self._job = job
        self._settings = job.settings
        self._replay: Replay | None = None
        is_joined = job.settings.film or job.ending == DECK
        self.scenes = list(self._bookmarked()) if is_joined else [self._lone(job.scenes[0])]
        self._held = round(job.settings.hold * job.settings.fps)
        self.frames = sum(scene.lead_in + scene.frames for scene in self.scenes) + self._held
        if self.frames > limits.FRAMES:
            raise ModvrError(f"that would be {self.frames:,} frames, and the most is {limits.FRAMES:,}")

    @property
    def duration_s(self) -> float:
        return self.frames / self._settings.fps

    def replay(self, bookmark: Bookmark) -> Replay:
        if self._replay is None or self._replay.scenario is not bookmark.scenario:
            self._replay = Replay(bookmark.scenario, like=self._replay)
        return self._replay

    def _frames_in(self, trial_s: float) -> int:
        return round(trial_s / self._settings.speed * self._settings.fps)

    def _lone(self, bookmark: Bookmark) -> Scene:
        """A video runs by default until all on show have finished. A still is of its start, or its end."""
        replay = self.replay(bookmark)
        settings = self._settings
        person_alone = bookmark.view.layout is Layout.PERSON
        whole_s = replay.trial.track.duration_s if person_alone else replay.duration_s
        start = settings.start or 0.0
        end = whole_s if settings.end is None else settings.end
        for name, t in (("start", start), ("end", end)):
            if not 0 <= t <= replay.duration_s + SHOWN_TO_S:
                raise ModvrError(
                    f"the {name}, {t:g} s, is outside the replay, which lasts {replay.duration_s:.1f} s"
                )
        if not self._job.moves:
            t = next(
                t for t in (settings.start, settings.end, min(bookmark.t, replay.duration_s)) if t is not None
            )
            return Scene(bookmark, t, t, 1)
        frames = self._frames_in(end - start)
        if frames < 1 and not (end == start and round(settings.hold * settings.fps)):
            raise ModvrError(f"there is no frame between the start, {start:g} s, and the end, {end:g} s")
        return Scene(bookmark, start, end, frames)

    def _bookmarked(self) -> Iterator[Scene]:
        """One that plays runs until the next, if that is later in its trial, and else to the replay's end."""
        marks = self._job.scenes
        fps = self._settings.fps
        for last, mark, following in zip([None, *marks], marks, [*marks[1:], None], strict=False):
            whole_s = self.replay(mark).duration_s
            trial = mark.scenario.trial
            start = end = min(mark.t, whole_s)
            if mark.playing and not stands_still(mark.view):
                goes_on = following and following.scenario.trial is trial and following.t > start
                until = following.t if following and goes_on else whole_s
                end = min(start + mark.film_s * self._settings.speed if mark.film_s else until, whole_s)
            least_s = RESULT_LOOK_S if mark.view.layout is Layout.RESULT else LOOK_S
            look_s = 0 if end > start else least_s + len(mark.view.caption) / LETTERS_A_SECOND
            frames = max(1, round((mark.film_s or look_s) * fps), self._frames_in(end - start))
            glides = last and last.scenario.trial is trial and _glides(last.view, mark.view)
            yield Scene(
                mark, start, end, frames, round(GLIDE_S * fps) if glides else 0, last.view if last else None
            )

    def __iter__(self) -> Iterator[FilmFrame]:
        return map(self.frame_at, range(self.frames))

    def frame_at(self, frame: int) -> FilmFrame:
        for scene in self.scenes[:-1]:
            if frame < scene.lead_in + scene.frames:
                return self._frame(scene, frame)
            frame -= scene.lead_in + scene.frames
        return self._frame(self.scenes[-1], frame)

    def _frame(self, scene: Scene, i: int) -> FilmFrame:
        settings = self._settings
        replay = self.replay(scene.bookmark)
        view = scene.bookmark.view
        t = min(scene.start_s + max(0, i - scene.lead_in) * settings.speed / settings.fps, scene.end_s)
        if settings.turntable:
            bearing, elevation = orbit_of(replay, view)
            view = replace(view, orbit=(bearing + 360 * i / self.frames, elevation), turntable=True)
        if scene.came_from is None:
            return FilmFrame(replay, t, view, chart=scene.bookmark.chart)
        glide = Glide(scene.came_from, _eased(i / scene.lead_in)) if i < scene.lead_in else None
        faded = min(1, (i + 1) / (DISSOLVE_S * settings.fps))
        return FilmFrame(replay, t, view, glide, faded, scene.bookmark.chart)

    def sounds(self) -> Iterator[tuple[float, str]]:
        """Each contact's sound, with its time in the video."""
        frame = 0
        fps = self._settings.fps
        for scene in self.scenes:
            replay = self.replay(scene.bookmark)
            frame = frame + scene.lead_in
            replay.frame_at(scene.end_s)
            for t, name in sounds.heard(replay, scene.bookmark.view, scene.start_s, scene.end_s):
                yield frame / fps + (t - scene.start_s) / self._settings.speed, name
            frame += scene.frames


def _glides(before: View, after: View) -> bool:
    return Layout.RESULT not in (before.layout, after.layout) and _aim(before) != _aim(after)


def _aim(view: View) -> object:
    return view.camera, view.orbit if view.camera.is_fixed else None, view.focus, view.zoom, view.whole_floor


def _eased(share: float) -> float:
    return (1 - math.cos(math.pi * share)) / 2
