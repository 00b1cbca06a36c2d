"""The export dialog's presets, and the options that it remembers from one export to the next."""

from pathlib import Path
from typing import NamedTuple, Self

from pydantic import BaseModel, ValidationError

from modvr.export.job import DEFAULT_FPS, FRAME, TWO_COLUMNS_MM, Panel
from modvr.gui.preferences import Preferences

SLIDE_SIZE = "1920 × 1080"
ONE_COLUMN_MM = 88


class Preset(NamedTuple):
    ending: str
    pixels: str = SLIDE_SIZE
    fps: int = DEFAULT_FPS
    width_mm: float = TWO_COLUMNS_MM


DECK_PRESET = "Deck of the bookmarks: PPTX"
PRESETS = {
    "Slide: MP4": Preset(".mp4"),
    DECK_PRESET: Preset(".pptx"),
    "4K: MP4": Preset(".mp4", "3840 × 2160"),
    "Square: MP4": Preset(".mp4", "1080 × 1080"),
    "Small GIF": Preset(".gif", "800 × 450", 15),
    "Web: WebM": Preset(".webm"),
    "Numbered frames: PNG": Preset(f"-{FRAME}.png"),
    "This moment: PNG": Preset(".png", "3840 × 2160"),
    "This moment in 8K: PNG": Preset(".png", "7680 × 4320"),
    "Figure, two columns: PDF": Preset(".pdf"),
    "Figure, one column: PDF": Preset(".pdf", width_mm=ONE_COLUMN_MM),
    "Figure, two columns: SVG": Preset(".svg"),
    "Figure, one column: SVG": Preset(".svg", width_mm=ONE_COLUMN_MM),
}


class Remembered(BaseModel):
    """The times, the caption and the file's name belong to one trial, and are not among these."""

    preset: str = next(iter(PRESETS))
    folder: Path | None = None
    ending: str = ".mp4"
    pixels: str = SLIDE_SIZE
    numbers: dict[str, float] = {}
    panels: set[Panel] = set()
    extras: set[str] = set()

    @classmethod
    def recall(cls, preferences: Preferences) -> Self:
        try:
            return cls.model_validate_json(str(preferences.value("export", "{}")))
        except ValidationError:  # the file was edited by hand
            return cls()

    def keep(self, preferences: Preferences) -> None:
        preferences.setValue("export", self.model_dump_json())
