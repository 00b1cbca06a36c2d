"""Where a study's trials came from, in enough detail to open them again."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING

from modvr.core.progress import Progress, silent
from modvr.core.trial import Study, Trial
from modvr.io.load import Reading, load_study

if TYPE_CHECKING:
    from modvr.io.room_format import RoomFile


@dataclass(frozen=True)
class Origin:
    paths: tuple[Path, ...]
    reading: Reading = field(default_factory=Reading)
    paired: bool = False
    """Whether the paths are one recording from the import dialog: its head's table, then its gaze's."""
    attached: tuple[tuple[str, "RoomFile"], ...] = ()
    """Rooms given to single trials, by the trial's fingerprint."""

    def load(self, progress: Progress = silent) -> Study:
        if self.paired and (profile := self.reading.profile):
            from modvr.io.recognise import read_found
            from modvr.io.recording import Recording
            from modvr.io.table import likeliest_header

            head, gaze = likeliest_header(self.paths[0]), likeliest_header(self.paths[-1])
            study = Study(read_found(Recording(profile, head, gaze if profile.eyes else None)))
        else:
            study = load_study(self.paths, progress, self.reading)
        if not (rooms := dict(self.attached)):
            return study
        trials = [room.attach(one) if (room := rooms.get(one.fingerprint.hex())) else one for one in study]
        return replace(study, trials=trials)

    def with_room(self, trial: Trial, room: "RoomFile") -> "Origin":
        return replace(self, attached=tuple((dict(self.attached) | {trial.fingerprint.hex(): room}).items()))
