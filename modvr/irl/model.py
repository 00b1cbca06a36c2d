"""The interface that every model stands behind. No other code knows one model from another."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import replace

from modvr.core.decisions import DecisionLog
from modvr.core.errors import ModvrError
from modvr.core.kinds import SPARE_COLOURS, STUDY_KINDS
from modvr.core.parameters import Fit
from modvr.core.trial import Trial
from modvr.irl.splits import BY_PERSON, Split
from modvr.sim.policies import Policy
from modvr.sim.walk import Walk
lazy from modvr.irl.method import Method

STEP_SETTINGS = frozenset({"step_m", "actions", "eta", "look_ahead", "exclusion_m"})


class Model(ABC):
    """A way of fitting walks, and of walking by the fit.

    A subclass sets `name` and writes `fit` and `policy`. It can then be given as `model=`, or put in a
    plug-in, and works wherever a model is chosen. `examples/own_model.py` is a whole one.

    Attributes:
        name: For `--model` and for saved files.
        title: For captions and menus. By default it follows from the name.
        colour: In charts, as "#rrggbb".
        settings: Those that it takes, among `step_m`, `actions`, `eta`, `look_ahead`, `exclusion_m`,
            `sparsity`, `grid`, `max_discount` and `modules`. Any other is refused.
        split: What a trial is held out from. Walks in a crowd are always held out by clip.
        fit_s: Roughly how long one fit takes, by which work is spread over the cores.
        fitted_apart: Whether the window fits it in another process, so that playback goes on.
        intervals_cost_extra: Whether its intervals are slow enough to be left until they are asked for.
        tunable: Whether its rewards, discounts and η can be changed by sliders.
        is_baseline: True for a rule with nothing to fit.
        reports_coverage: Whether `evaluate` says how much of a route along a path its softmax runs cover.
        note: A sentence on how to read its results, shown beside them.
    """

    name: str
    title = ""
    colour = "#8a6a4a"
    settings = STEP_SETTINGS
    split: Split = BY_PERSON
    fit_s = 0.02
    fitted_apart = False
    intervals_cost_extra = False
    tunable = False
    is_baseline = False
    reports_coverage = False
    note = ""
    source = ""
    """The plug-in that it came from."""

    @abstractmethod
    def fit(self, walks: Sequence[Walk], method: Method, *, intervals: bool, group: Sequence[Trial]) -> Fit:
        """Fit the model to walks of one task.

        Args:
            walks: Each has at least one decision. None is ever the trial that the fit will be tested on.
            method: The settings, with `method.protocol` and `method.modules`.
            intervals: Whether 95% intervals are wanted, if they cost extra.
            group: For a model that is split by room, everyone's trials that it may also learn from.

        Returns:
            A `Fit` with its `parameters` or `numbers`. Its model, protocol and labels are filled in after.
        """

    @abstractmethod
    def policy(self, fit: Fit) -> Policy:
        """How an agent walks by a fit, which may have been read from a file or changed by sliders."""

    def why_unusable(self, trial: Trial, method: Method) -> str | None:
        """Why it cannot take a trial that has decisions, as a clause such as "its room has no path"."""
        return None

    def fit_log(self, log: DecisionLog, method: Method, *, intervals: bool) -> Fit:
        raise ModvrError(f"the model {self.name} needs a room, and {log.path} is a decision log")

    def prepare_fit(self) -> None:  # noqa: B027 - most models have nothing to do
        """Load whatever its first fit would wait for. A child process calls this while it waits for work."""

    def prepare(self) -> None:  # noqa: B027 - most models have nothing to do
        """Import whatever its policy is slow to import. The window calls this while it waits for a fit."""

    def describe(self, fit: Fit) -> str:
        """What it has fitted besides its modules, in a few words."""
        return ", ".join(f"{name} {value:.3g}" for name, value in fit.numbers.items())

    def tabulate(self, fit: Fit) -> dict[str, str]:
        """Fitted values that are too many for `describe`, as text by title. They are shown as a table."""
        return {}

    def columns(self, fit: Fit) -> dict[str, float]:
        """What it has fitted besides its modules, as columns of `evaluate`."""
        return fit.numbers

    @property
    def shown_title(self) -> str:
        return self.title or self.name.replace("-", " ").replace("_", " ").capitalize()

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Model) and self.name == other.name

    def __hash__(self) -> int:
        return hash(self.name)


def require_modules(fit: Fit) -> None:
    if not fit.parameters.modules:
        raise ModvrError(f"the model {fit.model} needs at least one module's reward and discount")


def why_not_like_the_study(trial: Trial) -> str | None:
    """For a model that knows only a path, and targets and obstacles that keep still."""
    room = trial.room
    if not room.has_path:
        return "its room has no path"
    kinds = [replace(kind, colour=SPARE_COLOURS[0]) for kind in room.kinds]
    if (
        kinds != [replace(kind, colour=SPARE_COLOURS[0]) for kind in STUDY_KINDS]
        or room.moves
        or room.turns
        or room.outline is not None
    ):
        return "the model knows only a path, and targets and obstacles that keep still and lie along the axes"
    return None
