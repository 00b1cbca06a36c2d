"""The walker as a model. Its code is imported only when it is used, since SciPy is slow to import."""

from collections.abc import Sequence

import numpy as np

from modvr.core import limits
from modvr.core.geometry import arc_length
from modvr.core.parameters import EARLIER_GAIT, Fit, Gait
from modvr.core.trial import Trial
from modvr.irl.model import Model, require_modules
from modvr.irl.splits import BY_ROOM
from modvr.sim.policies import Policy
from modvr.sim.walk import Walk
lazy from modvr.irl.method import Method

FITTED_EARLIER = (
    "This fit was made by modvr 0.1.0, and walks with the default sway and pace. A refit would estimate "
    "those and the side bias, and would change every r and γ, since a target is now paid only once"
)


class WalkerModel(Model):
    name = "walker"
    title = "Walker"
    colour = "#5fae3a"
    settings = frozenset({"exclusion_m", "modules"})
    split = BY_ROOM
    fit_s = 0.3
    fitted_apart = True
    tunable = True
    reports_coverage = True
    intervals_cost_extra = True

    def why_unusable(self, trial: Trial, method: Method) -> str | None:
        room = trial.room
        way = room.waypoints if room.has_path else np.vstack([trial.track.position[0], room.goal])
        if arc_length(way)[-1] > limits.WALKER_PATH_M:
            return f"its way to the goal is over the {limits.WALKER_PATH_M} m that the walker can plan"
        return None

    def fit(self, walks: Sequence[Walk], method: Method, *, intervals: bool, group: Sequence[Trial]) -> Fit:
        from modvr.irl.walker.fitting import fit_walker

        everyone = group or [walk.trial for walk in walks]
        return fit_walker(walks, everyone, method.protocol, method.modules, intervals=intervals)

    def policy(self, fit: Fit) -> Policy:
        from modvr.sim.walker.policy import Walker

        require_modules(fit)
        return Walker(fit.parameters, fit.gait or Gait(), fit.protocol, fit.modules)

    def prepare(self) -> None:
        import modvr.sim.walker.policy  # noqa: F401

    def describe(self, fit: Fit) -> str:
        gait = str(fit.gait or Gait())
        if any(name.startswith(EARLIER_GAIT) for name in fit.numbers):
            return f"{gait}. {FITTED_EARLIER}"
        return gait

    def columns(self, fit: Fit) -> dict[str, float]:
        gait = fit.gait or Gait()
        return {
            "effort": gait.effort,
            "turning": gait.turning,
            "speed_m_s": gait.speed_m_s,
            "side_m": gait.side_m,
        }
