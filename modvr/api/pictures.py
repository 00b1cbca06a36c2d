"""The window, videos and stills."""

from collections.abc import Iterable
from typing import Unpack

from modvr.analysis.looking import TOLERANCE_DEG, checked_tolerance
from modvr.api.data import load
from modvr.api.options import Options, ParameterSource, PathLike, as_path, method_of, supplied
from modvr.core.checks import Check
from modvr.core.errors import UnknownTableError
from modvr.core.progress import Progress, silent
from modvr.core.trial import Trial
from modvr.export.job import DEFAULT_FPS, DEFAULT_SIZE, Export
from modvr.gui.probe import start_display_probe
from modvr.io.output import check_output
from modvr.irl.fit import why_unusable
from modvr.irl.training import Training, train_for
from modvr.replay.pace import Alignment
from modvr.replay.replay import Manner
from modvr.replay.view import Camera, Layout, View, choose, layers_with
from modvr.scene.probe import check_opengl, start_opengl_probe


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
    tolerance_deg: float = TOLERANCE_DEG,
    seed: int | None = None,
    align: str = Alignment.SPEED,
    overwrite: bool = False,
    progress: Progress = silent,
    **options: Unpack[Options],
) -> Export:
    """Write a video or a still, by the path's ending, and return the record of what was made.

    Without `parameters` the agent is fitted to the other trials in `study`, as in the window.
    """
    path = as_path(path)
    check_output(path, overwrite=overwrite, inputs=trial.files)
    if parameters is not None:
        training: Training | None = supplied(trial, parameters, options)
    else:
        method = method_of(options)
        training = None if why_unusable(trial, method) else train_for(trial, list(study), method)
    changes = layers.split(",") if isinstance(layers, str) else layers
    view = View(
        choose(Layout, layout),
        choose(Camera, camera),
        layers_with(changes),
        tolerance_deg=checked_tolerance(tolerance_deg),
    )
    job = Export(path, trial, training, Manner(seed, choose(Alignment, align)), view, size, fps, start, end)
    job.times(job.replay())
    check_opengl().require()
    from modvr.export.render import render as carry_out

    carry_out(job, progress)
    return job


def doctor() -> list[Check]:
    """Whether this computer can show the window, draw, and encode video."""
    probes = start_display_probe(), start_opengl_probe()
    from modvr.export.video import check_encoder

    return [*(probe.result() for probe in probes), check_encoder()]


def show(
    *paths: PathLike,
    profile: PathLike | None = None,
    room: PathLike | None = None,
    room_axes: str | None = None,
    **options: Unpack[Options],
) -> None:
    """Open the window on files and folders, or on the samples, and return when it is closed."""
    method = method_of(options)
    display, opengl = start_display_probe(), start_opengl_probe()
    try:
        study, unknown = load(*paths, profile=profile, room=room, room_axes=room_axes, logs=False), None
    except UnknownTableError as error:  # the window can ask what it holds
        study, unknown, paths = load(), error.path, ()
    display.result().require()
    from modvr.gui.app import run

    opengl.result().require()
    # The samples open on the task that has every module at work.
    run(study, study[0] if paths else study.select(task=4)[0], method, unknown)
