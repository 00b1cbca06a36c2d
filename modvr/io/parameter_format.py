"""The file that `modvr fit` writes."""

import math
from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any, Self

from pydantic import Field, model_validator

from modvr.core import limits
from modvr.core.errors import InputError, ModvrError
from modvr.core.parameters import EARLIER_GAIT, Fit, Gait, Interval, ModuleParameters, Parameters
from modvr.core.protocol import RANGES, UNIT_M, Conventions, Protocol
from modvr.core.trial import Label, label, task_label
from modvr.io.documents import Document, Part


class FittedModulePart(Part):
    name: str = Field(min_length=1)
    reward: float
    discount: float
    reward_interval: Interval | None = None
    discount_interval: Interval | None = None
    not_identified: str | None = None
    halves_in: float | None = None
    """For the reader's eye: it follows from the discount, and is not read back."""


class NumberPart(Part):
    name: str
    value: float | None
    """None where it is not a finite number."""


class EarlierGait(Part):
    target_pull: float | None = None
    obstacle_push: float | None = None
    steering: float | None = None
    momentum: list[float] = Field(default=[], max_length=4)

    def numbers(self) -> list[NumberPart]:
        values = self.model_dump(exclude={"momentum"}, exclude_none=True)
        values |= {f"momentum_{step}": weight for step, weight in enumerate(self.momentum, start=1)}
        return [NumberPart(name=EARLIER_GAIT + name, value=value) for name, value in values.items()]


class FitPart(Part):
    subject: Label = None
    task: Label = None
    model: str = "paper"
    trials: list[Label] = Field(default=[])
    log: str | None = None
    simulated: bool = False
    decisions: int | None = None
    log_likelihood: float | None = None
    converged: bool | None = None
    sparsity: float | None = None
    protocol: Protocol = Protocol()
    discount_unit_m: float | None = UNIT_M
    modules: list[FittedModulePart] = Field(max_length=2 * limits.MODULES)
    gait: Gait | None = None
    numbers: list[NumberPart] = Field(default=[])
    subjects: list[Label] = Field(default=[])
    plugins: dict[str, str] = Field(default={})

    @model_validator(mode="before")
    @classmethod
    def _with_earlier_gait_set_aside(cls, content: Any) -> Any:
        """Version 1's walker had gait parameters that today's lacks. They are kept among the numbers."""
        gait = content.get("gait") if isinstance(content, dict) else None
        if not isinstance(gait, dict) or gait.keys().isdisjoint(EarlierGait.model_fields):
            return content
        earlier = {name: gait[name] for name in EarlierGait.model_fields if name in gait}
        return content | {
            "gait": {name: value for name, value in gait.items() if name not in earlier},
            "numbers": EarlierGait.model_validate(earlier).numbers(),
        }

    @classmethod
    def of(cls, fit: Fit) -> FitPart:
        modules = [
            FittedModulePart(**asdict(module), halves_in=round(fit.halves_in(module), 4))
            for module in fit.parameters
        ]
        content: dict[str, Any] = {name: getattr(fit, name) for name in cls.model_fields}
        content["modules"] = modules
        content["protocol"] = {name: getattr(fit.protocol, name) for name in (*RANGES, "conventions")}
        content["numbers"] = [
            NumberPart(name=name, value=value if math.isfinite(value) else None)
            for name, value in fit.numbers.items()
        ]
        rare = ("gait", "numbers", "subjects", "plugins")
        return cls(**{name: value for name, value in content.items() if value or name not in rare})

    def fit(self) -> Fit:
        modules = (
            ModuleParameters(one.name.strip().casefold(), **one.model_dump(exclude={"name", "halves_in"}))
            for one in self.modules
        )
        plain: dict[str, Any] = {
            "parameters": Parameters(tuple(modules)),
            "model": self.model.strip().casefold(),
            "subject": label(self.subject),
            "task": task_label(self.task),
            "trials": tuple(map(label, self.trials)),
            "subjects": tuple(map(label, self.subjects)),
            "numbers": {one.name: math.nan if one.value is None else one.value for one in self.numbers},
        }
        return Fit(**{name: value for name, value in self if name != "modules"} | plain)


class ParametersDocument(Document):
    FORMAT = "modvr-parameters"
    VERSION = 2
    MARK = "fits"

    fits: list[FitPart] = Field(min_length=1)

    @classmethod
    def of(cls, fits: Sequence[Fit]) -> ParametersDocument:
        return cls(fits=[FitPart.of(fit) for fit in fits])

    def upgraded_from(self, version: int) -> Self:
        for fit in self.fits if version == 1 else ():
            fit.protocol = as_in_version_1(fit.protocol)
        return self


def as_in_version_1(protocol: Protocol) -> Protocol:
    """Version 1 of parameters and of sessions names no conventions, because all were the published ones."""
    return replace(protocol, conventions=Conventions.PUBLISHED)


def read_fits(path: Path) -> list[Fit]:
    try:
        return [part.fit() for part in ParametersDocument.read(path).fits]
    except InputError:
        raise
    except ModvrError as error:
        raise InputError(path, str(error)) from None
