"""From trials as they were read to trials that can be used: each is cleaned, and then given its room."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from modvr.core.errors import InputError
from modvr.core.trial import Trial
from modvr.io.cleaning.trial import clean
lazy from modvr.io.recording import Recording
lazy from modvr.io.room_file import RoomFile
lazy from modvr.io.room_table import RoomTable

if TYPE_CHECKING:  # a dataclass reads its annotations, and so would set off a lazy import
    from modvr.io.profile import Profile


@dataclass(frozen=True, eq=False)
class Cleaned:
    """A trial that may still be waiting for its room."""

    trial: Trial
    profile: Profile | None = None
    """That its table was read by."""
    room_beside: Path | None = None


def cleaned_trials(
    recording: Recording | InputError, top: Path | None = None, most_rows: int | None = None
) -> list[Cleaned | InputError]:
    """The trials of a laboratory's table. `top` is as far up as its room file is looked for."""
    from modvr.io.recognise import room_beside  # SciPy and the schemas are slow to import
    from modvr.io.recorded_room import in_recorded_rooms
    from modvr.io.recording import read_recording

    if isinstance(recording, InputError):
        raise recording
    profile = recording.profile
    room = room_beside(recording.path, top or recording.path)
    read = read_recording(recording, most_rows)
    trials = [clean(one, profile.axes.names) for one in read if isinstance(one, Trial)]
    cleaned = [Cleaned(trial, profile, room) for trial in in_recorded_rooms(trials, profile)]
    return [*cleaned, *(one for one in read if isinstance(one, InputError))]


def in_their_rooms(
    waiting: Sequence[Cleaned], room: RoomFile | RoomTable | None
) -> Iterator[Trial | InputError]:
    """Each trial in `room`, or else in the one beside it, if any. All a room's walks tell its axes."""
    sharing: dict[Path | None, list[Cleaned]] = defaultdict(list)
    for one in waiting:
        sharing[room.path if room else one.room_beside].append(one)
    for path, group in sharing.items():
        if path is None:
            yield from (one.trial for one in group)
            continue
        try:
            shared = _room_for(group, room, path)
        except InputError as problem:
            yield problem
            continue
        for one in group:
            try:
                yield shared.attach(one.trial)
            except InputError as problem:
                yield problem


def _room_for(group: list[Cleaned], given: RoomFile | RoomTable | None, path: Path) -> RoomFile:
    from modvr.io.profile import frame_of_preset
    from modvr.io.room_table import RoomTable, read_room

    room = given or read_room(path)
    profile = group[0].profile
    if isinstance(room, RoomTable) and profile and profile.room_axes:
        return room.settled_in(frame_of_preset(profile.room_axes))
    settled = room.for_walks([one.trial.track for one in group], profile.frame if profile else None)
    return settled.exported_by(profile.preset if profile else None)
