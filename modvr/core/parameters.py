"""Rewards and discounts, and the record of a fit."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from modvr.core import limits
from modvr.core.errors import ModvrError
from modvr.core.module import Module
from modvr.core.protocol import STANDARD_PROTOCOL, UNIT_M, Protocol
from modvr.core.trial import Label, Trial
from modvr.core.words import counted

if TYPE_CHECKING:
    from modvr.irl.model import Model

Interval = tuple[float, float]
SPEEDS_M_S = (0.05, 20.0)
WIDEST_BERTH = 16
"""In sections' spacings. It bounds the work of a plan."""
EARLIER_GAIT = "version_1_"
"""In `Fit.numbers`, this begins the name of a gait parameter that only version 1's walker had."""
GAIT_RANGES = {
    **dict.fromkeys(("effort", "turning", "braking", "caution"), (0.0, limits.REWARD)),
    **dict.fromkeys(("side_m", "sway_weights", "pace_weights"), (-5.0, 5.0)),
    **dict.fromkeys(("sway_m", "surge_m"), (1e-5, 10.0)),
    "speed_m_s": SPEEDS_M_S,
    "settling": (0.0, 10.0),
    "spacing_m": (0.1, 12.0),
    "berth_m": (0.1, 200.0),
}


@dataclass(frozen=True)
class ModuleParameters:
    name: str
    reward: float
    """r: signed, and not normalised."""
    discount: float
    """γ, per unit of distance (0.1 m in the room)."""
    reward_interval: Interval | None = None
    """95%. None where it was not estimated."""
    discount_interval: Interval | None = None
    not_identified: str | None = None
    """What the data cannot tell, and why."""

    def __post_init__(self) -> None:
        if not abs(self.reward) <= limits.REWARD:
            raise ModvrError(f"the reward of {self.name} must be a number within ±{limits.REWARD:,.0f}")
        if not 0 <= self.discount < 1:
            raise ModvrError(
                f"the discount of {self.name} must be at least 0 and under 1, not {self.discount}"
            )


@dataclass(frozen=True)
class Parameters:
    modules: tuple[ModuleParameters, ...]

    def __post_init__(self) -> None:
        names = [module.name for module in self.modules]
        if len(set(names)) < len(names):
            raise ModvrError(f"a module is given twice among {', '.join(names)}")

    @classmethod
    def of(cls, **modules: tuple[float, float]) -> Parameters:
        """From a (reward, discount) pair for each module's name."""
        return cls(tuple(ModuleParameters(name, *pair) for name, pair in modules.items()))

    def __iter__(self) -> Iterator[ModuleParameters]:
        return iter(self.modules)

    def __getitem__(self, name: str) -> ModuleParameters:
        return {module.name: module for module in self.modules}[name]

    @property
    def values(self) -> dict[str, tuple[float, float]]:
        """Each module's reward and discount, without what is known of their certainty."""
        return {module.name: (module.reward, module.discount) for module in self}

    def is_close_to(self, other: Parameters) -> bool:
        """Whether the rewards and discounts are the same, but for rounding error."""
        same_modules = list(self.values) == list(other.values)
        return same_modules and np.allclose(list(self.values.values()), list(other.values.values()))

    def normalised_rewards(self) -> dict[str, float]:
        """The rewards' absolute values divided by their sum, as the paper reports them."""
        total = sum(abs(module.reward) for module in self) or math.inf
        return {module.name: abs(module.reward) / total for module in self}


@dataclass(frozen=True)
class Gait:
    """What the walker has besides its modules. The defaults are round numbers for an unhurried adult.

    Attributes:
        effort: The cost of each metre walked.
        turning: The cost of each radian turned.
        speed_m_s: The usual speed.
        side_m: How far to the right of a path its reward is highest.
        sway_m: The scale of a step's sideways error.
        sway_weights: How a step's sideways part follows from the last steps'. docs/walker.md lists the terms.
        settling: The share of its difference from the usual length that a step makes up.
        pace_weights: How a step's length follows from the last steps' and from turning.
        surge_m: The scale of a step's lengthways error.
        braking: The share of a change of pace, for a mover's sake, that one step makes.
        caution: How much the modules' rewards count in the choice of a pace.
        spacing_m: Between the sections of the course on which it plans.
        berth_m: How far that course reaches to either side of the path.
    """

    effort: float = 8.0
    turning: float = 2.0
    speed_m_s: float = 0.6
    side_m: float = 0.0
    sway_m: float = 0.02
    sway_weights: tuple[float, ...] = (-1.0, 0.6, -0.15, 0.4, 0.0, 0.5, -0.2, 0.0, 0.0, 0.0)
    settling: float = 0.2
    pace_weights: tuple[float, ...] = (0.1, 0.0, 0.0, 0.0, 0.0)
    surge_m: float = 0.02
    braking: float = 0.2
    caution: float = 0.3
    spacing_m: float = 0.3
    berth_m: float = 1.5

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            least, most = GAIT_RANGES[name]
            if np.shape(value) != np.shape(usual := getattr(Gait, name)):
                raise ModvrError(f"a gait's {name} must be {counted(np.size(usual), 'number')}")
            if not all(least <= one <= most for one in np.atleast_1d(value).tolist()):
                raise ModvrError(f"a gait's {name} must be from {least:,g} to {most:,g}, not {value}")
        if self.berth_m > WIDEST_BERTH * self.spacing_m:
            raise ModvrError(f"a gait's berth_m must be at most {WIDEST_BERTH} times its spacing_m")

    def __str__(self) -> str:
        return f"effort {self.effort:.2g}, turning {self.turning:.2g}, {self.speed_m_s:.2f} m/s"


@dataclass(frozen=True)
class Fit:
    """Parameters, and how they were found. Parameters typed by hand have no such record."""

    parameters: Parameters = Parameters(())
    model: str = "paper"
    subject: Label = None
    task: Label = None
    trials: tuple[Label, ...] = ()
    decisions: int | None = None
    log_likelihood: float | None = None
    simulated: bool = False
    """Whether the trials were simulated."""
    protocol: Protocol = STANDARD_PROTOCOL
    converged: bool | None = None
    sparsity: float | None = None
    """λ in Eq. 10."""
    discount_unit_m: float | None = UNIT_M
    """The distance that γ is per. None for a decision log, whose unit is its own."""
    log: str | None = None
    """The decision log that was fitted, if one was."""
    gait: Gait | None = None
    """The walker's further parameters."""
    numbers: dict[str, float] = field(default_factory=dict, hash=False)
    """Whatever else a model has fitted, by name. They are saved, and are columns of `evaluate`."""
    subjects: tuple[Label, ...] = ()
    """Of a fit that is pooled over several people, or clips."""
    plugins: dict[str, str] = field(default_factory=dict, hash=False)
    """The plug-in that each of its user-made modules, or its model, came from."""
    modules: tuple[Module, ...] = field(default=(), compare=False, repr=False)
    definition: Model | None = field(default=None, compare=False, repr=False)
    """The code of its modules and of its model. Neither is ever saved, so that opening a file runs none."""

    def has_seen(self, trial: Trial) -> bool:
        """Whether the trial is, by its labels, one of those that were fitted, or in a clip with one."""
        whose = trial.subject in self.subjects or trial.subject == self.subject
        return whose and self.task in (trial.task, None) and (trial.in_crowd or trial.trial in self.trials)

    @property
    def discount_unit(self) -> str:
        return f"{self.discount_unit_m:g} m" if self.discount_unit_m else "unit of distance"

    def halves_in(self, module: ModuleParameters) -> float:
        """The distance over which a module's value halves, in metres or a log's own unit."""
        return halving_distance(module.discount) * (self.discount_unit_m or 1)

    def describe(self, module: ModuleParameters) -> ModuleText:
        largest = max(abs(one.reward) for one in self.parameters) or 1.0
        digits = max(2, 2 - math.floor(math.log10(largest)))  # Bayesian weights are small
        text = ModuleText(
            reward="0",
            reward_interval=_span(module.reward_interval, lambda end: f"{end:z.{digits - 1}f}"),
            caveat=module.not_identified or "",
        )
        if not module.reward:  # with no reward, γ has no effect and so no estimate
            return text
        halves_in = self.halves_in(module)
        return text._replace(
            reward=f"{module.reward:+.{digits}f}",
            discount=discount_text(module.discount, 3),
            discount_interval=_span(module.discount_interval, lambda end: discount_text(end, 2)),
            halves_in=f"{halves_in:.3g}" if self.discount_unit_m is None else f"{halves_in:.2f} m",
        )


class ModuleText(NamedTuple):
    """A module's parameters as they are shown."""

    reward: str = "–"
    reward_interval: str = ""
    discount: str = "–"
    discount_interval: str = ""
    halves_in: str = "–"
    caveat: str = ""


def halving_distance(discount: float) -> float:
    """The units of distance over which value halves."""
    return math.log(0.5) / math.log(discount) if discount else 0.0


def discount_text(discount: float, digits: int) -> str:
    """With more digits where it would otherwise read as 0 or 1."""
    if 0 < discount < 1e-4 and digits > 2:
        return f"{discount:.1e}"
    return f"{discount:.{1 - math.floor(math.log10(1 - discount)) if discount > 0.995 else digits}f}"


def _span(interval: Interval | None, text: Callable[[float], str]) -> str:
    return "" if interval is None else " to ".join(map(text, interval))


def fits_for(trial: Trial, fits: Sequence[Fit]) -> list[Fit]:
    """The only fit; or else those of the trial's subject and task; or else its task's pooled ones."""
    if len(fits) == 1:
        return list(fits)
    own = [fit for fit in fits if (fit.subject, fit.task) == (trial.subject, trial.task)]
    return own or [fit for fit in fits if fit.subjects and fit.task == trial.task]


def fit_for(trial: Trial, fits: Sequence[Fit]) -> Fit:
    found = fits_for(trial, fits)
    if len(found) != 1:
        raise ModvrError(
            f"{len(found) or 'none'} of the {len(fits)} fits are for subject {trial.subject} and task "
            f"{trial.task}; exactly one is needed"
        )
    return found[0]
