"""The numbers that a law of motion is fitted with."""

from typing import NamedTuple


class Term(NamedTuple):
    """One number of a fit."""

    name: str
    title: str
    unit: str
    usual: float
    """Where a fit starts, and the value in a fit that does not hold it."""
    least: float
    most: float
    spread: float | None = None
    """How far from the usual value it may well lie. With None it is positive, and its logarithm is fitted."""
    needs_path: bool = False
    needs_movers: bool = False
    """It is left out of a fit to rooms that have no path, or nothing that moves."""

    def of(self, source: str) -> Term:
        """The term as one kind's, or the walls'."""
        return self._replace(name=f"{source}_{self.name}", title=f"{source.capitalize()} {self.title}")


SPEED = Term("speed_m_s", "Preferred speed", "m/s", 1.0, 0.05, 20)
SHARED = (
    SPEED,
    Term("look_ahead_m", "Aims ahead by", "m", 1.2, 0.2, 5, needs_path=True),
    Term("keep_right_m", "Keeps right by", "m", 0.0, -0.5, 0.5, 0.1, needs_path=True),
    Term("sway_1", "Sway, 1 step back", "", 0.3, -0.9, 0.9, 0.3),
    Term("sway_2", "Sway, 2 steps back", "", -0.3, -0.9, 0.9, 0.3),
    Term("sway_3", "Sway, 3 steps back", "", 0.1, -0.9, 0.9, 0.3),
)
"""In the order in which `walk_on` reads them."""
OF_ATTRACTORS = (
    Term("attraction", "attraction", "", 3.0, 0.001, 10_000),
    Term("range_m", "range", "m", 0.5, 0.05, 5),
    Term("focus", "focus", "", 2.0, 0.01, 30),
)
TURN_NOISE = Term("turn_noise_rad", "Noise in a turn", "rad", 0.05, 0.001, 3)
SPEED_NOISE = Term("speed_noise_m_s", "Noise in speed", "m/s", 0.03, 0.0, 10)
