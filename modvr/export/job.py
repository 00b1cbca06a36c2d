"""What to export: everything needed to make the same file in any process."""

import glob
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from enum import StrEnum
from pathlib import Path
from typing import Self

from modvr.analysis.scores import ScoreBook
from modvr.core import limits
from modvr.core.errors import ModvrError
from modvr.core.progress import Progress
from modvr.core.trial import Trial
from modvr.io.output import check_output
from modvr.irl.model import Model
from modvr.irl.training import Training
from modvr.replay.charts.catalogue import with_charts
from modvr.replay.scenario import Bookmark
from modvr.replay.view import Camera

VIDEOS = (".mp4", ".mov", ".webm", ".gif")
STILLS = (".png", ".jpg", ".jpeg")
FIGURES = (".svg", ".pdf")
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


def parse_size(text: str) -> tuple[int, int]:
    if sides := re.fullmatch(r"\s*([0-9]{1,6})\s*[xX×]\s*([0-9]{1,6})\s*", text):
        return int(sides[1]), int(sides[2])
    raise ModvrError(f"the size should be a width and a height, such as 1920x1080, not {text!r}")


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
        ):
            if not low <= value <= high:
                raise ModvrError(f"{what} must be from {low} to {high}, not {value:g}")


@dataclass(frozen=True)
class Export:
    path: Path
    """With `{frame}` in the name of a still, a numbered still is written for each frame."""
    scenes: tuple[Bookmark, ...]
    """One, unless it is a film."""
    settings: Settings = Settings()

    def __post_init__(self) -> None:
        settings = self.settings
        ending = self.ending
        width, height = self.settings.size
        even = f"{width + width % 2}x{height + height % 2}"
        endings = VIDEOS + STILLS + FIGURES
        moving = settings.film or settings.turntable or settings.hold or settings.frame_times
        refusals = {
            f"{self.path}: the name must end in one of {', '.join(endings)}": ending not in endings,
            "the session has no bookmarks to make a film of": not self.scenes,
            f"{FRAME} numbers stills, so the name must end in .png or .jpg": FRAME in self.path.name
            and ending not in STILLS,
            f"video needs even sides, so {width}x{height} cannot be made; try {even}": ending in VIDEOS[:3]
            and (width % 2 or height % 2),
            f"a GIF plays at most {MOST_GIF_FPS} frames a second": ending == ".gif"
            and settings.fps > MOST_GIF_FPS,
            "only MP4, MOV and WebM can hold sounds": settings.sounds and ending not in VIDEOS[:3],
            "only PNG, SVG and PDF can have a transparent background": settings.transparent
            and ending not in (".png", *FIGURES),
            f"a film, a turntable, a hold or frame times need a video, or {FRAME} in the name": moving
            and not self.moves,
            "SVG and PDF hold the bird's-eye figure, which has no side panels": settings.panels
            and ending in FIGURES,
            "a film's times and cameras are its bookmarks', so it takes no start, end or "
            "turntable": settings.film
            and (settings.turntable or (settings.start, settings.end) != (None, None)),
            "a turntable needs the overview camera": settings.turntable
            and any(scene.view.camera is not Camera.OVERVIEW for scene in self.scenes),
        }
        if refusal := next((text for text, applies in refusals.items() if applies), None):
            raise ModvrError(refusal)

    def __repr__(self) -> str:
        return f"<Export: {self.path}, {self.trial.name}>"

    @property
    def trial(self) -> Trial:
        return self.scenes[0].scenario.trial

    @property
    def training(self) -> Training | None:
        return self.scenes[0].scenario.training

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

    def with_charts(self, book: ScoreBook, own: Mapping[str, Model], progress: Progress) -> Self:
        """Ready for another process: its results are worked out, which may take minutes."""
        return replace(self, scenes=with_charts(self.scenes, book, own, progress))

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
