"""What the window remembers from one launch to the next."""

from pathlib import Path

from PyQt6.QtCore import QSettings

from modvr.io.download import data_folder

VERSION = 1
MOST_RECENT = 10


class Preferences(QSettings):
    def __init__(self) -> None:
        super().__init__(str(data_folder() / "settings.ini"), QSettings.Format.IniFormat)
        self.setValue("version", VERSION)

    @property
    def recent(self) -> list[Path]:
        return [Path(name) for name in self.value("recent", [], type=list)]

    def note_recent(self, path: Path) -> None:
        paths = list(dict.fromkeys([path.resolve(), *self.recent]))[:MOST_RECENT]
        self.setValue("recent", list(map(str, paths)))

    def flag(self, name: str) -> bool:
        return self.value(name, False, type=bool)
