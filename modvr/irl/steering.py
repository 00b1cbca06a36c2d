"""Fajen and Warren's steering dynamics as a model."""

from typing import TYPE_CHECKING

from modvr.irl.dynamics.model import DynamicsModel
from modvr.irl.dynamics.terms import Term

if TYPE_CHECKING:
    from modvr.sim.dynamics.motion import Law


class SteeringModel(DynamicsModel):
    name = "steering"
    title = "Steering"
    colour = "#d45fc4"
    own_terms = (
        Term("damping", 5.0, 0.5, 30),
        Term("stiffness", 7.5, 0.1, 100),
        Term("speed_relaxation_s", 1.5, 0.2, 30),
        Term("anticipation", 0.8, 0, 1.5, 0.5, needs_movers=True),
        Term("braking", 0.1, 0, 3, 0.3, needs_movers=True),
    )
    of_repellers = (
        Term("repulsion", 10.0, 0.01, 1000),
        Term("range_m", 1.0, 0.1, 10),
        Term("width_rad", 0.3, 0.03, 3),
    )

    def law(self) -> "Law":
        from modvr.sim.dynamics.steering import steer

        return steer
