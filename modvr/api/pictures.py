"""The window, videos and stills."""

import math
import os
from collections.abc import Iterable
from dataclasses import fields, replace
from functools import partial
from pathlib import Path
from typing import Any, Unpack, cast

from modvr.analysis.gaze.thresholds import Thresholds
from modvr.analysis.scores import ScoreBook
from modvr.api.data import reading_of
from modvr.api.options import (
    Options,
    ParameterSource,
    PathLike,
    Trials,
    as_path,
    check_names,
    listed,
    method_of,
    supplied,
)
from modvr.background.checks import Check
from modvr.background.importing import import_pyvista, importing_quickly
from modvr.core.errors import MissingDataError, ModvrError, UnknownTableError
from modvr.core.progress import Progress, silent
from modvr.core.trial import Trial
from modvr.export.film import Film
from modvr.export.job import DECK, FIGURES, Export, Panel, Settings, in_grid_order
from modvr.gui.probe import asked_host, start_display_probe, start_frame_probe
from modvr.io.load import sample_folder
from modvr.io.origin import Origin
from modvr.irl.method import model_of
from modvr.render.probe import check_opengl, start_opengl_probe
from modvr.replay.charts.catalogue import entry_named
from modvr.replay.pace import Alignment
from modvr.replay.scenario import Bookmark, Scenario, others_in_room
from modvr.replay.talk import MissingPluginError, Talk, split_talk
from modvr.replay.view import Camera, Layout, Scope, View, choose, layers_with
from modvr.sim.modules import modules_of
lazy from modvr.export.batch import Batch


class PictureOptions(Options, total=False):
    parameters: ParameterSource | None
    seed: int | None
    align: str
    layout: str
    camera: str
    whole_floor: bool
    layers: Iterable[str]
    surface: str
    result: str
    scope: str
    beside: Iterable[str]
    tolerance_deg: float
    thresholds: Thresholds
    stretch_s: tuple[float, float]
    caption: str
    light: bool
    colour_blind: bool
    large: bool
    size: tuple[int, int]
    fps: float
    start: float | None
    end: float | None
    speed: float
    hold: float
    turntable: bool
    panels: Iterable[str]
    sounds: bool
    transparent: bool
    frame_times: bool
    film: bool
    width_mm: float
    height_mm: float | None


def render(
    trial: Trials | PathLike,
    path: PathLike,
    *,
    study: Iterable[Trial] = (),
    bookmark: int | None = None,
    data: Iterable[PathLike] = (),
    overwrite: bool = False,
    progress: Progress = silent,
    **options: Unpack[PictureOptions],
) -> Export:
    """Write a video, a still, a figure or a deck. The path's ending says which.

    Args:
        trial: A trial; several trials, for a figure's grid or a deck; or the path of a session. For a
            session, the options change what it shows, and a deck has a slide for each bookmark.
        path: The file to write: an .mp4, .mov, .webm, .gif, .png, .jpg, .svg, .pdf or .pptx.
        study: The trials that the agent is fitted to, unless `parameters` is given. The trial that is shown
            is held out from them. With neither, the agent is fitted to that trial, and is labelled so.
        bookmark: Which of a session's bookmarks to show, counted from 1.
        data: Where a session's trials are, if they have moved.
        overwrite: Whether to replace a file that is there.
        progress: Called with the number of frames done, and their total.
        **options: The model and its settings, which `help(modvr)` describes, and those of `modvr render`.
            The commonest are `size` in pixels, `fps`, `width_mm` for a figure, `start` and `end` in
            seconds, `speed`, `layout`, `camera`, `layers`, `panels`, `caption`, `result` and `parameters`.

    Returns:
        A record of what was made, with its `path`.

    Example:
        >>> study = modvr.load()
        >>> made = modvr.render(study[0], "walk.mp4", study=study, start=5, end=8, layers=["value"])
    """
    path = as_path(path)
    is_deck = path.suffix.casefold() == DECK
    if is_deck:
        options = {"large": True, **options}
    if isinstance(trial, str | os.PathLike):
        from modvr.replay.talk_format import read_talk

        talk = read_talk(
            as_path(trial), [as_path(one) for one in data], method=method_of(_model_options(options))
        )
        film = options.get("film", False)
        scenes = _chosen_scenes(talk, bookmark, of_all=film or (is_deck and bookmark is None))
        trials = talk.study.trials
    elif bookmark is not None or options.get("film"):
        raise ModvrError("bookmarks and films come from a session: give a .modvr file")
    else:
        trials = list(study)
        scenes = _scenes_of(listed(trial), path, trials)
    _job(scenes, path, None, options).check_output(overwrite=overwrite)
    job = _job(scenes, path, trials, options, progress)
    Film(job)
    if job.ending not in FIGURES:
        check_opengl().require()
    from modvr.export.render import render as carry_out

    carry_out(job, progress)
    return job


def render_all(
    trials: Trials,
    pattern: PathLike,
    *,
    study: Iterable[Trial] | None = None,
    overwrite: bool = False,
    progress: Progress = silent,
    **options: Unpack[PictureOptions],
) -> Batch:
    """Render each trial to a file of its own, using all cores.

    Args:
        trials: A trial, several, or a `Study`.
        pattern: A folder, or a name that holds {subject}, {trial} or {task}.
        study: The trials that the agents are fitted to; by default `trials`.
        overwrite: Whether to replace files that are there already. Otherwise their trials are skipped.
        progress: Called with the number of trials done, and their total.
        **options: As for `render`.

    Returns:
        What was `written` and `skipped`, and the cause for each trial that `failed`.

    Example:
        >>> study = modvr.load()
        >>> batch = modvr.render_all(study.select(trial=10), "routes-{subject}.svg", study=study)
        >>> len(batch.written)
        3
    """
    from modvr.export.batch import Batch, paths_for, render_each

    if not (trials := listed(trials)) or options.get("film"):
        raise ModvrError("a film is made of a session's bookmarks" if trials else "no trial was given")
    others = trials if study is None else list(study)
    batch = Batch()
    jobs = {}
    for trial, path in zip(trials, paths_for(trials, as_path(pattern)), strict=True):
        bare = _job([Bookmark(Scenario(trial), View())], path, None, options)  # to refuse bad options at once
        bare.check_output(overwrite=True)
        if bare.is_finished() and not overwrite:
            batch.skipped.append(path)
        else:
            bare.check_output(overwrite=overwrite)
            jobs[trial] = partial(_trial_job, trial, path, others, options)
    if jobs and bare.ending not in FIGURES:
        check_opengl().require()
    render_each(dict(jobs), batch, progress)
    return batch


def _chosen_scenes(talk: Talk, bookmark: int | None, *, of_all: bool) -> list[Bookmark]:
    if bookmark is not None and (of_all or not 1 <= bookmark <= len(talk.bookmarks)):
        cause = (
            "a film is of them all" if of_all else f"the session has {len(talk.bookmarks)}, counted from 1"
        )
        raise ModvrError(f"bookmark {bookmark} cannot be chosen: {cause}")
    scenes = talk.bookmarks if of_all else [talk.shown if bookmark is None else talk.bookmarks[bookmark - 1]]
    return [replace(scene, view=replace(scene.view, look=talk.shown.view.look)) for scene in scenes]


def _scenes_of(trials: list[Trial], path: Path, study: list[Trial]) -> list[Bookmark]:
    """In a deck each plays from its start. A still or a figure is of the end."""
    ending = path.suffix.casefold()
    if not trials:
        raise ModvrError("no trial was given")
    if len(trials) > 1 and ending not in (DECK, *FIGURES):
        raise ModvrError("only a figure or a deck holds several trials; `render_all` gives each its own file")
    scenarios = (
        Scenario(trial, method=method_of({}), others=others_in_room(trial, study))
        for trial in in_grid_order(trials)
    )
    if ending == DECK:
        return [Bookmark(scenario, View(), playing=True) for scenario in scenarios]
    return [Bookmark(scenario, View(), math.inf) for scenario in scenarios]


def _trial_job(trial: Trial, path: Path, study: list[Trial], options: PictureOptions) -> Export:
    return _job(_scenes_of([trial], path, study), path, study, options)


def _job(
    scenes: list[Bookmark],
    path: Path,
    study: Iterable[Trial] | None,
    options: PictureOptions,
    progress: Progress = silent,
) -> Export:
    """Without a study, nothing is fitted."""
    given: dict[str, Any] = {name: value for name, value in options.items() if value is not None}
    check_names(given, PictureOptions.__optional_keys__)
    model = _model_options(options)
    method_of(model)
    if "panels" in given:
        given["panels"] = frozenset(choose(Panel, name) for name in _names(given["panels"]) if name.strip())
    settings = Settings(**{one.name: given[one.name] for one in fields(Settings) if one.name in given})

    def changed(scene: Bookmark) -> Bookmark:
        scenario = scene.scenario
        manner = scene.scenario.manner
        manner = replace(
            manner,
            seed=given.get("seed", manner.seed),
            alignment=choose(Alignment, given.get("align", manner.alignment)),
        )
        scenario = replace(scenario, manner=manner)
        if study is not None and "parameters" in given:
            training = supplied(scenario.trial, given["parameters"], model)
            method = method_of({"model": model_of(training.fit)})
            own = tuple(module for module in training.fit.modules if module.distances)
            scenario = scenario.with_agent(replace(method, modules=own), training)
        elif model:
            scenario = scenario.with_agent(method_of(model))
        view = _view(scene.view, given)
        if study is not None:
            fit = scenario.training and scenario.training.fit
            own = modules_of([scenario.trial.room], scenario.method.modules)
            view.surfaces.check(fit.parameters.values if fit else [module.name for module in own])
        return replace(scene, scenario=scenario, view=view)

    job = Export(path, tuple(map(changed, scenes)), settings)
    if study is None:
        return job
    shown = (scene.scenario.trial for scene in scenes)
    return job.prepared(ScoreBook(list(dict.fromkeys([*study, *shown]))), {}, progress)


def _model_options(options: PictureOptions) -> Options:
    known = Options.__optional_keys__
    return cast(
        Options, {name: value for name, value in options.items() if name in known and value is not None}
    )


def _view(view: View, given: dict[str, Any]) -> View:
    if "camera" in given:
        view = view.through(choose(Camera, given["camera"]))
    surface = str(given.get("surface", view.surfaces.in_room)).strip().casefold()
    layout = choose(Layout, given.get("layout", Layout.RESULT if "result" in given else view.layout))
    result = replace(
        view.result,
        chart=given.get("result", view.result.chart),
        scope=choose(Scope, given.get("scope", view.result.scope)),
        models=tuple(name.strip() for name in _names(given.get("beside", view.result.models))),
    )
    entry_named(result.chart)
    alone = surface if layout is Layout.SURFACES and "surface" in given else view.surfaces.alone
    return replace(
        view,
        layout=layout,
        result=result,
        layers=layers_with(_names(given.get("layers", ())), view.layers),
        surfaces=replace(view.surfaces, in_room=surface, alone=alone),
        look=replace(
            view.look, **{one.name: given[one.name] for one in fields(view.look) if one.name in given}
        ),
        **{
            name: given[name]
            for name in ("tolerance_deg", "thresholds", "stretch_s", "caption", "whole_floor")
            if name in given
        },
    )


def _names(names: Iterable[str]) -> Iterable[str]:
    return names.split(",") if isinstance(names, str) else names


def doctor() -> list[Check]:
    """Check whether this computer can show the window, draw, and encode video.

    Where OpenGL works, the check called "View" draws a real frame, and says which host the window uses.

    Returns:
        A check of each, with its `name`, whether it is `ok`, and a `detail`.

    Example:
        >>> remedies = [check.detail for check in modvr.doctor() if not check.ok]
    """
    asked_host()
    probe = start_display_probe()
    start_opengl_probe()
    from modvr.export.video import check_encoder

    display = probe.result()
    opengl = check_opengl()
    view = [start_frame_probe(in_window=display.ok).result()] if opengl.ok else []
    return [display, opengl, *view, check_encoder()]


def show(
    *paths: PathLike,
    profile: PathLike | None = None,
    room: PathLike | None = None,
    room_axes: str | None = None,
    **options: Unpack[Options],
) -> None:
    """Open the window on files and folders, a session, or the samples, and return when it is closed.

    Args:
        *paths: Files and folders, or a session's file. With none, it is the simulated sample study.
        profile: The file, or the built-in name, of a profile that says what a table's columns are.
        room: A room's file, or a scene, to attach to every trial.
        room_axes: The program whose axes the room's table or the scene is in, such as "unity".
        **options: The model and its settings; see `help(modvr)`.

    Example:
        >>> modvr.show(model="walker")
    """
    method = method_of(options)
    (session_file, data) = split_talk([as_path(path) for path in paths])
    asked_host()
    display = start_display_probe()
    start_opengl_probe()
    samples = Origin((sample_folder(),))
    trouble = None
    try:
        if session_file:
            from modvr.replay.talk_format import read_talk

            talk = read_talk(session_file, data, method=method)
        else:
            origin = Origin(tuple(data) or samples.paths, reading_of(profile, room, room_axes))
            talk = Talk.of(origin, method, origin.load_first())
    except (UnknownTableError, MissingDataError, MissingPluginError) as error:  # the window can ask for it
        talk = Talk.of(samples, method)
        trouble = error
        session_file = None
    import_pyvista()  # it needs no display, so it need not wait for the probe
    display.result().require()
    with importing_quickly():
        from modvr.gui.app import run

    check_opengl().require()
    run(talk, session_file, trouble)
