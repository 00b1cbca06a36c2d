"""Getting trials and fits in and out."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

lazy import pandas as pd

from modvr.analysis.summary import summarise
from modvr.api.notices import report_opened
from modvr.api.options import PathLike, Trials, as_path, listed
from modvr.core.errors import ModvrError
from modvr.core.parameters import Fit
from modvr.core.progress import Progress, silent
from modvr.core.trial import Study, Trial
from modvr.io.cleaning.trial import clean as clean_trial
from modvr.io.load import Reading, load_study, sample_folder
from modvr.io.output import OVERWRITE, check_output, file_name
from modvr.irl import registry


def load(
    *paths: PathLike,
    profile: PathLike | None = None,
    room: PathLike | None = None,
    room_axes: str | None = None,
    logs: bool = True,
    progress: Progress = silent,
) -> Study:
    """Open the trials and decision logs in some files and folders, and clean them.

    Args:
        *paths: Files, or folders to search with their subfolders. With none, it opens the simulated samples.
        profile: The file, or the built-in name, of a profile that says what a table's columns are. It is not
            needed for a known tracker's tables, or if a profile is saved beside the tables.
        room: A room's file, or a scene as glTF, GLB or OBJ, to attach to every trial.
        room_axes: The program whose axes the room's table or the scene is in, such as "unity".
        logs: Whether to open decision logs (.dis) too.
        progress: Called with the number of files done, and their total.

    Returns:
        A `Study`, which is a sequence of trials in metres and seconds, with z up. Its `problems` are the
        files that could not be opened, and its `cautions` say what is doubtful about the rest. Both are
        also printed on standard error.

    Example:
        >>> trial = modvr.load().select(subject="S1", task=4)[0]
        >>> trial.track.position.shape[1]  # a row of x and y for each sample
        2
    """
    reading = replace(reading_of(profile, room, room_axes), logs=logs)
    study = load_study([as_path(path) for path in paths] or [sample_folder()], progress, reading)
    report_opened(study)
    return study


def clean(trial: Trial) -> Trial:
    """Clean a trial that a script made, as `load` cleans those that it reads.

    Args:
        trial: The trial, which is not changed.

    Returns:
        A trial whose `findings` say what was done, and whose `track.raw` keeps the samples that were given.

    Example:
        >>> import numpy as np
        >>> from dataclasses import replace
        >>> t = np.arange(100) / 30
        >>> position = np.column_stack([t - 2, np.zeros(100)])
        >>> position[50, 1] = 3  # the tracker leaps aside for one sample
        >>> made = replace(modvr.load()[0], track=modvr.Track(t, position))
        >>> int(modvr.clean(made).track.tracked.sum())
        99
    """
    return clean_trial(trial)


def load_plugin(path: PathLike) -> None:
    """Run a Python file, and take up the modules and models that it defines.

    Its modules are then part of every fit of a model that takes modules, and its models can be
    chosen by name.

    Args:
        path: The file. It is run as any script is, so it must be one that you trust.

    Example:
        >>> folder = modvr.copy_examples("tutorial")
        >>> modvr.load_plugin(folder / "examples" / "own_model.py")
        >>> (homing,) = modvr.fit(modvr.load()[0], model="homing")
        >>> list(homing.numbers)
        ['share']
    """
    registry.load_plugin(as_path(path))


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


def info(trials: Trials) -> pd.DataFrame:
    """List the facts of each recording.

    Args:
        trials: A trial, several, or a `Study`.

    Returns:
        A table with a row for each trial. It has the trial's labels, `samples`, `duration_s` in seconds,
        `walked_m` in metres, the number of objects touched of each kind, the quality of the tracking, and
        the `findings` of cleaning.

    Example:
        >>> facts = modvr.info(modvr.load())
        >>> metres_by_task = facts.groupby("task").walked_m.mean()
    """

    return pd.DataFrame([summarise(trial) for trial in listed(trials)])


def save_fits(fits: Fit | Sequence[Fit], path: PathLike, *, overwrite: bool = False) -> None:
    """Write fits to a JSON file. It names any plug-in that they need, and holds no code.

    Args:
        fits: One fit, or several.
        path: The file.
        overwrite: Whether to replace a file that is there.

    Example:
        >>> modvr.save_fits(modvr.fit(modvr.load().select(subject="S1")), "fits.json")
    """
    from modvr.io.parameter_format import ParametersDocument

    check_output(as_path(path), overwrite=overwrite)
    ParametersDocument.of([fits] if isinstance(fits, Fit) else fits).write(as_path(path))


def load_fits(path: PathLike) -> list[Fit]:
    """Read the fits that `save_fits` or `modvr fit` wrote. No code is run.

    Args:
        path: The JSON file.

    Returns:
        The fits, in the order in which they were saved.

    Example:
        >>> modvr.save_fits(modvr.fit(modvr.load().select(subject="S1")), "fits.json")
        >>> [fit.task for fit in modvr.load_fits("fits.json")]
        [1, 2, 3, 4]
    """
    from modvr.io.parameter_format import read_fits

    return read_fits(as_path(path))


def save_trial(trial: Trial, path: PathLike, *, overwrite: bool = False) -> None:
    """Write a trial in modvr's own format.

    Args:
        trial: The trial.
        path: Its file, `NAME.trial.json`. Its samples go beside that, in `NAME.track.csv`.
        overwrite: Whether to replace files that are there.

    Example:
        >>> modvr.save_trial(modvr.load()[0], "walk.trial.json")
        >>> modvr.load("walk.trial.json")[0].subject
        'S1'
    """
    from modvr.io.trial_format import write_trial

    write_trial(trial, as_path(path), overwrite=overwrite)


def convert(
    trials: Trials, folder: PathLike, *, overwrite: bool = False, progress: Progress = silent
) -> list[Path]:
    """Write trials in modvr's own format, named after their labels.

    Args:
        trials: A trial, several, or a `Study`.
        folder: Where to write them.
        overwrite: Whether to replace files that are there.
        progress: Called with the number of trials done, and their total.

    Returns:
        The path of each trial's `.trial.json` file.

    Example:
        >>> paths = modvr.convert(modvr.load().select(subject="S1", task=4), "converted")
        >>> paths[0].name
        'S1_10_4.trial.json'
    """
    trials = listed(trials)
    names = Counter[str]()
    paths = []
    for trial in trials:
        whose = trial.path.absolute().parent.name if trial.subject is None and trial.path else trial.subject
        labels = [str(part) for part in (whose, trial.trial, trial.task) if part is not None]
        name = file_name("_".join(labels))
        names[name.casefold()] += 1
        if (repeats := names[name.casefold()]) > 1:
            name += f" ({repeats})"
        paths.append(as_path(folder) / f"{name}.trial.json")
    if not overwrite and (old := next(filter(Path.exists, paths), None)):
        raise ModvrError(f"{old} exists; choose another folder, or allow it with {OVERWRITE}")
    for done, (trial, path) in enumerate(zip(trials, paths, strict=True)):
        progress(done, len(trials))
        save_trial(trial, path, overwrite=overwrite)
    return paths


def copy_examples(folder: PathLike) -> Path:
    """Copy the example scripts, plug-ins and profiles, and the simulated samples, into a folder.

    Args:
        folder: Where to put `examples` and `sample_data`. Neither may be there already.

    Returns:
        The folder.

    Example:
        >>> folder = modvr.copy_examples("tutorial")
        >>> len(modvr.load(folder / "examples" / "lab"))
        2
    """
    from modvr.io.examples import copy_into

    copy_into(as_path(folder))
    return as_path(folder)


def download(folder: PathLike | None = None, *, url: str | None = None, progress: Progress = silent) -> Path:
    """Fetch the 448 published trials, or those that are still missing.

    Args:
        folder: Where to keep them; by default the user's data folder.
        url: Another address to fetch them from.
        progress: Called with the number of files done, and their total.

    Returns:
        The folder that holds them.

    Example:
        >>> trials = modvr.load(modvr.download("trials"))
    """
    from modvr.io.download import download_study

    return download_study(None if folder is None else as_path(folder), url, progress)
