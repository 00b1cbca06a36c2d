"""The reports on a whole study, and on the simulated worlds."""

from collections.abc import Sequence
from pathlib import Path
from typing import Unpack, cast

from modvr.api.options import (
    ModelChoice,
    ModuleChoice,
    Options,
    PathLike,
    ProtocolOptions,
    Trials,
    as_path,
    check_names,
    chosen_model,
    listed,
    method_of,
)
from modvr.api.usable import usable_groups
from modvr.core.progress import Progress, silent
from modvr.io.output import check_output_folder
from modvr.irl import registry
from modvr.irl.method import Method
from modvr.irl.model import Model
from modvr.paper.published import conventions_for


def study(
    trials: Trials,
    folder: PathLike,
    *,
    bayesian: bool = False,
    walker: bool = False,
    models: Sequence[ModelChoice] = (),
    modules: ModuleChoice | Sequence[ModuleChoice] = (),
    seed: int = 0,
    overwrite: bool = False,
    progress: Progress = silent,
    **options: Unpack[ProtocolOptions],
) -> Path:
    """Write the paper's tables and figures for any trials.

    Args:
        trials: Several trials, or a `Study`.
        folder: Where to write the report.
        bayesian: Whether also to run Bayesian IRL.
        walker: Whether also to run the walker.
        models: More models to put beside the paper's. Those of loaded plug-ins are always added.
        modules: More modules for the models that take them.
        seed: The seed of whatever is random.
        overwrite: Whether to replace an earlier report.
        progress: Called with the work done, and its total.
        **options: The protocol and its settings. Unless a protocol is given, the study's own trials have the
            published one, and others the standard.

    Returns:
        The path of the report's page.

    Example:
        >>> modvr.study(modvr.load().select(subject="S1"), "results").name
        'report.html'
    """
    check_names(options, ProtocolOptions.__optional_keys__)
    trials = listed(trials)
    options.setdefault("protocol", conventions_for(trials))
    method = method_of(cast(Options, {**options, "modules": modules}), seed)
    added = added_models(models, bayesian=bayesian, walker=walker)
    check_output_folder(as_path(folder), overwrite=overwrite)
    from modvr.export.study_report import write_study
    from modvr.paper.study import analyse

    results = analyse(usable_groups(trials, method), method, progress, added)
    return write_study(results, as_path(folder), progress)


def added_models(models: Sequence[ModelChoice], *, bayesian: bool, walker: bool) -> list[Model]:
    """Those that a study runs besides the paper's."""
    switched = {registry.BAYESIAN: bayesian, registry.WALKER: walker}
    added = [model for model, wanted in switched.items() if wanted]
    return [*added, *map(chosen_model, models), *registry.loaded.models.values()]


def worlds(
    folder: PathLike,
    *,
    animate: bool = False,
    seed: int = 0,
    overwrite: bool = False,
    progress: Progress = silent,
) -> Path:
    """Run the gridworld and driving experiments, which are all simulated.

    Args:
        folder: Where to write the report.
        animate: Whether also to write a video of an episode of each.
        seed: The seed of the simulations.
        overwrite: Whether to replace an earlier report.
        progress: Called with the work done, and its total.

    Returns:
        The path of the report's page.

    Example:
        >>> modvr.worlds("simulations").name
        'report.html'
    """
    seed = Method(seed=seed).seed
    folder = as_path(folder)
    check_output_folder(folder, overwrite=overwrite)
    from modvr.export.worlds_report import write_worlds
    from modvr.paper.world_experiments import run_experiments

    return write_worlds(run_experiments(seed, progress), folder, progress, seed=seed, animate=animate)
