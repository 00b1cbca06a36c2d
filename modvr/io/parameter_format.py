"""The file that `modvr fit` writes."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

from pydantic import Field

from modvr.core.errors import InputError, ModvrError
from modvr.core.parameters import Fit, ModuleParameters, Parameters
from modvr.core.trial import Label, label
from modvr.io.documents import Document, Part


class ModulePart(Part):
    name: str
    reward: float
    discount: float


class FitPart(Part):
    subject: Label = None
    task: Label = None
    model: str = "paper"
    trials: list[Label] = Field(default=[])
    simulated: bool = False
    decisions: int | None = None
    log_likelihood: float | None = None
    modules: list[ModulePart] = Field(min_length=1)


class ParametersDocument(Document):
    FORMAT, VERSION, MARK = "modvr-parameters", 1, "fits"

    fits: list[FitPart] = Field(min_length=1)

    @classmethod
    def of(cls, fits: Sequence[Fit]) -> "ParametersDocument":
        records = [asdict(fit) for fit in fits]
        return cls(
            fits=[FitPart(modules=record.pop("parameters")["modules"], **record) for record in records]
        )


def read_fits(path: Path) -> list[Fit]:
    parts = ParametersDocument.read(path).fits
    try:
        return [_fit(part) for part in parts]
    except ModvrError as error:
        raise InputError(path, str(error)) from None


def _fit(part: FitPart) -> Fit:
    modules = (
        ModuleParameters(one.name.strip().casefold(), one.reward, one.discount) for one in part.modules
    )
    return Fit(
        Parameters(tuple(modules)),
        model=part.model.strip().casefold(),
        subject=label(part.subject),
        task=label(part.task),
        trials=tuple(map(label, part.trials)),
        decisions=part.decisions,
        log_likelihood=part.log_likelihood,
        simulated=part.simulated,
    )
