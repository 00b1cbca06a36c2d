"""An anticipating social force as a model."""

from modvr.irl.dynamics.model import DynamicsModel
from modvr.irl.dynamics.terms import Term
lazy from modvr.sim.dynamics.motion import Law


class SocialForceModel(DynamicsModel):
    name = "social-force"
    title = "Social force"
    colour = "#3cb4e6"
    own_terms = (
        Term("turn_relaxation_s", "Heading relaxes in", "s", 0.7, 0.1, 30),
        Term("speed_relaxation_s", "Speed relaxes in", "s", 1.0, 0.1, 30),
        Term("softening_m", "Softening", "m", 0.15, 0.02, 2),
        Term("rear_weight", "Weight of what is behind", "", 0.2, 0, 1, 0.3),
        Term("intent", "Intent", "", 0.5, 0, 1, 0.5),
    )
    of_repellers = (
        Term("repulsion", "repulsion", "m/s²", 0.7, 0.001, 100),
        Term("range_m", "range", "m", 0.3, 0.03, 5),
        Term("horizon_s", "horizon", "s", 1.5, 0.1, 30),
    )

    def law(self) -> Law:
        from modvr.sim.dynamics.social_force import accelerate

        return accelerate
