"""One decision laid open: each action's probability, and what each module and object adds to the choice."""

from dataclasses import dataclass

import numpy as np

from modvr.core.arrays import Floats
from modvr.core.geometry import bearing, turn_between
from modvr.core.room import Room
from modvr.core.state import States
from modvr.replay.walkers import LiveAgent, Person
from modvr.sim.agent import Outcome
from modvr.sim.policies import Explained, Policy
from modvr.sim.values import log_policy


@dataclass(frozen=True, eq=False)
class Decision:
    room: Room
    bearings: Floats
    probabilities: Floats
    chosen: int
    heading: float
    """The bearing of the choice, which for the walker lies anywhere in the chosen action's sector."""
    real: float | None
    """The bearing of the person's step, where that is a decision in the protocol's sense."""
    values: dict[str, Floats]
    """Each module's part of Q, by action."""
    pulls: dict[str, float]
    """Each module's value for the chosen action, less its usual value."""
    object_pulls: Floats | None
    in_view: Floats
    """The waypoints that count."""

    @classmethod
    def of(
        cls,
        policy: Policy,
        room: Room,
        state: States,
        *,
        taken: float | None = None,
        real: float | None = None,
    ) -> Decision:
        """`taken` is the bearing of the step that an agent took. Without it the choice is the greedy one."""
        (preferences,) = policy.checked_preferences(room, state)
        actions = np.arange(len(preferences))
        bearings = bearing(policy.steps(state[np.zeros_like(actions)], actions))
        heading = float(bearing(policy.choose(room, state))[0]) if taken is None else taken
        chosen = int(turn_between(bearings, np.array(heading)).argmin())
        values = {}
        pulls = {}
        object_pulls = None
        if isinstance(policy, Explained):
            values = {name: q[0] for name, q in policy.action_values(room, state).items()}
            (usual,) = policy.usual_actions(room, state)
            pulls = {name: float(q[chosen] - usual @ q) for name, q in values.items()}
            (object_pulls,) = policy.contributions(room, state, np.array([chosen]))
        chances = np.exp(log_policy(preferences))
        in_view = policy.in_view(room, int(state.window[0]))
        return cls(room, bearings, chances, chosen, heading, real, values, pulls, object_pulls, in_view)

    @property
    def angle_deg(self) -> float | None:
        """The angular difference."""
        if self.real is None:
            return None
        return float(np.degrees(turn_between(np.array(self.heading), np.array(self.real))))

    def share(self, pull: float) -> float:
        """A pull as a signed part of all the modules' pulls, for and against."""
        return pull / (sum(map(abs, self.pulls.values())) or 1.0)


def in_place_of(person: Person, sample: int, policy: Policy) -> Decision | None:
    """What the model would do at one of a person's samples, beside what they did."""
    walk = person.walk
    if walk is None or sample + 1 >= len(walk.t):
        return None
    step = walk.steps[sample]
    real = float(bearing(step)) if sample in walk.deciding and step.any() else None
    return Decision.of(policy, person.trial.room, policy.recall(walk)[sample : sample + 1], real=real)


def of_agent(agent: LiveAgent, t: float) -> Decision | None:
    """The step under way; or, if an edit has come since that was decided, the next one."""
    run = agent.run
    point = agent.point_at(t)
    edit = agent.edit_at(t)
    under_way = point + 1 < len(run.times) and t >= run.times[0]
    if under_way and edit.t > run.times[point]:
        point = point + 1
        under_way = False
    if run.outcomes[point] is not Outcome.WALKING:
        return None
    taken = float(run.headings[point + 1]) if under_way else None
    return Decision.of(agent.policy_at(t), edit.room, run.state(point, edit), taken=taken)
