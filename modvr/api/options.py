"""The kinds of argument that the API's functions share."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, TypedDict

from modvr.core.errors import ModvrError
from modvr.core.own_modules import Extended, Module
from modvr.core.parameters import Fit, Parameters, fit_for
from modvr.core.protocol import RANGES, Protocol
from modvr.core.trial import Trial
from modvr.irl.method import Method
from modvr.irl.training import Training, given

PathLike = str | os.PathLike[str]
Trials = Trial | Iterable[Trial]
ParameterSource = Parameters | Fit | Sequence[Fit] | PathLike


class ProtocolOptions(TypedDict, total=False):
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
    modules: Sequence[Module]


def method_of(options: Options | ProtocolOptions, seed: int = 0) -> Method:
    rest: dict[str, Any] = dict(options)
    settings, modules = (
        {name: rest.pop(name) for name in RANGES if name in rest},
        tuple(rest.pop("modules", ())),
    )
    protocol = Extended(**settings, modules=modules) if modules else Protocol(**settings)
    return Method(str(rest.pop("model", "paper")).strip().casefold(), protocol, seed=seed, **rest)


def listed(trials: Trials) -> list[Trial]:
    return [trials] if isinstance(trials, Trial) else list(trials)


def as_path(path: PathLike) -> Path:
    return Path(path).expanduser()


def supplied(trial: Trial, source: ParameterSource, options: Options) -> Training:
    """Bare parameters take their model and protocol from the options. A fit brings its own."""
    method = method_of(options)
    if isinstance(source, Parameters):
        return given(trial, Fit(source, method.model, protocol=method.protocol), "a script")
    if isinstance(source, str | os.PathLike):
        from modvr.io.parameter_format import read_fits

        fit, name = fit_for(trial, read_fits(as_path(source))), Path(source).name
    else:
        fit, name = fit_for(trial, [source] if isinstance(source, Fit) else list(source)), "a script"
    if options.get("model") and method.model != fit.model:
        raise ModvrError(f"the parameters from {name} are of the model {fit.model}, not {method.model}")
    changes: dict[str, Any] = fit.protocol.departures()
    changes |= {setting: getattr(method.protocol, setting) for setting in RANGES if setting in options}
    base = method.protocol if "modules" in options else fit.protocol
    return given(trial, replace(fit, protocol=replace(base, **changes)), name)
