"""The kinds of argument that the API's functions share."""

import os
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from difflib import get_close_matches
from pathlib import Path
from typing import Any, TypedDict

from modvr.core.errors import ModvrError
from modvr.core.module import Module
from modvr.core.parameters import Fit, Parameters, fit_for
from modvr.core.protocol import RANGES, Conventions, Protocol
from modvr.core.trial import Trial
from modvr.irl import registry
from modvr.irl.fit import why_unsuited
from modvr.irl.method import Method, with_code
from modvr.irl.model import Model
from modvr.irl.training import Training, given

PathLike = str | os.PathLike[str]
Trials = Trial | Iterable[Trial]
ParameterSource = Parameters | Fit | Sequence[Fit] | PathLike
ModelChoice = str | Model | type[Model]
ModuleChoice = str | Module


class ProtocolOptions(TypedDict, total=False):
    protocol: str
    step_m: float
    actions: int
    eta: float
    look_ahead: int
    exclusion_m: float


class Options(ProtocolOptions, total=False):
    """What every function that fits takes. `help(modvr)` describes each."""

    model: ModelChoice
    sparsity: float | None
    grid: float | None
    max_discount: float
    pooled: bool
    modules: ModuleChoice | Sequence[ModuleChoice]


def check_names(given: Iterable[str], known: Collection[str]) -> None:
    for name in set(given).difference(known):
        close = get_close_matches(name, known, n=1)
        hint = f"did you mean {close[0]!r}?" if close else f"there are {', '.join(sorted(known))}"
        raise TypeError(f"there is no option called {name!r}; {hint}")


def method_of(options: Options | ProtocolOptions, seed: int = 0) -> Method:
    check_names(options, Options.__optional_keys__)
    rest: dict[str, Any] = dict(options)
    settings = {name: rest.pop(name) for name in RANGES if name in rest}
    settings["conventions"] = Conventions.named(rest.pop("protocol", Conventions.STANDARD))
    model = chosen_model(rest.pop("model", registry.FULL_MODEL))
    asked_for = chosen_modules(rest.pop("modules", None) or ())
    if asked_for and "modules" not in model.settings and not model.is_baseline:
        raise ModvrError(f"the model {model.name} cannot take modules besides its own")
    names = {module.name for module in asked_for}
    plugged_in = [module for module in registry.loaded.modules.values() if module.name not in names]
    modules = (*asked_for, *plugged_in)
    return Method(model.name, Protocol(**settings), seed=seed, modules=modules, definition=model, **rest)


def chosen_model(choice: ModelChoice) -> Model:
    if isinstance(choice, type) and issubclass(choice, Model):
        choice = choice()
    if isinstance(choice, Model):
        registry.check_own_model(choice)
        return choice
    return registry.model_named(str(choice).strip().casefold())


def chosen_modules(choice: ModuleChoice | Iterable[ModuleChoice]) -> list[Module]:
    if isinstance(choice, str):
        choice = choice.split(",")
    modules = choice if isinstance(choice, Iterable) else [choice]
    return [
        registry.optional_module_named(one.strip().casefold()) if isinstance(one, str) else one
        for one in modules
    ]


def listed(trials: Trials) -> list[Trial]:
    if isinstance(trials, str | os.PathLike):
        raise TypeError(
            f"trials are wanted, and not a path; open them first, with modvr.load({str(trials)!r})"
        )
    return [trials] if isinstance(trials, Trial) else list(trials)


def as_path(path: PathLike) -> Path:
    return Path(path).expanduser()


def saved_fits(source: ParameterSource) -> Parameters | list[Fit]:
    """What a source holds, with any file read."""
    if isinstance(source, str | os.PathLike):
        from modvr.io.parameter_format import read_fits

        return read_fits(as_path(source))
    if isinstance(source, Parameters):
        return source
    return [source] if isinstance(source, Fit) else list(source)


def source_name(source: ParameterSource) -> str:
    return Path(source).name if isinstance(source, str | os.PathLike) else "a script"


def supplied(trial: Trial, source: ParameterSource, options: Options) -> Training:
    """The given parameters for a trial's agent. It is an error if they do not suit its room."""
    name = source_name(source)
    fit = supplied_fit(trial, source, options, name)
    if reason := why_unsuited(trial, fit):
        raise ModvrError(f"the parameters from {name} cannot be used in {trial.name}: {reason}")
    return given(trial, fit, name)


def supplied_fit(trial: Trial, source: ParameterSource, options: Options, name: str) -> Fit:
    """Bare parameters take their model and protocol from the options. A fit brings its own."""
    method = method_of(options)
    if method.pooled:
        raise ModvrError("given parameters are used as they are, so nothing can be pooled")
    saved = saved_fits(source)
    fit = (
        Fit(saved, method.model, protocol=method.protocol)
        if isinstance(saved, Parameters)
        else fit_for(trial, saved)
    )
    if options.get("model") and method.model != fit.model:
        raise ModvrError(f"the parameters from {name} are of the model {fit.model}, not {method.model}")
    for module in chosen_modules(options.get("modules") or ()):
        if module.name not in fit.parameters.values:
            raise ModvrError(
                f"the parameters from {name} have no reward for {module.name}; fit with that module"
            )
    changes: dict[str, Any] = {
        setting: getattr(method.protocol, setting) for setting in RANGES if setting in options
    }
    if "protocol" in options:
        changes["conventions"] = method.protocol.conventions
    try:
        fit = with_code(fit, method)
    except ModvrError as error:
        raise ModvrError(f"the fit from {name} cannot be used: {error}") from None
    return replace(fit, protocol=replace(fit.protocol, **changes))
