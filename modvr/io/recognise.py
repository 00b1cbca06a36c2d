"""Telling from their column names which tables are recordings, and which belong together."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np

from modvr.core.errors import InputError, UnknownTableError
from modvr.core.trial import Trial
from modvr.io.header import Header, headers
from modvr.io.output import RECORDING_ENDINGS, TABLE_ENDINGS
from modvr.io.profile import PROFILE_ENDING, Profile, built_in
from modvr.io.profile_columns import Time, column_of
from modvr.io.recording import Recording, read_recording

ROLE_WORDS = re.compile(
    "head|hmd|camera|pose|vr|move(ment)?|closed|loop|trajectory|eyes?|gaze|(general|personal)(ized)?|track(er|ing)?|data|log"
)
"""Words in a file's name that say what it holds, and not which trial it is of."""
HEAD_FOLDER = re.compile(r"(?i)slam|head|hmd|pose|trajectory")
GAZE_FOLDER = re.compile(r"(?i)eyes?|gaze|eye[-_ ]?(gaze|tracking)")
"""A head's folder and a gaze's folder that lie side by side hold one recording, as Project Aria's do."""
ROOM_NAME = re.compile(r"(.*\.)?room\.(csv|json)")
UNKNOWN = (
    "this is not a whole trial, nor a table that modvr knows; describe it with File > Import recording, "
    "or --profile"
)
NO_COLUMNS = "it is named like a recording, but no line near its top names a recording's columns"
LONE_GAZE = "it holds gaze, but no head's file beside it has the same trial in its name"
ROWS_TO_JUDGE_BY = 3000

Found = Recording | InputError


class Folder:
    """The recordings among one folder's tables. The user's profiles come before the built-in ones."""

    def __init__(
        self, folder: Path, own: Sequence[Profile], known: Sequence[Profile], named: Iterable[Path] = ()
    ) -> None:
        self._profiles = [*own, *known]
        self._own = own
        self._headers: dict[Path, list[Header]] = {}
        self._unreadable: dict[Path, InputError] = {}
        tables = (file for place in _with_partner(folder) for file in _files_in(place) if _is_table(file))
        for file in dict.fromkeys([*tables, *named]):
            try:
                self._headers[file] = headers(file)
            except InputError as problem:
                self._headers[file] = []
                self._unreadable[file] = problem
        self._found: dict[Path, Found] = {}
        self._passed_over: set[Path] = set()
        self._objects_of: dict[Path, Path] = {}
        for rivals in [*([profile] for profile in own), known]:
            readings: dict[Path, list[Found]] = {}
            for profile in rivals:
                for found in self._read_by(profile):
                    readings.setdefault(found.path, []).append(found)
            self._found |= {path: _likeliest(found) for path, found in readings.items()}

    def _read_by(self, profile: Profile) -> list[Found]:
        heads = [
            one
            for one in self._with(profile, profile.time, profile.head_columns)
            if one.path not in self._found
        ]
        # A table of objects is no walk, even where the recording that it belongs to cannot be read.
        beside = _tables_of_objects(profile, self._headers)
        self._objects_of = (
            beside | self._objects_of | _tables_of_objects(profile, (one.path for one in heads))
        )
        heads = [one for one in heads if one.path not in beside]
        eyes = (
            self._with(profile, profile.gaze_time or profile.time, profile.gaze_columns)
            if profile.eyes
            else []
        )
        preferred = [
            one for one in heads if profile.prefer_files and profile.prefer_files.search(one.path.name)
        ]
        self._passed_over |= {one.path for one in heads if preferred and one not in preferred}
        return [_pair(profile, head, heads, eyes) for head in heads]

    def recordings(self) -> list[Found]:
        """With a problem for each table that seems meant as one, so that no trial goes missing in silence."""
        found = [one for path, one in self._found.items() if path not in self._passed_over]
        others = [file for file in self._headers if file not in self._objects_of and not self._owner(file)]
        problems = list(filter(None, (self._near_miss(file) or self._spoilt(file) for file in others)))
        lacks_a_head = all(one.cause.startswith(LONE_GAZE) for one in problems) and (problems or self._own)
        if not found and lacks_a_head and self._unreadable:
            return list(self._unreadable.values())  # one of these is probably the head's table
        return [*found, *problems]

    def recording_in(self, file: Path) -> Found:
        """The recording that a file is the head or the gaze of."""
        file = self._objects_of.get(file, file)
        headers(file)  # an empty or unreadable file says so here
        return self._owner(file) or self._near_miss(file) or UnknownTableError(file, UNKNOWN, 1)

    def _owner(self, file: Path) -> Found | None:
        paired = (
            one
            for one in self._found.values()
            if isinstance(one, Recording) and one.gaze and one.gaze.path == file
        )
        return self._found.get(file) or next(paired, None)

    def _with(self, profile: Profile, time: Time, columns: list[str]) -> list[Header]:
        """The first header of each table that has these columns."""
        found = []
        for candidates in self._headers.values():
            named = (named_by(profile, header) for header in candidates)
            found += [header for header in named if not _missing(header, time, columns)][:1]
        return found

    def _near_miss(self, file: Path) -> InputError | None:
        for header in self._headers.get(file, [])[:1]:
            for profile in self._profiles:
                if cause := self._shortfall(named_by(profile, header), profile):
                    return InputError(file, f"{cause} (profile: {profile.name})", header.line or 1)
        return None

    def _spoilt(self, file: Path) -> InputError | None:
        """The problem with a file whose columns tell nothing, but whose name is like a recording's."""
        named_alike = _without_numbers(file) in map(_without_numbers, self._found) or any(
            profile.labels and profile.labels.search(file.absolute().as_posix()) for profile in self._own
        )
        if file in self._unreadable:
            ends_alike = any(file.suffix.casefold() == other.suffix.casefold() for other in self._found)
            return self._unreadable[file] if named_alike or ends_alike else None
        return InputError(file, NO_COLUMNS, 1) if named_alike else None

    def _shortfall(self, header: Header, profile: Profile) -> str | None:
        """What keeps a table that is nearly one of the profile's from being read."""
        gaze_time = profile.gaze_time or profile.time
        for time, columns in ((profile.time, profile.head_columns), (gaze_time, profile.gaze_columns)):
            missing = _missing(header, time, columns)
            if columns and len(missing) < (1 + len({*map(column_of, columns)})) / 3:
                return f"there is no column {missing[0]!r}" if missing else LONE_GAZE
        blind = any(
            isinstance(one, Recording) and one.profile is profile and not one.gaze
            for one in self._found.values()
        )
        if (
            blind
            and profile.eyes
            and re.search("(?i)gaze", header.path.name)
            and not _missing(header, gaze_time, [])
        ):
            absent = _missing(header, gaze_time, profile.gaze_columns)[0]
            return f"its gaze is not used: there is no column {absent!r}"
        return None


def named_by(profile: Profile, header: Header) -> Header:
    """A table with no header takes its columns' names from the profile, if that has as many."""
    if header.in_file or len(profile.column_names or ()) != len(header.titles):
        return header
    return replace(header, titles=tuple(profile.column_names or ()))


def recordings_among(tables: Sequence[Path], top: Path, profile: Profile | None) -> list[Found]:
    """`top` is what the user named: a folder of any tables, or a file that must be a recording.

    Profiles saved beside a table, or above it as far as `top`, come before the built-in ones.
    """
    found: list[Found] = []
    for folder in dict.fromkeys(table.parent for table in tables):
        try:
            if profile:
                contents = Folder(folder, [profile], [], [top] if top.is_file() else [])
            else:
                saved = [
                    file for file in _beside(folder, top) if file.name.casefold().endswith(PROFILE_ENDING)
                ]
                own = [Profile.read(file) for file in saved]
                contents = Folder(folder, own, list(built_in().values()), [top] if top.is_file() else [])
            found += [contents.recording_in(top)] if top.is_file() else contents.recordings()
        except InputError as problem:
            found.append(problem)
    return found


def room_beside(table: Path, top: Path) -> Path | None:
    """The nearest room file as far up as `top`: `NAME.room.json` or `.csv`, or `room.json` or `.csv`."""
    rooms = [file for file in _beside(table.parent, top) if ROOM_NAME.fullmatch(file.name.casefold())]
    stems = (f"{table.stem}.room".casefold(), "room")
    return next((file for stem in stems for file in rooms if file.stem.casefold() == stem), None)


def _likeliest(readings: list[Found]) -> Found:
    """Where two devices write the same columns, gaze's columns decide, or else the upright head."""
    recordings = [one for one in readings if isinstance(one, Recording)]
    if seeing := [one for one in recordings if one.gaze]:
        return seeing[0]
    return max(recordings, key=_uprightness) if len(recordings) > 1 else (recordings or readings)[0]


def _uprightness(recording: Recording) -> float:
    """How far the head's top points up, less how far the line between its ears is from level."""
    with suppress(InputError):
        for trial in read_recording(recording, ROWS_TO_JUDGE_BY):
            if isinstance(trial, Trial) and trial.track.rotation is not None:
                axes = trial.track.axes_at(trial.track.t[trial.track.whole])
                return float(np.median(axes[:, 2, 2] - np.abs(axes[:, 2, 1])))
    return -np.inf


def _pair(profile: Profile, head: Header, heads: Sequence[Header], eyes: Sequence[Header]) -> Found:
    if head in eyes:
        return Recording(profile, head, head)
    apart = [one for one in eyes if one not in heads]
    alone = len(apart) == len(heads) == 1 and not _identity(apart[0])  # such as a bare eyes.csv
    fitting = [one for one in apart if alone or _identity(one) == _identity(head)]
    if fitting or profile.eyes_optional or not profile.eyes:
        return Recording(profile, head, fitting[0] if fitting else None)
    missing = _missing(head, profile.gaze_time or profile.time, profile.gaze_columns)[0]
    cause = (
        f"neither it nor a file beside it with the same trial in its name has the gaze's column {missing!r}"
    )
    return InputError(head.path, cause, head.line)


def _tables_of_objects(profile: Profile, recordings: Iterable[Path]) -> dict[Path, Path]:
    """Each table of objects that would lie beside one of these files, and that file."""
    beside = ((columns.path_beside(file), file) for file in recordings for columns in profile.objects)
    return {table: file for table, file in beside if table != file}


def _without_numbers(file: Path) -> str:
    return re.sub("[0-9]+", "#", file.name.casefold())


def _identity(header: Header) -> list[str]:
    words = re.findall(r"[0-9]+|[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", header.path.stem).casefold())
    return [word.lstrip("0") for word in words if not ROLE_WORDS.fullmatch(word)]


def _missing(header: Header, time: Time, columns: list[str]) -> list[str]:
    clock = [time.column] if time.column and not header.rate_hz else []
    return [name for name in dict.fromkeys([*clock, *map(column_of, columns)]) if not header.has([name])]


def _with_partner(folder: Path) -> list[Path]:
    """A folder; and if it is named for the head or for gaze, any beside it that is named for the other."""
    for own, other in ((HEAD_FOLDER, GAZE_FOLDER), (GAZE_FOLDER, HEAD_FOLDER)):
        if own.fullmatch(folder.resolve().name):
            parent = folder.parent if folder.name not in ("", "..") else folder.resolve().parent
            return [folder, *(one for one in _files_in(parent) if other.fullmatch(one.name) and one.is_dir())]
    return [folder]


def _files_in(folder: Path) -> list[Path]:
    return sorted(file for file in folder.iterdir() if not file.name.startswith("."))


def _beside(folder: Path, top: Path) -> list[Path]:
    """The files of a folder, and then of those above it as far as `top`."""
    above = [parent for parent in folder.parents if parent.is_relative_to(top)] if folder != top else []
    return [file for place in (folder, *above) for file in _files_in(place)]


def _is_table(file: Path) -> bool:
    name = file.name.casefold()
    return (
        name.endswith(TABLE_ENDINGS)
        and not name.endswith(RECORDING_ENDINGS)
        and not ROOM_NAME.fullmatch(name)
    )
