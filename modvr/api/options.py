"""The kinds of argument that the API's functions share."""

import os
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from difflib import get_close_matches
from pathlib import Path
from typing import Any, TypedDict

from modvr.core.errors import ModvrError
from modvr.core.module import Extended, Module, own_modules
from modvr.core.parameters import Fit, Parameters, fit_for
from modvr.core.protocol import RANGES, Conventions, Protocol
from modvr.core.trial import Trial
from modvr.irl.method import Method
from modvr.irl.training import Training, given

PathLike = str | os.PathLike[str]
Trials = Trial | Iterable[Trial]
ParameterSource = Parameters | Fit | Sequence[Fit] | PathLike


class ProtocolOptions(TypedDict, total=False):
    protocol: str
    step_m: float
    actions: int
    eta: float
    look_ahead: int
    exclusion_m: float


class Options(ProtocolOptions, total=False):
    model: str
    sparsity: float | None
    grid: float | None
    max_discount: float
    modules: Module | Sequence[Module]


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
    modules = rest.pop("modules", None) or ()
    modules = tuple(modules) if isinstance(modules, Iterable) else (modules,)
    protocol = Extended(**settings, modules=modules) if modules else Protocol(**settings)
    return Method(str(rest.pop("model", "paper")).strip().casefold(), protocol, seed=seed, **rest)


def listed(trials: Trials) -> list[Trial]:
    if isinstance(trials, str | os.PathLike):
        raise TypeError(
            f"trials are wanted, and not a path; open them first, with modvr.load({str(trials)!r})"
        )
    return [trials] if isinstance(trials, Trial) else list(trials)


def as_path(path: PathLike) -> Path:
    return Path(path).expanduser()


def supplied(trial: Trial, source: ParameterSource, options: Options) -> Training:
    """Bare parameters take their model and protocol from the options. A fit brings its own."""
    method = method_of(options)
    if isinstance(source, Parameters):
        fit, name = Fit(source, method.model, protocol=method.protocol), "a script"
    elif isinstance(source, str | os.PathLike):
        from modvr.io.parameter_format import read_fits

        fit, name = fit_for(trial, read_fits(as_path(source))), Path(source).name
    else:
        fit, name = fit_for(trial, [source] if isinstance(source, Fit) else list(source)), "a script"
    if options.get("model") and method.model != fit.model:
        raise ModvrError(f"the parameters from {name} are of the model {fit.model}, not {method.model}")
    if idle := own_modules(method.protocol).keys() - fit.parameters.values.keys():
        raise ModvrError(f"the parameters from {name} have no reward for {idle.pop()}; fit with that module")
    changes: dict[str, Any] = fit.protocol.departures()
    changes |= {setting: getattr(method.protocol, setting) for setting in RANGES if setting in options}
    changes["conventions"] = (method if "protocol" in options else fit).protocol.conventions
    base = method.protocol if "modules" in options else fit.protocol
    return given(trial, replace(fit, protocol=replace(base, **changes)), name)
