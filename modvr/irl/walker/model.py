"""The walker as a model. Its code is imported only when it is used, since SciPy is slow to import."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from modvr.core import limits
from modvr.core.geometry import arc_length
from modvr.core.parameters import Fit, Gait
from modvr.core.trial import Trial
from modvr.irl.model import Model, require_modules, why_not_like_the_study
from modvr.irl.splits import BY_ROOM
from modvr.sim.policies import Policy
from modvr.sim.walk import Walk

if TYPE_CHECKING:
    from modvr.irl.method import Method


class WalkerModel(Model):
    name = "walker"
    title = "Walker"
    colour = "#5fae3a"
    settings = frozenset({"exclusion_m"})
    split = BY_ROOM
    fit_s = 0.15
    fitted_apart = True
    tunable = True
    reports_coverage = True
    note = "The walker's angles come from its fit to steps, and all else from its fit to routes."

    def why_unusable(self, trial: Trial, method: "Method") -> str | None:
        if arc_length(trial.room.waypoints)[-1] > limits.WALKER_PATH_M:
            return f"its path is over the {limits.WALKER_PATH_M} m that the walker can plan"
        return why_not_like_the_study(trial)

    def fit(self, walks: Sequence[Walk], method: "Method", *, intervals: bool, group: Sequence[Trial]) -> Fit:
        from modvr.irl.walker.fitting import fit_walker

        return fit_walker(walks, group or [walk.trial for walk in walks], method.protocol)

    def policy(self, fit: Fit) -> Policy:
        from modvr.sim.walker import Walker

        require_modules(fit)
        return Walker(fit.parameters, fit.gait or Gait(), fit.protocol)

    def prepare(self) -> None:
        import modvr.sim.walker  # noqa: F401

    def describe(self, fit: Fit) -> str:
        return str(fit.gait or Gait())

    def columns(self, fit: Fit) -> dict[str, float]:
        gait = fit.gait or Gait()
        return {"effort": gait.effort, "turning": gait.turning, "speed_m_s": gait.speed_m_s}
