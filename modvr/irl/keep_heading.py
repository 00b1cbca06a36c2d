"""The baseline of every angular difference."""

from collections.abc import Sequence

from modvr.core.parameters import Fit
from modvr.core.trial import Trial
from modvr.irl.model import Model
from modvr.sim.policies import KeepHeading, Policy
from modvr.sim.walk import Walk
lazy from modvr.irl.method import Method


class KeepHeadingModel(Model):
    name = "keep-heading"
    title = "Keep heading"
    colour = "#6b7484"
    is_baseline = True

    def fit(self, walks: Sequence[Walk], method: Method, *, intervals: bool, group: Sequence[Trial]) -> Fit:
        return Fit()

    def policy(self, fit: Fit) -> Policy:
        return KeepHeading(fit.protocol)
