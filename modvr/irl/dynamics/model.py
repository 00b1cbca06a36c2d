"""A law of motion as a model. Its code is imported only when it is used, since numba is slow to import."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence

import numpy as np

from modvr.core.errors import ModvrError
from modvr.core.parameters import Fit
from modvr.core.trial import Trial
from modvr.irl.dynamics.terms import OF_ATTRACTORS, SHARED, SPEED_NOISE, TURN_NOISE, Term
from modvr.irl.model import Model
from modvr.irl.splits import BY_ROOM
from modvr.sim.policies import Policy
from modvr.sim.walk import Walk
lazy from modvr.irl.method import Method
lazy from modvr.sim.dynamics.motion import Coefficients, Law

Signs = Mapping[str, int]
"""The kinds that a fit reacts to, and the walls if it does: 1 for one that attracts, and -1 to repel."""


class DynamicsModel(Model):
    """A subclass gives its law, and lists the terms that the law reads in the order in which it does."""

    own_terms: tuple[Term, ...]
    of_repellers: tuple[Term, Term, Term]
    settings = frozenset({"exclusion_m"})
    split = BY_ROOM
    fit_s = 0.3
    fitted_apart = True
    note = "It has no rewards or discounts, and so no sliders, value surfaces or shares of a choice."

    @abstractmethod
    def law(self) -> Law:
        """Import its compiled law."""

    def fit(self, walks: Sequence[Walk], method: Method, *, intervals: bool, group: Sequence[Trial]) -> Fit:
        from modvr.irl.dynamics.fitting import fit_dynamics

        fitted = fit_dynamics(self, walks, group, method.protocol, method.seed)
        return Fit(numbers=fitted.numbers, converged=fitted.converged)

    def policy(self, fit: Fit) -> Policy:
        from modvr.sim.dynamics.policy import Dynamics

        self._check(fit)
        signs = self._signs_in(fit)
        return Dynamics(
            self.law(),
            self.coefficients(fit.numbers, signs),
            tuple(signs),
            fit.numbers.get(TURN_NOISE.name, TURN_NOISE.usual),
            fit.numbers.get(SPEED_NOISE.name, SPEED_NOISE.usual),
            fit.protocol,
        )

    def prepare(self) -> None:
        import modvr.sim.dynamics.policy  # noqa: F401

        self.law()

    def describe(self, fit: Fit) -> str:
        return ""

    def tabulate(self, fit: Fit) -> dict[str, str]:
        return {
            term.title: f"{fit.numbers[name]:.3g} {term.unit}".rstrip()
            for name, term in self._terms_for(fit).items()
            if name in fit.numbers
        }

    def terms(self, signs: Signs) -> list[Term]:
        """All that its law reads, for these kinds."""
        of_sources = [term for source, sign in signs.items() for term in self._terms_of(source, sign)]
        return [*SHARED, *self.own_terms, *of_sources]

    def coefficients(self, numbers: Mapping[str, float], signs: Signs) -> Coefficients:
        """A term that is not among the numbers has its usual value."""

        values = np.array([numbers.get(term.name, term.usual) for term in self.terms(signs)], dtype=float)
        shared, own, of_sources = np.split(values, [len(SHARED), len(SHARED) + len(self.own_terms)])
        by_source = of_sources.reshape(len(signs), len(self.of_repellers))
        by_source[:, 0] *= [-sign for sign in signs.values()]
        return Coefficients(shared, own, by_source)

    def _terms_of(self, source: str, sign: int) -> list[Term]:
        return [term.of(source) for term in (OF_ATTRACTORS if sign > 0 else self.of_repellers)]

    def _signs_in(self, fit: Fit) -> Signs:
        """A fit names each of its kinds by that kind's attraction or repulsion."""
        signs = {OF_ATTRACTORS[0].name: 1, self.of_repellers[0].name: -1}
        parts = (name.rpartition("_") for name in fit.numbers)
        return {source: signs[last] for source, _, last in parts if last in signs}

    def _terms_for(self, fit: Fit) -> dict[str, Term]:
        """All that a fit with these kinds may hold, by name."""
        return {term.name: term for term in (*self.terms(self._signs_in(fit)), TURN_NOISE, SPEED_NOISE)}

    def _check(self, fit: Fit) -> None:
        """A fit may have been typed, or changed in its file."""
        if fit.parameters.modules or not fit.numbers:
            raise ModvrError(
                f"the model {self.name} has no rewards or discounts; it needs the numbers of its own fit"
            )
        terms = self._terms_for(fit)
        for name, value in fit.numbers.items():
            if name not in terms:
                raise ModvrError(
                    f"the model {self.name} has no {name!r}; this fit may have {', '.join(terms)}"
                )
            if not terms[name].least <= value <= terms[name].most:
                raise ModvrError(
                    f"{name} must be from {terms[name].least:g} to {terms[name].most:g}, not {value}"
                )
