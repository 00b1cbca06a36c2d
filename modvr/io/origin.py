"""Where a study's trials came from, in enough detail to open them again."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING

from modvr.core.errors import InputError
from modvr.core.progress import Progress, silent
from modvr.core.trial import Study, Trial
from modvr.io.load import Reading, cautions_about, first_files, load_study, study_of
from modvr.io.settling import cleaned_trials

if TYPE_CHECKING:  # a dataclass reads its annotations, and so would set off a lazy import
    from modvr.io.room_file import RoomFile


@dataclass(frozen=True)
class Origin:
    paths: tuple[Path, ...]
    reading: Reading = field(default_factory=Reading)
    paired: bool = False
    """Whether the paths are one recording from the import dialog: its head's table, then its gaze's."""
    attached: tuple[tuple[str, RoomFile], ...] = ()
    """Rooms given to single trials, by the trial's fingerprint."""

    def load(self, progress: Progress = silent) -> Study:
        if self.paired and (profile := self.reading.profile):
            from modvr.io.header import likeliest_header
            from modvr.io.recognise import named_by
            from modvr.io.recording import Recording

            head, gaze = (named_by(profile, likeliest_header(self.paths[end])) for end in (0, -1))
            recording = Recording(profile, head, gaze if profile.eyes else None)
            study = study_of(cleaned_trials(recording), self.reading)
        else:
            study = load_study(self.paths, progress, self.reading)
        if not (rooms := dict(self.attached)):
            return study
        trials = [room.attach(one) if (room := rooms.get(one.fingerprint.hex())) else one for one in study]
        return replace(study, trials=trials, cautions=list(cautions_about(trials)))

    def load_first(self) -> Study | None:
        """A large study's first trials, to show while the rest are read. None if it is to be read whole."""
        if self.reading.room or not (files := first_files(self.paths)):  # a room's axes are told by all walks
            return None
        try:
            return replace(self, paths=tuple(files)).load()
        except InputError:  # later files may open, and these are reported with them
            return None

    def with_room(self, trial: Trial, room: RoomFile) -> Origin:
        return replace(self, attached=tuple((dict(self.attached) | {trial.fingerprint.hex(): room}).items()))
