"""Fajen and Warren's steering dynamics as a model."""

from modvr.irl.dynamics.model import DynamicsModel
from modvr.irl.dynamics.terms import Term
lazy from modvr.sim.dynamics.motion import Law


class SteeringModel(DynamicsModel):
    name = "steering"
    title = "Steering"
    colour = "#d45fc4"
    own_terms = (
        Term("damping", "Damping", "/s", 5.0, 0.5, 30),
        Term("stiffness", "Stiffness", "/s²", 7.5, 0.1, 100),
        Term("speed_relaxation_s", "Speed relaxes in", "s", 1.5, 0.2, 30),
        Term("anticipation", "Anticipation", "", 0.8, 0, 1.5, 0.5, needs_movers=True),
        Term("braking", "Braking", "m/s", 0.1, 0, 3, 0.3, needs_movers=True),
    )
    of_repellers = (
        Term("repulsion", "repulsion", "/s²", 10.0, 0.01, 1000),
        Term("range_m", "range", "m", 1.0, 0.1, 10),
        Term("width_rad", "width", "rad", 0.3, 0.03, 3),
    )

    def law(self) -> Law:
        from modvr.sim.dynamics.steering import steer

        return steer
