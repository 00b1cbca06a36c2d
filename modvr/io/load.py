"""Opening files and folders of trials."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from modvr.core.errors import InputError
from modvr.core.progress import Progress, silent
from modvr.core.trial import Study, Trial, label_order
from modvr.io.output import RECORDING_ENDINGS
from modvr.io.study_data import read_data_file


def sample_folder() -> Path:
    """The simulated study: inside the package once installed, and beside it in a checkout."""
    package = Path(__file__).parents[1]
    installed = package / "sample_data" / "study"
    return installed if installed.is_dir() else package.parent / "sample_data" / "study"


def load_study(paths: Sequence[Path], progress: Progress = silent) -> Study:
    """Every trial under the paths. A bad file is a problem of the study, and an error only if none opens."""
    files = {file.resolve(): file for path in paths for file in _files(path)}
    trials: dict[object, Trial] = {}
    problems: list[InputError] = []
    # Of two copies, the one with the plainer name is kept.
    for done, file in enumerate(sorted(files.values(), key=lambda file: (len(file.name), file))):
        progress(done, len(files))
        try:
            trial = _read(file)
        except InputError as problem:
            problems.append(problem)
            continue
        first = trials.setdefault((trial.fingerprint, trial.room.objects.tobytes()), trial)
        if first is not trial:
            problems.append(InputError(file, f"it is a copy of {first.path}"))
    if not trials:
        first_problem, more = (
            problems[0],
            f" (nor can {len(problems) - 1} more be opened)" * (len(problems) > 1),
        )
        raise InputError(first_problem.path, first_problem.cause + more, first_problem.line)
    ordered = sorted(
        trials.values(),
        key=lambda one: (one.simulated, *map(label_order, (one.subject, one.task, one.trial))),
    )
    return Study(ordered, problems)


def _files(path: Path) -> list[Path]:
    if not path.exists():
        raise InputError(path, "there is no such file or folder")
    files = list(_search(path)) if path.is_dir() else [path]
    if not files:
        raise InputError(path, "the folder holds no trials (files ending in .data or .trial.json)")
    return [_main_file(file) for file in files]


def _search(top: Path) -> Iterator[Path]:
    """Recordings under a folder, and any folder that cannot be listed, so that it is reported."""
    seen: set[Path] = set()
    closed: list[OSError] = []
    for folder, subfolders, names in os.walk(top, onerror=closed.append, followlinks=True):
        if (real := Path(folder).resolve()) in seen:
            subfolders.clear()
            continue
        seen.add(real)
        subfolders[:] = sorted(name for name in subfolders if not name.startswith("."))
        for name in names:
            if name.casefold().endswith(RECORDING_ENDINGS) and not name.startswith("."):
                yield Path(folder, name)
    yield from (Path(error.filename) for error in closed)


def _main_file(file: Path) -> Path:
    """A track stands for its trial, if it has one."""
    if file.suffix.casefold() != ".csv":
        return file
    from modvr.io.trial_format import TRACK_ENDING, TRIAL_ENDING, partner

    trial_file = partner(file, TRIAL_ENDING)
    return trial_file if file.name.casefold().endswith(TRACK_ENDING) and trial_file.exists() else file


def _read(file: Path) -> Trial:
    match file.suffix.casefold():
        case ".json":
            from modvr.io.trial_format import read_trial  # the study's files need no schemas loaded

            return read_trial(file)
        case ".csv":
            cause = "a table opens only as NAME.track.csv, with a NAME.trial.json beside it"
            raise InputError(file, f"this is not a whole trial: {cause}", 1)
        case _:
            return read_data_file(file)
