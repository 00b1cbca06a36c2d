"""What to export: everything needed to make the same file in any process."""

import re
from dataclasses import dataclass
from pathlib import Path

from modvr.core import limits
from modvr.core.errors import ModvrError
from modvr.core.trial import Trial
from modvr.irl.training import Training
from modvr.replay.replay import Manner, Replay
from modvr.replay.view import View

VIDEOS = {".mp4": "mp4", ".mov": "mov"}
STILLS = {".png": "PNG", ".jpg": "JPEG", ".jpeg": "JPEG"}
DEFAULT_SIZE, DEFAULT_FPS = (1920, 1080), 30
MOST_ASPECT = 5


def parse_size(text: str) -> tuple[int, int]:
    if sides := re.fullmatch(r"\s*([0-9]{1,6})\s*[xX×]\s*([0-9]{1,6})\s*", text):
        return int(sides[1]), int(sides[2])
    raise ModvrError(f"the size should be a width and a height, such as 1920x1080, not {text!r}")


@dataclass(frozen=True)
class Export:
    path: Path
    trial: Trial
    training: Training | None
    manner: Manner
    view: View
    size: tuple[int, int] = DEFAULT_SIZE
    fps: float = DEFAULT_FPS
    start_s: float | None = None
    end_s: float | None = None
    """By default the recording's end."""

    def __post_init__(self) -> None:
        if self.ending not in VIDEOS | STILLS:
            raise ModvrError(f"{self.path}: the name must end in one of {', '.join(VIDEOS | STILLS)}")
        (width, height), (least, most) = self.size, limits.PICTURE_SIDE_PX
        if not least <= min(self.size) <= max(self.size) <= min(most, MOST_ASPECT * min(self.size)):
            raise ModvrError(
                f"cannot make {width}x{height}: each side must be from {least} to {most} pixels, "
                f"and at most {MOST_ASPECT} times the other"
            )
        if self.ending in VIDEOS and (width % 2 or height % 2):
            even = f"{width + width % 2}x{height + height % 2}"
            raise ModvrError(f"H.264 video needs even sides, so {width}x{height} cannot be made; try {even}")
        slowest, fastest = limits.FRAMES_PER_SECOND
        if not slowest <= self.fps <= fastest:
            raise ModvrError(f"frames a second must be from {slowest} to {fastest}, not {self.fps:g}")

    @property
    def ending(self) -> str:
        return self.path.suffix.casefold()

    def replay(self) -> Replay:
        return Replay(self.trial, self.training, self.manner)

    def times(self, replay: Replay) -> list[float]:
        """Each frame's time on the trial's clock. A still is of `start_s` if given, and else of the end."""
        start, end = self.start_s or 0.0, self.trial.track.duration_s if self.end_s is None else self.end_s
        for name, t in (("start", start), ("end", end)):
            if not 0 <= t <= replay.duration_s + 0.05:  # the duration is shown to a tenth of a second
                raise ModvrError(
                    f"the {name}, {t:g} s, is outside the replay, which lasts {replay.duration_s:.1f} s"
                )
        if self.ending in STILLS:
            return [end if self.start_s is None else start]
        frames = round((end - start) * self.fps)
        if frames < 1:
            raise ModvrError(f"there is no frame between the start, {start:g} s, and the end, {end:g} s")
        return [start + i / self.fps for i in range(frames)]
