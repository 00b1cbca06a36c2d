"""The Python API. The command line calls these same functions."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from modvr.analysis.evaluation import evaluate_group
from modvr.analysis.summary import summarise
from modvr.core.checks import Check
from modvr.core.errors import ModvrError
from modvr.core.parallel import each
from modvr.core.parameters import Fit, Parameters, fit_for
from modvr.core.progress import Progress, silent
from modvr.core.trial import Study, Trial
from modvr.export.job import DEFAULT_FPS, DEFAULT_SIZE, Export
from modvr.gui.probe import start_display_probe
from modvr.io.load import load_study, sample_folder
from modvr.io.output import check_output
from modvr.irl.fit import check_model, fit_walks
from modvr.irl.training import Training, given, groups, train_for, why_unusable
from modvr.replay.pace import Alignment, Pace
from modvr.replay.replay import Policy
from modvr.replay.view import Camera, Layout, View, choose, layers_with
from modvr.scene.probe import check_opengl, start_opengl_probe
from modvr.sim.agent import Agents
from modvr.sim.values import STEP_M
from modvr.sim.walk import Walk

if TYPE_CHECKING:
    import pandas as pd

PathLike = str | os.PathLike[str]
Trials = Trial | Iterable[Trial]
ParameterSource = Parameters | Fit | Sequence[Fit] | PathLike

FIT_S = 0.03
"""Roughly one fit's time, for judging whether work is worth spreading over the cores."""


def load(*paths: PathLike, progress: Progress = silent) -> Study:
    """The trials in files and folders; with no path, the simulated sample study."""
    return load_study([Path(path).expanduser() for path in paths] or [sample_folder()], progress)


def info(trials: Trials) -> "pd.DataFrame":
    """A row of facts a trial, over the whole recording."""
    return _table([summarise(trial) for trial in _listed(trials)])


def fit(trials: Trials, *, model: str = "paper", progress: Progress = silent) -> list[Fit]:
    """One maximum-likelihood fit for each subject and task."""
    check_model(model)
    parts = [[Walk.of(trial) for trial in group] for group in _usable_groups(_listed(trials))]
    return each(fit_walks, parts, progress, expected_s=FIT_S * len(parts))


def evaluate(trials: Trials, *, model: str = "paper", progress: Progress = silent) -> "pd.DataFrame":
    """A row a trial, held out from a fit to that person's other trials of the task, beside baselines."""
    check_model(model)
    parts = [group for group in _usable_groups(_listed(trials)) if len(group) > 1]
    if not parts:
        raise ModvrError("no trial can be held out: that takes two or more trials of one subject and task")
    results = each(evaluate_group, parts, progress, expected_s=FIT_S * sum(map(len, parts)))
    return _table([row for rows in results for row in rows])


def left_out(trials: Trials, *, held_out: bool = False) -> dict[Trial, str]:
    """The trials that `fit` passes over, or with `held_out` that `evaluate` does, each with the reason."""
    trials = _listed(trials)
    reasons = {trial: reason for trial in trials if (reason := why_unusable(trial))}
    if held_out:
        alone = (group[0] for group in groups(t for t in trials if t not in reasons) if len(group) == 1)
        reasons |= dict.fromkeys(alone, "there is no other trial of its subject and task to fit to")
    return reasons


def simulate(
    trial: Trial, parameters: ParameterSource, *, runs: int | None = None, seed: int = 0
) -> "pd.DataFrame":
    """Routes of agents that set out as the person did: one greedy run, or `runs` softmax ones."""
    import pandas as pd

    walk = Walk.of(trial)
    agents = Agents.beside(
        walk,
        _supplied(trial, parameters).parameters,
        runs=1 if runs is None else runs,
        seed=None if runs is None else seed,
    )
    finished, pace = agents.finish(), Pace(walk, Alignment.SPEED)
    points = [len(run.route) for run in finished]
    x, y = np.concatenate([run.route for run in finished]).T
    return pd.DataFrame(
        {
            "run": np.repeat(np.arange(len(finished)), points),
            "t": pace.departure
            + STEP_M / pace.speed * np.concatenate([np.arange(count) for count in points]),
            "x": x,
            "y": y,
            "outcome": np.repeat([run.outcome.value for run in finished], points),
            "simulated": True,
        }
    )


def render(
    trial: Trial,
    path: PathLike,
    *,
    study: Iterable[Trial] = (),
    parameters: ParameterSource | None = None,
    size: tuple[int, int] = DEFAULT_SIZE,
    fps: float = DEFAULT_FPS,
    start: float | None = None,
    end: float | None = None,
    layout: str = Layout.SIDE_BY_SIDE,
    camera: str = Camera.OVERVIEW,
    layers: Iterable[str] = (),
    seed: int | None = None,
    align: str = Alignment.SPEED,
    overwrite: bool = False,
    progress: Progress = silent,
) -> Export:
    """Write a video or a still, by the path's ending, and return the record of what was made.

    Without `parameters` the agent is fitted to the other trials in `study`, as in the window.
    """
    path = Path(path).expanduser()
    check_output(path, overwrite=overwrite, inputs=[trial.path])
    if parameters is not None:
        training: Training | None = _supplied(trial, parameters)
    else:
        training = None if why_unusable(trial) else train_for(trial, list(study))
    changes = layers.split(",") if isinstance(layers, str) else layers
    view = View(choose(Layout, layout), choose(Camera, camera), layers_with(changes))
    job = Export(path, trial, training, Policy(seed, choose(Alignment, align)), view, size, fps, start, end)
    job.times(job.replay())
    check_opengl().require()
    from modvr.export.render import render as carry_out

    carry_out(job, progress)
    return job


def save_fits(fits: Sequence[Fit], path: PathLike, *, overwrite: bool = False) -> None:
    from modvr.io.parameter_format import ParametersDocument

    check_output(Path(path), overwrite=overwrite)
    ParametersDocument.of(fits).write(Path(path))


def load_fits(path: PathLike) -> list[Fit]:
    from modvr.io.parameter_format import read_fits

    return read_fits(Path(path))


def save_trial(trial: Trial, path: PathLike, *, overwrite: bool = False) -> None:
    """Write a trial in modvr's own format: `NAME.trial.json` at `path`, and `NAME.track.csv` beside it."""
    from modvr.io.trial_format import write_trial

    write_trial(trial, Path(path), overwrite=overwrite)


def download(folder: PathLike | None = None, *, url: str | None = None, progress: Progress = silent) -> Path:
    """Fetch the 448 published trials, or those still missing, and return their folder."""
    from modvr.io.download import download_study

    return download_study(None if folder is None else Path(folder), url, progress)


def doctor() -> list[Check]:
    """Whether this computer can show the window, draw, and encode video."""
    probes = start_display_probe(), start_opengl_probe()
    from modvr.export.video import check_encoder

    return [*(probe.result() for probe in probes), check_encoder()]


def show(*paths: PathLike) -> None:
    """Open the window on files and folders, or on the samples, and return when it is closed."""
    display, opengl = start_display_probe(), start_opengl_probe()
    study = load(*paths)
    display.result().require()
    from modvr.gui.app import run

    opengl.result().require()
    # The samples open on the task that has every module at work.
    run(study, study[0] if paths else study.select(task=4)[0])


def _listed(trials: Trials) -> list[Trial]:
    return [trials] if isinstance(trials, Trial) else list(trials)


def _usable_groups(trials: Sequence[Trial]) -> list[list[Trial]]:
    unusable = left_out(trials)
    if len(unusable) == len(trials):
        cause = next(
            (f"in {trial.name}, {reason}" for trial, reason in unusable.items()), "no trial was given"
        )
        raise ModvrError(f"there is nothing to fit: {cause}")
    return groups(trial for trial in trials if trial not in unusable)


def _supplied(trial: Trial, source: ParameterSource) -> Training:
    if isinstance(source, str | os.PathLike):
        fits, name = load_fits(source), Path(source).name
    else:
        one = Fit(source) if isinstance(source, Parameters) else source
        fits, name = [one] if isinstance(one, Fit) else list(one), "a script"
    chosen = fit_for(trial, fits)
    check_model(chosen.model)
    return given(trial, chosen, name)


def _table(rows: list[dict[str, object]]) -> "pd.DataFrame":
    import pandas as pd

    return pd.DataFrame(rows)
