"""Telling from their column names which tables are recordings, and which belong together."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from modvr.core.errors import InputError, UnknownTableError
from modvr.core.trial import Trial
from modvr.io.output import RECORDING_ENDINGS, TABLE_ENDINGS
from modvr.io.profile import PROFILE_ENDING, Profile, built_in, column_of
from modvr.io.recording import Recording, read_recording
from modvr.io.room_format import read_room
from modvr.io.table import Header, headers

ROLE_WORDS = re.compile(
    "head|hmd|camera|pose|vr|move(ment)?|closed|loop|trajectory|eyes?|gaze|(general|personal)(ized)?|track(er|ing)?|data|log"
)
"""Words in a file's name that say what it holds, and not which trial it is of."""
ROOM_NAME = re.compile(r"(.*\.)?room\.(csv|json)")
UNKNOWN = (
    "this is not a whole trial, nor a table that modvr knows; describe it with File > Import recording, "
    "or --profile"
)

Found = Recording | InputError


class Folder:
    """The recordings among one folder's tables."""

    def __init__(self, folder: Path, profiles: Sequence[Profile], named: Iterable[Path] = ()) -> None:
        self._profiles = profiles
        self._headers: dict[Path, list[Header]] = {}
        for file in dict.fromkeys([*filter(_is_table, _files_in(folder)), *named]):
            with suppress(InputError):  # it is explained if the user named it
                self._headers[file] = headers(file)
        self._found: dict[Path, Found] = {}
        self._passed_over: set[Path] = set()
        for profile in profiles:
            heads = [one for one in self._with(_head_names(profile)) if one.path not in self._found]
            eyes = self._with(_gaze_names(profile)) if profile.eyes else []
            preferred = [
                one for one in heads if profile.prefer_files and profile.prefer_files.search(one.path.name)
            ]
            self._passed_over |= {one.path for one in heads if preferred and one not in preferred}
            self._found |= {head.path: _pair(profile, head, heads, eyes) for head in heads}

    def recordings(self) -> list[Found]:
        """With a problem for each table that is nearly one, so that no trial goes missing in silence."""
        found = [one for path, one in self._found.items() if path not in self._passed_over]
        others = (self._near_miss(file) for file in self._headers if self._owner(file) is None)
        return [*found, *filter(None, others)]

    def recording_in(self, file: Path) -> Found:
        """The recording that a file is the head or the gaze of."""
        headers(file)  # an empty or unreadable file says so here
        return self._owner(file) or self._near_miss(file) or UnknownTableError(file, UNKNOWN, 1)

    def _owner(self, file: Path) -> Found | None:
        paired = (
            one
            for one in self._found.values()
            if isinstance(one, Recording) and one.gaze and one.gaze.path == file
        )
        return self._found.get(file) or next(paired, None)

    def _with(self, names: Sequence[str]) -> list[Header]:
        return [
            one for each in self._headers.values() if (one := next((h for h in each if h.has(names)), None))
        ]

    def _near_miss(self, file: Path) -> InputError | None:
        for header in self._headers.get(file, [])[:1]:
            for profile in self._profiles:
                for names in (_head_names(profile), _gaze_names(profile)):
                    missing = [name for name in names if not header.has([name])]
                    if len(names) > 1 and len(missing) < len(names) / 3:
                        lone = "it holds gaze, but no head's file beside it has the same trial in its name"
                        cause = f"there is no column {missing[0]!r}" if missing else lone
                        return InputError(file, f"{cause} (profile: {profile.name})", header.line)
        return None


def recordings_among(tables: Sequence[Path], top: Path, profile: Profile | None) -> list[Found]:
    """`top` is what the user named: a folder of any tables, or a file that must be a recording.

    Profiles saved beside a table, or above it as far as `top`, come before the built-in ones.
    """
    found: list[Found] = []
    for folder in dict.fromkeys(table.parent for table in tables):
        try:
            saved = (
                Profile.read(file)
                for file in _beside(folder, top)
                if file.name.casefold().endswith(PROFILE_ENDING)
            )
            contents = Folder(
                folder, [profile] if profile else [*saved, *built_in().values()], [top] * top.is_file()
            )
            found += [contents.recording_in(top)] if top.is_file() else contents.recordings()
        except InputError as problem:
            found.append(problem)
    return found


def read_found(found: Found, top: Path | None = None, *, with_room: bool = True) -> list[Trial]:
    """With the nearest room file, if any: `NAME.room.json` or `.csv`, or else `room.json` or `.csv`."""
    if isinstance(found, InputError):
        raise found
    trial, files = read_recording(found), _beside(found.path.parent, top or found.path)
    rooms = (
        file
        for stem in (f"{found.path.stem}.room", "room")
        for file in files
        if file.stem.casefold() == stem.casefold()
    )
    room = next((file for file in rooms if ROOM_NAME.fullmatch(file.name.casefold())), None)
    return [read_room(room).attach(trial) if room and with_room else trial]


def _pair(profile: Profile, head: Header, heads: Sequence[Header], eyes: Sequence[Header]) -> Found:
    if head in eyes:
        return Recording(profile, head, head)
    apart = [one for one in eyes if one not in heads]
    alone = len(apart) == len(heads) == 1 and not _identity(apart[0])  # such as a bare eyes.csv
    fitting = [one for one in apart if alone or _identity(one) == _identity(head)]
    if fitting or profile.eyes_optional or not profile.eyes:
        return Recording(profile, head, fitting[0] if fitting else None)
    missing = next(name for name in _gaze_names(profile) if not head.has([name]))
    cause = (
        f"neither it nor a file beside it with the same trial in its name has the gaze's column {missing!r}"
    )
    return InputError(head.path, cause, head.line)


def _identity(header: Header) -> list[str]:
    words = re.findall(r"[0-9]+|[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", header.path.stem).casefold())
    return [word.lstrip("0") for word in words if not ROLE_WORDS.fullmatch(word)]


def _head_names(profile: Profile) -> list[str]:
    return list(dict.fromkeys([profile.time.column, *map(column_of, profile.head_columns)]))


def _gaze_names(profile: Profile) -> list[str]:
    return list(
        dict.fromkeys([(profile.gaze_time or profile.time).column, *map(column_of, profile.gaze_columns)])
    )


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
