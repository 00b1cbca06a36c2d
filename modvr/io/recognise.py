"""Telling from their column names which tables are recordings, and which belong together."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from difflib import SequenceMatcher
from pathlib import Path

from modvr.core.errors import InputError, UnknownTableError
from modvr.core.trial import Trial
from modvr.io.output import RECORDING_ENDINGS, TABLE_ENDINGS
from modvr.io.profile import PROFILE_ENDING, Profile, Time, built_in, column_of
from modvr.io.recording import Recording, read_recording
from modvr.io.room_format import read_room
from modvr.io.table import Header, headers


class Folder:
    """The recordings among one folder's tables. Profiles saved in it come before the built-in ones."""

    def __init__(self, folder: Path, profile: Profile | None, named: Iterable[Path] = ()) -> None:
        files = sorted(file for file in folder.iterdir() if not file.name.startswith("."))
        own = (Profile.read(file) for file in files if file.name.casefold().endswith(PROFILE_ENDING))
        self._given, self._profiles = profile, [profile] if profile else [*own, *built_in().values()]
        self._headers: dict[Path, list[Header]] = {}
        for file in dict.fromkeys([*filter(is_table, files), *named]):
            with suppress(InputError):  # it is explained if the user named it
                self._headers[file] = headers(file)

    def recordings(self) -> list[Recording | InputError]:
        found: dict[Path, Recording | InputError] = {}
        for profile in self._profiles:
            heads = self._with(profile.time, profile.head_columns)
            preferred = [
                one for one in heads if profile.prefer_files and profile.prefer_files.search(one.path.name)
            ]
            found = {head.path: self._pair(profile, head, heads) for head in preferred or heads} | found
        return [found[path] for path in sorted(found)]

    def recording_in(self, file: Path) -> Recording | InputError:
        """The recording that a file is the head or the gaze of."""
        for profile in self._profiles:
            heads = self._with(profile.time, profile.head_columns)
            for head in sorted(heads, key=lambda head: head.path != file):
                found = self._pair(profile, head, heads)
                if head.path == file or (
                    isinstance(found, Recording) and found.gaze and found.gaze.path == file
                ):
                    return found
        likeliest = next(iter(headers(file)), None)
        for profile in self._profiles:
            if likeliest and profile.eyes and likeliest.has(map(column_of, profile.gaze_columns)):
                return InputError(
                    file,
                    f"this holds gaze ({profile.name}), but no file beside it holds the head",
                    likeliest.line,
                )
        if self._given and likeliest:
            for name in (self._given.time.column, *self._given.head_columns):
                likeliest.index(column_of(name))
        return UnknownTableError(
            file,
            "this is not a whole trial, nor a table that modvr knows; describe it with File > Import "
            "recording, or --profile",
            1,
        )

    def _with(self, time: Time, columns: Sequence[str]) -> list[Header]:
        needed = [time.column, *map(column_of, columns)]
        return [
            one for each in self._headers.values() if (one := next((h for h in each if h.has(needed)), None))
        ]

    def _pair(self, profile: Profile, head: Header, heads: Sequence[Header]) -> Recording | InputError:
        eyes = self._with(profile.gaze_time or profile.time, profile.gaze_columns) if profile.eyes else []
        if head in eyes:
            return Recording(profile, head, head)
        apart = [one for one in eyes if one not in heads]
        # Two files are of one trial if their names hold the same numbers, or if there are no others.
        fitting = [one for one in apart if len(apart) == len(heads) == 1 or _numbers(one) == _numbers(head)]
        fitting = [
            one
            for one in fitting
            if _likest(one, [h for h in heads if _numbers(h) == _numbers(head)]) == head
        ]
        if fitting or profile.eyes_optional or not profile.eyes:
            return Recording(profile, head, _likest(head, fitting) if fitting else None)
        missing = next((name for name in profile.gaze_columns if not head.has([column_of(name)])), "its time")
        return InputError(
            head.path,
            f"neither it nor a file of the same numbers beside it has the gaze's column {missing!r}",
            head.line,
        )


def recordings_among(
    tables: Sequence[Path], profile: Profile | None, *, named: bool
) -> list[Recording | InputError]:
    """Tables that a search came across may be anything. One that the user named must be a recording."""
    found: list[Recording | InputError] = []
    for folder in dict.fromkeys(table.parent for table in tables):
        try:
            contents = Folder(folder, profile, tables if named else ())
            found += [contents.recording_in(table) for table in tables] if named else contents.recordings()
        except InputError as problem:
            found.append(problem)
    return found


def read_found(found: Recording | InputError, with_room: bool = True) -> list[Trial]:
    """With the room that lies beside it: `NAME.room.json` or `.csv`, or else `room.json` or `.csv`."""
    if isinstance(found, InputError):
        raise found
    trial, beside = (
        read_recording(found),
        {file.name.casefold(): file for file in found.path.parent.iterdir()},
    )
    names = (
        f"{stem}room{ending}"
        for stem in (f"{found.path.stem.casefold()}.", "")
        for ending in (".json", ".csv")
    )
    room = next((beside[name] for name in names if name in beside), None)
    return [read_room(room).attach(trial) if room and with_room else trial]


def is_table(file: Path) -> bool:
    name = file.name.casefold()
    return name.endswith(TABLE_ENDINGS) and not name.endswith(RECORDING_ENDINGS)


def _numbers(header: Header) -> list[int]:
    return [int(digits) for digits in re.findall(r"[0-9]+", header.path.name)]


def _likest(header: Header, others: Sequence[Header]) -> Header:
    return max(others, key=lambda other: SequenceMatcher(None, header.path.name, other.path.name).ratio())
