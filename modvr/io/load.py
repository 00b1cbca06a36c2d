"""Opening files and folders."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from modvr.core.decisions import DecisionLog
from modvr.core.errors import InputError
from modvr.core.progress import Progress, silent
from modvr.core.trial import Study, Trial, copies, label_order
from modvr.io.decision_log import LOG_ENDINGS, read_log
from modvr.io.output import RECORDING_ENDINGS
from modvr.io.study_data import read_data_file


def sample_folder() -> Path:
    """The simulated study: inside the package once installed, and beside it in a checkout."""
    package = Path(__file__).parents[1]
    installed = package / "sample_data" / "study"
    return installed if installed.is_dir() else package.parent / "sample_data" / "study"


def load_study(paths: Sequence[Path], progress: Progress = silent, *, logs: bool = False) -> Study:
    """Every trial under the paths, and with `logs` every decision log.

    A bad file is a problem of the study, and an error only if nothing opens.
    """
    endings = RECORDING_ENDINGS + LOG_ENDINGS * logs
    files = {file.resolve(): file for path in paths for file in _files(path, endings)}
    trials: list[Trial] = []
    found_logs: list[DecisionLog] = []
    problems: list[InputError] = []
    # Of two copies, the one with the plainer name is kept.
    for done, file in enumerate(sorted(files.values(), key=lambda file: (len(file.name), file))):
        progress(done, len(files))
        for found in _read(file, logs):
            if isinstance(found, InputError):
                problems.append(found)
            elif isinstance(found, DecisionLog):
                found_logs.append(found)
            else:
                trials.append(found)
    if not trials and not found_logs:
        more = f" (nor can {len(problems) - 1} more be opened)" * (len(problems) > 1)
        raise InputError(problems[0].path, problems[0].cause + more, problems[0].line)
    repeats = copies(trials)
    problems += [
        _about(copy, f"is a copy of all or part of {original.path}") for copy, original in repeats.items()
    ]
    ordered = sorted(
        (trial for trial in trials if trial not in repeats),
        key=lambda one: (one.simulated, *map(label_order, (one.subject, one.task, one.trial))),
    )
    found_logs.sort(key=lambda log: label_order(str(log.path)))
    return Study(ordered, problems, list(_cautions(ordered)), found_logs)


def _about(trial: Trial, cause: str) -> InputError:
    return InputError(trial.path or Path(), f"trial {trial.trial} {cause}")


def _cautions(trials: Sequence[Trial]) -> Iterator[InputError]:
    named: dict[object, Trial] = {}
    for trial in trials:
        if trial.short_of_goal_m:
            yield _about(
                trial,
                f"ends {trial.short_of_goal_m:.1f} m from its goal, after {len(trial.track)} samples; "
                "is it cut off?",
            )
        first = named.setdefault((trial.subject, trial.task, trial.trial), trial)
        if first is not trial and trial.subject is not None:
            yield _about(
                trial,
                f"has the subject, task and number of another walk, in {first.path}; is it the same person?",
            )


def _files(path: Path, endings: tuple[str, ...]) -> list[Path]:
    if not path.exists():
        raise InputError(path, "there is no such file or folder")
    files = list(_search(path, endings)) if path.is_dir() else [path]
    if not files:
        raise InputError(path, f"the folder holds no trials (files ending in {', '.join(endings)})")
    return [_main_file(file) for file in files]


def _search(top: Path, endings: tuple[str, ...]) -> Iterator[Path]:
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
            if name.casefold().endswith(endings) and not name.startswith("."):
                yield Path(folder, name)
    yield from (Path(error.filename) for error in closed)


def _main_file(file: Path) -> Path:
    """A track stands for its trial, if it has one."""
    if file.suffix.casefold() != ".csv":
        return file
    from modvr.io.trial_format import TRACK_ENDING, TRIAL_ENDING, partner

    trial_file = partner(file, TRIAL_ENDING)
    return trial_file if file.name.casefold().endswith(TRACK_ENDING) and trial_file.exists() else file


def _read(file: Path, logs: bool) -> list[Trial | DecisionLog | InputError]:
    """Readers that are slow to import are imported only for their own files."""
    name = file.name.casefold()
    try:
        if name.endswith(LOG_ENDINGS):
            return [
                read_log(file)
                if logs
                else InputError(file, "a decision log has no room or route; only `fit` reads it")
            ]
        if name.endswith(".json"):
            from modvr.io.trial_format import read_trial

            return [read_trial(file)]
        if name.endswith(".mat"):
            from modvr.io.study_matlab import read_matlab

            return list(read_matlab(file))
        if name.endswith(".csv"):
            cause = "a table opens only as NAME.track.csv, with a NAME.trial.json beside it"
            return [InputError(file, f"this is not a whole trial: {cause}", 1)]
        return [read_data_file(file)]
    except InputError as problem:
        return [problem]
