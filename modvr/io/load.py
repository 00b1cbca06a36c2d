"""Opening files and folders."""

import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

from modvr.core.decisions import DecisionLog
from modvr.core.errors import InputError
from modvr.core.findings import Finding, FindingKind
from modvr.core.memory import release_after
from modvr.core.progress import Progress, silent
from modvr.core.trial import Study, Trial, copies, label_order
from modvr.io.cleaning.trial import clean
from modvr.io.decision_log import LOG_ENDINGS, read_log
from modvr.io.output import RECORDING_ENDINGS, TABLE_ENDINGS
from modvr.io.settling import Cleaned, cleaned_trials, in_their_rooms
from modvr.io.study_data import read_data_file

if TYPE_CHECKING:  # a dataclass reads its annotations, and so would set off a lazy import
    from modvr.io.profile import Profile
    from modvr.io.room_file import RoomFile
    from modvr.io.room_table import RoomTable

WHOLE_TRIAL_ENDINGS = (".data", ".trial.json")
FIRST_FILES = 24
MANY_FILES = 60


def sample_folder() -> Path:
    """The simulated study: inside the package once installed, and beside it in a checkout."""
    package = Path(__file__).parents[1]
    installed = package / "sample_data" / "study"
    return installed if installed.is_dir() else package.parent / "sample_data" / "study"


@dataclass(frozen=True)
class Reading:
    """How files are read."""

    logs: bool = False
    profile: Profile | None = None
    """For tables; without one they are recognised by their columns."""
    room: RoomFile | RoomTable | None = None
    """For every trial; without one a table has the room file beside it, if there is one."""


Found = Cleaned | DecisionLog | InputError


def load_study(paths: Sequence[Path], progress: Progress = silent, reading: Reading | None = None) -> Study:
    """Everything under the paths. A bad file is a problem, and an error only if nothing opens."""
    reading = reading or Reading()
    sources = {key: source for path in paths for key, source in _sources(path, reading)}
    found: list[Found] = []
    # Of two copies, the one with the plainer name is kept.
    for done, file in enumerate(sorted(sources, key=lambda file: (len(file.name), file))):
        progress(done, len(sources))
        try:
            found += sources[file]()
        except InputError as problem:
            found.append(problem)
    return study_of(found, reading)


def first_files(paths: Sequence[Path]) -> list[Path]:
    """The first few of a great many files that each hold whole trials; or none, if there are not so many.

    No folder is searched further than it takes to tell.
    """
    found = (
        file for path in paths for file in (_search(path, WHOLE_TRIAL_ENDINGS) if path.is_dir() else [path])
    )
    whole = (file for file in found if file.name.casefold().endswith(WHOLE_TRIAL_ENDINGS))
    files = list(islice(whole, MANY_FILES))
    return files[:FIRST_FILES] if len(files) == MANY_FILES else []


def study_of(found: Sequence[Found], reading: Reading) -> Study:
    """What was read, with rooms attached, copies left out, and a caution for whatever is doubtful."""
    placed = list(in_their_rooms([one for one in found if isinstance(one, Cleaned)], reading.room))
    trials = [one for one in placed if isinstance(one, Trial)]
    found_logs = [one for one in found if isinstance(one, DecisionLog)]
    problems = [one for one in [*found, *placed] if isinstance(one, InputError)]
    if not trials and not found_logs:
        more = f" (nor can {len(problems) - 1} more be opened)" if len(problems) > 1 else ""
        raise type(problems[0])(problems[0].path, problems[0].cause + more, problems[0].line)
    repeats = copies(trials)
    problems += [
        _about(copy, f"is a copy of all or part of {original.path}") for copy, original in repeats.items()
    ]
    ordered = sorted(
        (trial for trial in trials if trial not in repeats),
        key=lambda one: (one.simulated, *map(label_order, (one.subject, one.task, one.trial))),
    )
    found_logs.sort(key=lambda log: label_order(str(log.path)))
    release_after(sum(len(trial.track) for trial in ordered))
    return Study(ordered, problems, list(cautions_about(ordered)), found_logs)


def _about(trial: Trial, cause: str) -> InputError:
    return InputError(trial.path or Path(), f"trial {trial.trial} {cause}")


def cautions_about(trials: Sequence[Trial]) -> Iterator[InputError]:
    named: dict[object, Trial] = {}
    about_rooms: set[Finding] = set()
    for trial in trials:
        yield from (_about(trial, str(one)) for one in trial.findings if one not in about_rooms)
        about_rooms |= {
            one for one in trial.findings if one.kind is FindingKind.ROOM
        }  # once for all its trials
        if trial.short_of_goal_m:
            yield _about(
                trial,
                f"ends {trial.short_of_goal_m:.1f} m from its goal, after {len(trial.track)} samples; "
                "is it cut off?",
            )
        if trial.caution:
            yield _about(trial, trial.caution)
        if trial.track.gaze and not trial.track.gaze.valid.any():
            yield _about(trial, "has no valid gaze: every sample of it is marked invalid")
        first = named.setdefault((trial.subject, trial.task, trial.trial), trial)
        if first is not trial and trial.subject is not None:
            yield _about(
                trial,
                f"has the subject, task and number of another walk, in {first.path}; is it the same person?",
            )


def _sources(path: Path, reading: Reading) -> Iterator[tuple[Path, Callable[[], Sequence[Found]]]]:
    """Each thing to read, under its main file's real path, so that it is read once however it was reached."""
    if not path.exists():
        raise InputError(path, "there is no such file or folder")
    endings = RECORDING_ENDINGS + LOG_ENDINGS if reading.logs else RECORDING_ENDINGS
    files = list(_search(path, endings + TABLE_ENDINGS)) if path.is_dir() else [path]
    # A file named outright with a profile is a table, whatever its ending.
    kinds = TABLE_ENDINGS + (("",) if reading.profile and path.is_file() else ())
    tables = [
        file
        for file in files
        if (name := file.name.casefold()).endswith(kinds) and not name.endswith(endings)
    ]
    own = [_main_file(file) for file in sorted(set(files) - set(tables))]
    yield from ((file.resolve(), partial(_read, file, reading.logs)) for file in own)
    recordings = []
    if tables:
        from modvr.io.recognise import recordings_among

        recordings = recordings_among(tables, path, reading.profile)
        yield from ((found.path.resolve(), partial(cleaned_trials, found, path)) for found in recordings)
    if not own and not recordings:
        advice = (
            "; give its tables a --profile, or open one on its own to see why or to import it"
            if tables
            else ""
        )
        raise InputError(
            path,
            f"the folder holds no trials (files ending in {', '.join(endings)}, or known tables){advice}",
        )


def _search(top: Path, endings: tuple[str, ...]) -> Iterator[Path]:
    """Recordings under a folder, and any folder that cannot be listed, so that it is reported."""
    seen: set[Path] = set()
    closed: list[OSError] = []
    for folder, subfolders, names in os.walk(top, onerror=closed.append, followlinks=True):
        if (real := Path(folder).resolve()) in seen:
            subfolders.clear()
            continue
        seen.add(real)
        subfolders[:] = sorted((name for name in subfolders if not name.startswith(".")), key=label_order)
        wanted = [name for name in names if name.casefold().endswith(endings) and not name.startswith(".")]
        yield from (Path(folder, name) for name in sorted(wanted, key=label_order))
    yield from (Path(error.filename) for error in closed)


def _main_file(file: Path) -> Path:
    """A track or gaze file stands for its trial, if it has one."""
    if file.suffix.casefold() != ".csv":
        return file
    from modvr.io.trial_format import TRIAL_ENDING, partner

    trial_file = partner(file, TRIAL_ENDING)
    return trial_file if trial_file.exists() else file


def _read(file: Path, logs: bool) -> Sequence[Found]:
    """Readers that are slow to import are imported only for their own files."""
    name = file.name.casefold()
    if name.endswith(LOG_ENDINGS):
        if not logs:
            raise InputError(file, "a decision log has no room or route; only `fit` reads it")
        return [read_log(file)]
    if name.endswith(".json"):
        from modvr.io.trial_format import read_trial

        return [Cleaned(clean(read_trial(file)))]
    if name.endswith(".mat"):
        from modvr.io.study_matlab import read_matlab

        return [Cleaned(clean(one)) if isinstance(one, Trial) else one for one in read_matlab(file)]
    if name.endswith(".csv"):
        raise InputError(
            file, "this is not a whole trial: the NAME.trial.json that belongs beside it is missing", 1
        )
    return [Cleaned(clean(read_data_file(file)))]
