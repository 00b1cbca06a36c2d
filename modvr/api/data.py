"""Getting trials and fits in and out."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from modvr.analysis.summary import summarise
from modvr.api.options import PathLike, Trials, as_path, listed
from modvr.core.errors import ModvrError
from modvr.core.parameters import Fit
from modvr.core.progress import Progress, silent
from modvr.core.trial import Study, Trial
from modvr.io.cleaning.trial import clean as clean_trial
from modvr.io.load import Reading, load_study, sample_folder
from modvr.io.output import OVERWRITE, check_output, file_name

if TYPE_CHECKING:
    import pandas as pd


def load(
    *paths: PathLike,
    profile: PathLike | None = None,
    room: PathLike | None = None,
    room_axes: str | None = None,
    logs: bool = True,
    progress: Progress = silent,
) -> Study:
    """The trials and decision logs in files and folders; with no path, the simulated sample study."""
    reading = replace(reading_of(profile, room, room_axes), logs=logs)
    return load_study([as_path(path) for path in paths] or [sample_folder()], progress, reading)


def clean(trial: Trial) -> Trial:
    """A trial that a script made, cleaned as `load` cleans those that it reads.

    Its `findings` say what was done, and `track.raw` keeps the samples that were given.
    """
    return clean_trial(trial)


def reading_of(profile: PathLike | None, room: PathLike | None, room_axes: str | None) -> Reading:
    if room_axes and not room:
        raise ModvrError("the room's axes were given, but no room")
    if not (profile or room):
        return Reading()
    from modvr.io.profile import profile_from
    from modvr.io.room_table import read_room

    return Reading(
        profile=profile_from(Path(profile)) if profile else None,
        room=read_room(as_path(room), room_axes) if room else None,
    )


def info(trials: Trials) -> "pd.DataFrame":
    """A row of facts a trial, over the whole recording."""
    import pandas as pd

    return pd.DataFrame([summarise(trial) for trial in listed(trials)])


def save_fits(fits: Fit | Sequence[Fit], path: PathLike, *, overwrite: bool = False) -> None:
    from modvr.io.parameter_format import ParametersDocument

    check_output(as_path(path), overwrite=overwrite)
    ParametersDocument.of([fits] if isinstance(fits, Fit) else fits).write(as_path(path))


def load_fits(path: PathLike) -> list[Fit]:
    from modvr.io.parameter_format import read_fits

    return read_fits(as_path(path))


def save_trial(trial: Trial, path: PathLike, *, overwrite: bool = False) -> None:
    """Write a trial in modvr's own format: `NAME.trial.json` at `path`, and `NAME.track.csv` beside it."""
    from modvr.io.trial_format import write_trial

    write_trial(trial, as_path(path), overwrite=overwrite)


def convert(
    trials: Trials, folder: PathLike, *, overwrite: bool = False, progress: Progress = silent
) -> list[Path]:
    """Write trials in modvr's own format, named after their labels, and return their JSON files."""
    trials, names = listed(trials), Counter[str]()
    paths = []
    for trial in trials:
        whose = trial.path.absolute().parent.name if trial.subject is None and trial.path else trial.subject
        labels = [str(part) for part in (whose, trial.trial, trial.task) if part is not None]
        name = file_name("_".join(labels))
        names[name.casefold()] += 1
        paths.append(
            as_path(folder)
            / f"{name}{f' ({names[name.casefold()]})' * (names[name.casefold()] > 1)}.trial.json"
        )
    if not overwrite and (old := next(filter(Path.exists, paths), None)):
        raise ModvrError(f"{old} exists; choose another folder, or allow it with {OVERWRITE}")
    for done, (trial, path) in enumerate(zip(trials, paths, strict=True)):
        progress(done, len(trials))
        save_trial(trial, path, overwrite=overwrite)
    return paths


def download(folder: PathLike | None = None, *, url: str | None = None, progress: Progress = silent) -> Path:
    """Fetch the 448 published trials, or those still missing, and return their folder."""
    from modvr.io.download import download_study

    return download_study(None if folder is None else as_path(folder), url, progress)
