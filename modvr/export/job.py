"""What to export: everything needed to make the same file in any process."""

import glob
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cache
from pathlib import Path
from typing import Self

from modvr.analysis.scores import ScoreBook
from modvr.core import limits
from modvr.core.errors import ModvrError
from modvr.core.progress import Progress
from modvr.core.trial import Trial, label_order
from modvr.io.output import check_output
from modvr.irl.method import Method
from modvr.irl.model import Model
from modvr.irl.training import Training, train_for
from modvr.replay.charts.catalogue import chart_for, question_of
from modvr.replay.scenario import Bookmark
from modvr.replay.view import Camera, Layout

VIDEOS = (".mp4", ".mov", ".webm", ".gif")
STILLS = (".png", ".jpg", ".jpeg")
FIGURES = (".svg", ".pdf")
DECK = ".pptx"
ENDINGS = (*VIDEOS, *STILLS, *FIGURES, DECK)
TWO_COLUMNS_MM = 180
SIDES_MM = (40, 1200)
MOST_FIGURE_TRIALS = 24
DEFAULT_SIZE = (1920, 1080)
DEFAULT_FPS = 30
MOST_ASPECT = 5
MOST_GIF_FPS = 50
LEAST_SIDE_WITH_PANELS = 240
SPEEDS = (0.05, 16)
HOLDS_S = (0, 600)
FRAME = "{frame}"


class Panel(StrEnum):
    SURFACES = "surfaces"
    DECISION = "decision"
    ANGLES = "angles"
    GAZE = "gaze"


def in_grid_order(trials: Iterable[Trial]) -> list[Trial]:
    """By task, so that each task begins a row of a figure."""
    return sorted(trials, key=lambda trial: label_order(trial.task))


def parse_size(text: str) -> tuple[int, int]:
    if sides := re.fullmatch(r"\s*([0-9]{1,6})\s*[xX×]\s*([0-9]{1,6})\s*", text):
        return int(sides[1]), int(sides[2])
    hint = "; a figure takes --width-mm and --height-mm" if "mm" in text else ""
    raise ModvrError(f"the size should be a width and a height, such as 1920x1080, not {text!r}{hint}")


@dataclass(frozen=True)
class Settings:
    size: tuple[int, int] = DEFAULT_SIZE
    fps: float = DEFAULT_FPS
    start: float | None = None
    end: float | None = None
    """Seconds on the trial's clock."""
    speed: float = 1.0
    hold: float = 0.0
    """Seconds for which the last frame stays."""
    turntable: bool = False
    panels: frozenset[Panel] = frozenset()
    sounds: bool = False
    transparent: bool = False
    frame_times: bool = False
    film: bool = False
    """Whether the bookmarks are joined into one film."""
    width_mm: float = TWO_COLUMNS_MM
    height_mm: float | None = None
    """Of a figure. With no height, it is as high as its panels want."""

    def __post_init__(self) -> None:
        width, height = self.size
        least, most = limits.PICTURE_SIDE_PX
        least = LEAST_SIDE_WITH_PANELS if self.panels else least
        if not least <= min(self.size) <= max(self.size) <= min(most, MOST_ASPECT * min(self.size)):
            raise ModvrError(
                f"cannot make {width}x{height}: each side must be from {least} to {most} pixels, "
                f"and at most {MOST_ASPECT} times the other"
            )
        for what, value, (low, high) in (
            ("frames a second", self.fps, limits.FRAMES_PER_SECOND),
            ("the speed", self.speed, SPEEDS),
            ("the hold, in seconds,", self.hold, HOLDS_S),
            ("a figure's width, in millimetres,", self.width_mm, SIDES_MM),
            (
                "a figure's height, in millimetres,",
                SIDES_MM[0] if self.height_mm is None else self.height_mm,
                SIDES_MM,
            ),
        ):
            if not low <= value <= high:
                raise ModvrError(f"{what} must be from {low} to {high}, not {value:g}")


@dataclass(frozen=True)
class Export:
    path: Path
    """With `{frame}` in the name of a still, a numbered still is written for each frame."""
    scenes: tuple[Bookmark, ...]
    """One; or those of a film, a deck, or a figure's grid."""
    settings: Settings = Settings()

    def __post_init__(self) -> None:
        if self.ending not in ENDINGS:
            raise ModvrError(f"{self.path}: the name must end in one of {', '.join(ENDINGS)}")
        if refusal := next((text for text, applies in self._refusals.items() if applies), None):
            raise ModvrError(refusal)

    @property
    def _refusals(self) -> dict[str, object]:
        settings = self.settings
        ending = self.ending
        width, height = settings.size
        even = f"{width + width % 2}x{height + height % 2}"
        is_deck = ending == DECK
        is_figure = ending in FIGURES
        encoded = ending in (*VIDEOS[:3], DECK)
        moving = settings.film or settings.turntable or settings.hold or settings.frame_times
        timed = settings.turntable or (settings.start, settings.end) != (None, None)
        results = [scene for scene in self.scenes if scene.view.layout is Layout.RESULT]
        return {
            f"the session has no bookmarks to make a {'deck' if is_deck else 'film'} of": not self.scenes,
            f"{FRAME} numbers stills, so the name must end in .png or .jpg": self.is_sequence
            and ending not in STILLS,
            f"video needs even sides, so {width}x{height} cannot be made; try {even}": encoded
            and (width % 2 or height % 2),
            f"a deck's slides are 16:9, as 1920x1080 is and {width}x{height} is not": is_deck
            and abs(9 * width - 16 * height) > 32,
            f"a GIF plays at most {MOST_GIF_FPS} frames a second": ending == ".gif"
            and settings.fps > MOST_GIF_FPS,
            "only MP4, MOV, WebM and a deck can hold sounds": settings.sounds and not encoded,
            "only PNG, SVG and PDF can have a transparent background": settings.transparent
            and ending not in (".png", *FIGURES),
            "a deck's times and cameras are its bookmarks', so it takes no start, end, turntable or "
            "frame times": is_deck and (timed or settings.frame_times),
            f"a film, a turntable, a hold or frame times need a video, or {FRAME} in the name": moving
            and not (self.moves or is_deck),
            "SVG and PDF hold a figure from above, which has no side panels": settings.panels and is_figure,
            "only SVG and PDF have a size in millimetres": not is_figure
            and (settings.width_mm, settings.height_mm) != (TWO_COLUMNS_MM, None),
            f"a figure holds at most {MOST_FIGURE_TRIALS} trials, not {len(self.scenes)}": is_figure
            and len(self.scenes) > MOST_FIGURE_TRIALS,
            "a result is one figure, and makes no grid of trials": is_figure
            and results
            and len(self.scenes) > 1,
            "a film's times and cameras are its bookmarks', so it takes no start, end or "
            "turntable": settings.film and timed,
            "a turntable needs the overview camera": settings.turntable
            and (results or any(scene.view.camera is not Camera.OVERVIEW for scene in self.scenes)),
        }

    def __repr__(self) -> str:
        return f"<Export: {self.path}, {self.trial.name}>"

    @property
    def trial(self) -> Trial:
        return self.scenes[0].scenario.trial

    @property
    def training(self) -> Training | None:
        return self.scenes[0].scenario.training

    @property
    def has_own_code(self) -> bool:
        """Whether any of its agents has a user's model or module."""
        scenarios = [scene.scenario for scene in self.scenes]
        guests = [guest for scenario in scenarios for guest in scenario.guests]
        methods = [*(scenario.method for scenario in scenarios), *(guest.method for guest in guests)]
        return any(method.has_own_code for method in methods if method)

    @property
    def ending(self) -> str:
        return self.path.suffix.casefold()

    @property
    def is_sequence(self) -> bool:
        return FRAME in self.path.name

    @property
    def moves(self) -> bool:
        return self.ending in VIDEOS or self.is_sequence

    @property
    def times_path(self) -> Path:
        return self.path.with_name(self.path.stem.replace(FRAME, "").strip("-_. ") + ".frames.csv")

    def prepared(
        self,
        book: ScoreBook,
        own: Mapping[str, Model],
        progress: Progress,
        train: Callable[..., Training] = train_for,
    ) -> Self:
        """Ready for another process: its agents are fitted and its results found, which may take minutes.

        `own` are models that a script gave, by name.
        """

        @cache
        def trained(trial: Trial, method: Method, *, intervals: bool) -> Training:
            progress(0, 0)
            return train(trial, book.trials, method, intervals=intervals)

        def once(trial: Trial, _: object, method: Method, *, intervals: bool = False) -> Training:
            return trained(trial, method, intervals=intervals)

        def ready(scene: Bookmark) -> Bookmark:
            scenario = scene.scenario.fitted(book.trials, once)
            if scene.view.layout is Layout.RESULT:
                chart = chart_for(question_of(scenario, scene.view, book, own), progress)
                return replace(scene, scenario=scenario, chart=chart.within(scene.view.stretch_s))
            if self.ending in (DECK, *FIGURES):  # they give the parameters
                scenario = scenario.with_intervals(book.trials, once)
            return replace(scene, scenario=scenario)

        return replace(self, scenes=tuple(map(ready, self.scenes)))

    def frame_name(self, index: int) -> str:
        return self.path.name.replace(FRAME, f"{index:06}")

    def existing(self) -> list[Path]:
        """What this would replace."""
        pictures = self.path.parent.glob(glob.escape(self.path.name).replace(FRAME, "[0-9]" * 6))
        files = [*pictures, self.path]
        if self.settings.frame_times:
            files.append(self.times_path)
        return sorted(file for file in files if file.exists())

    def is_finished(self) -> bool:
        first = self.path.with_name(self.frame_name(0))
        return first.is_file() and first.stat().st_size > 0

    def check_output(self, *, overwrite: bool, inputs: Iterable[Path] = ()) -> None:
        inputs = [*inputs, *(file for scene in self.scenes for file in scene.scenario.trial.files)]
        for file in [self.path, *self.existing()]:
            check_output(file, overwrite=overwrite, inputs=inputs)
