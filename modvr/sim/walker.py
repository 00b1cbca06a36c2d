"""The walker: a modular agent that plans its whole route, and pays for distance and for turning."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from modvr.core.arrays import Floats, Ints, Mask
from modvr.core.contact import model_outlines
from modvr.core.errors import ModvrError
from modvr.core.geometry import bearing, direction, signed_turn, unit
from modvr.core.parameters import Gait, Parameters
from modvr.core.protocol import STANDARD_PROTOCOL, UNIT_M, Protocol
from modvr.core.room import Room
from modvr.core.state import States
from modvr.sim.course import FAN, FAN_STEP, LANE_M, LANES, SECTION_M, Course, course_of
from modvr.sim.planning import Plans, central_plans
from modvr.sim.policies import Explained
from modvr.sim.terrain import Terrain, units_from_contact
from modvr.sim.values import log_policy, object_value

STEP_M = SECTION_M
ACTIONS = 36
BEARINGS = np.arange(ACTIONS) * 2 * np.pi / ACTIONS
WAYS = direction(BEARINGS)
BACKWARDS_COST = 60.0
"""Per radian outside the fan of a course's headings."""
PASSED = 2
"""An object more than this many sections ahead has not been passed."""
NUDGE = 1e-4
STRIDE_M = (0.1, 0.45)
"""A softmax step ends on a section, as a plan's does: between two, Q would blur what is to be avoided."""
MOST_GRAZING = 0.03
"""A central route sways less than people do. To graze as many obstacles, it may lean this much to them."""


@dataclass(frozen=True)
class Walker(Explained):
    """Its softmax choices make the cloud, and its greedy ones follow the cloud's central route."""

    parameters: Parameters
    gait: Gait
    protocol: Protocol = STANDARD_PROTOCOL
    basis = "fit to routes"
    plans_once = True

    def __post_init__(self) -> None:
        if unknown := self.parameters.values.keys() - {"target", "obstacle", "path"}:
            raise ModvrError(
                f"the walker has no module called {unknown.pop()!r}; it has target, obstacle, path"
            )

    @property
    def step_m(self) -> float:
        return STEP_M

    @property
    def speed_m_s(self) -> float:
        return self.gait.speed_m_s

    @property
    def predicting(self) -> "Stepper":
        return Stepper(self.parameters, self.gait, self.protocol)

    def in_view(self, room: Room, window: int) -> Floats:
        return room.model_waypoints(self.protocol)[window:]

    def next_window(self, room: Room, states: States) -> Ints:
        """It never goes back, or a walker that swung wide of a hairpin would go round it again."""
        return np.maximum(states.window, super().next_window(room, states))

    def steps(self, states: States, actions: Ints) -> Floats:
        return STEP_M * WAYS[actions]

    def preferences(self, room: Room, states: States) -> Floats:
        return self._with_turning(
            room, _Place(course_of(room, self.protocol), states), lambda tables: tables.soft
        )

    def choose(self, room: Room, states: States, draws: Floats | None = None) -> Floats:
        """In any direction: an action stands for the whole sector around it."""
        place = _Place(course_of(room, self.protocol), states)
        steps = self._planned_steps(room, place, draws)
        if self.protocol.published:
            return steps
        # A plan ends across the whole width of the course, so the last steps make for the goal itself.
        homing = STEP_M * unit(room.waypoints[-1] - states.position)
        return np.where(place.at_end[:, None], homing, steps)

    def _planned_steps(self, room: Room, place: "_Place", draws: Floats | None) -> Floats:
        if draws is None:
            return mean_step(self._with_turning(room, place, lambda tables: tables.central))
        chances = np.exp(log_policy(self._with_turning(room, place, lambda tables: tables.soft)))
        below = chances.cumsum(axis=1) - chances
        rows = np.arange(len(draws))
        actions = (draws[:, None] >= below[:, 1:]).sum(axis=1)
        within = (draws - below[rows, actions]) / np.maximum(chances[rows, actions], 1e-12)
        ways = direction(BEARINGS[actions] + (within.clip(0, 1) - 0.5) * BEARINGS[1])
        return place.metres_to_section(ways).clip(*STRIDE_M)[:, None] * ways

    def action_values(self, room: Room, states: States) -> dict[str, Floats]:
        """What each module is expected to pay over the rest of the route, and what is left of Q."""
        parts = self._parts(room, states)
        values = {
            "target": parts[..., 1:][..., room.is_target].sum(axis=2),
            "obstacle": parts[..., 1:][..., ~room.is_target].sum(axis=2),
            "path": parts[..., 0],
        }
        return values | {"gait": self.preferences(room, states) - sum(values.values())}

    def contributions(self, room: Room, states: States, actions: Ints | None = None) -> Floats:
        best = self.preferences(room, states).argmax(axis=1) if actions is None else actions
        parts = self._parts(room, states)[..., 1:]
        usual = self.usual_actions(room, states)
        return parts[np.arange(len(states)), best] - np.einsum("sa,sao->so", usual, parts)

    def usual_actions(self, room: Room, states: States) -> Floats:
        """Those within the course's fan: beside walking backwards, every module would seem to agree."""
        weights = np.abs(_Place(course_of(room, self.protocol), states).turns) <= FAN[-1]
        return weights / weights.sum(axis=1, keepdims=True)

    def surfaces(self, room: Room, state: States, places: Floats) -> dict[str, Floats]:
        units = units_from_contact(places[:, None] - room.objects[:, :2], model_outlines(room, self.protocol))
        distances = {
            "target": units[:, room.is_target & state.present[0]],
            "obstacle": units[:, ~room.is_target & state.present[0]],
            "path": course_of(room, self.protocol).metres_from_path(places)[:, None] / UNIT_M,
        }
        return {
            module.name: object_value(module.reward, module.discount, distances[module.name]).sum(axis=1)
            for module in self.parameters
        }

    def _parts(self, room: Room, states: States) -> Floats:
        """By state and action: the expected return from the path, and then from each object."""
        return self._read(room, _Place(course_of(room, self.protocol), states), lambda tables: tables.parts)

    def _planned(self, room: Room, place: "_Place", table: Callable[["_ValueTables"], Floats]) -> Floats:
        outside = np.maximum(np.abs(place.turns) - FAN[-1], 0)
        return self._read(room, place, table)[..., 0] - BACKWARDS_COST * outside

    def _with_turning(self, room: Room, place: "_Place", table: Callable[["_ValueTables"], Floats]) -> Floats:
        cost = self.protocol.eta * self.gait.turning / (SECTION_M * place.stretch[:, None])
        return (
            self._planned(room, place, table)
            - cost * signed_turn(BEARINGS, place.states.heading[:, None]) ** 2
        )

    def _read(self, room: Room, place: "_Place", table: Callable[["_ValueTables"], Floats]) -> Floats:
        """One plan serves all states, but for those where an object that lies ahead is already gone."""

        def tables(gone: Mask) -> _ValueTables:
            return _value_tables(self.parameters, self.gait, self.protocol, room, gone.tobytes())

        whole = tables(np.zeros(len(room.objects), dtype=bool))
        values = place.read(table(whole))
        missing = ~place.states.present & (whole.terrain.nearest > place.section[:, None] + PASSED)
        for gone in np.unique(missing[missing.any(axis=1)], axis=0) if missing.any() else ():
            rows = (missing == gone).all(axis=1)
            values[rows] = place.read(table(tables(gone)))[rows]
        return values


class Stepper(Walker):
    """The walker's guess at a person's next step, in which their last few steps weigh most."""

    basis = "fit to steps"

    def features(self, room: Room, states: States) -> Floats:
        """By state and action: the plan's liking for it, and how far each recent step went its way."""
        assert states.strides is not None
        liking = -np.log1p(self._regret(room, states))
        return np.concatenate([liking[..., None], WAYS @ states.strides.mT], axis=2)

    def preferences(self, room: Room, states: States) -> Floats:
        return self.features(room, states) @ [self.gait.steering, *self.gait.momentum]

    def choose(self, room: Room, states: States, draws: Floats | None = None) -> Floats:
        return mean_step(self.preferences(room, states))

    def _regret(self, room: Room, states: States) -> Floats:
        planned = self._planned(
            room, _Place(course_of(room, self.protocol), states), lambda tables: tables.soft
        )
        return planned.max(axis=1, keepdims=True) - planned

    def _parts(self, room: Room, states: States) -> Floats:
        """The plan's liking is not its Q, so the modules' parts shrink with it."""
        regret = np.maximum(self._regret(room, states), 1e-9)
        parts = super()._parts(room, states)
        best = parts[np.arange(len(states)), regret.argmin(axis=1), None]
        return (parts - best) * (self.gait.steering * np.log1p(regret) / regret)[..., None]


def mean_step(preferences: Floats) -> Floats:
    return STEP_M * direction(bearing(np.exp(log_policy(preferences)) @ WAYS))


class _Place:
    """Where states are on a course."""

    def __init__(self, course: Course, states: States) -> None:
        sections, left = course.locate(states.position, states.window, states.heading)
        self.states = states
        self._course = course
        self._sections = sections
        self.section, self._onwards = _split(sections, len(course) - 1)
        self.at_end = sections >= len(course) - 2
        self._lane, self._leftwards = _split((left - LANES[0]) / LANE_M, len(LANES))
        self.stretch = course.stretch[self.section, self._lane]
        straight_on = np.interp(self.section + self._onwards, range(len(course) - 1), course.straight_on)
        self.turns = signed_turn(BEARINGS, straight_on[:, None])
        """Of each action from straight on."""

    def metres_to_section(self, ways: Floats) -> Floats:
        """Along each way, to the first section that is over half a step ahead."""
        course = self._course
        section = np.minimum(self._sections + 1.5, len(course) - 1).astype(int)
        ahead = course.ahead[section]
        gap = ((course.middles[section] - self.states.position) * ahead).sum(axis=1)
        return gap / np.maximum((ways * ahead).sum(axis=1), 0.05)

    def read(self, table: Floats) -> Floats:
        """By state, action and plan, from a table by section, lane, heading and plan."""

        def across(section: Ints) -> Floats:
            return _between(
                table[section, self._lane], table[section, self._lane + 1], self._leftwards[:, None]
            )

        fan = _between(across(self.section), across(self.section + 1), self._onwards[:, None])
        (heading, share) = _split((self.turns - FAN[0]) / FAN_STEP, len(FAN))
        rows = np.arange(len(fan))[:, None]
        return _between(fan[rows, heading], fan[rows, heading + 1], share)


def _split(index: Floats, count: int) -> tuple[Ints, Floats]:
    index = np.minimum(np.maximum(index, 0), count - 1 - 1e-9)
    whole = index.astype(np.int64)
    return whole, index - whole


def _between(first: Floats, second: Floats, share: Floats) -> Floats:
    return first + (second - first) * share[..., None]


class _ValueTables:
    """A room's tables of Q, each worked out when it is first read."""

    def __init__(
        self, parameters: Parameters, gait: Gait, protocol: Protocol, room: Room, gone: bytes
    ) -> None:
        self.terrain = Terrain(room, protocol, ~np.frombuffer(gone, dtype=bool))
        self._parameters = parameters
        self._gait = gait
        self._eta = protocol.eta

    def _plans(self, extra: Floats | float = 0.0) -> Plans:
        returns = self.terrain.returns(self._parameters)[..., None] + extra
        eta = self._eta
        return Plans(self.terrain.course, eta * returns, eta * self._gait.effort, eta * self._gait.turning)

    @cached_property
    def _plain(self) -> Plans:
        return self._plans()

    @cached_property
    def soft(self) -> Floats:
        return self._plain.values

    @cached_property
    def central(self) -> Floats:
        terrain = self.terrain
        gait = self._gait
        values = self._parameters.values
        target, obstacle = (values.get(name, (0.0,))[0] for name in ("target", "obstacle"))
        push = max(-gait.obstacle_push * obstacle, -MOST_GRAZING)
        bonuses = terrain.contacts() @ [[gait.target_pull * target], [push]]
        return central_plans(
            terrain.course, self._plain.shares[..., 0], bonuses, self._eta * gait.turning
        ).values

    @cached_property
    def parts(self) -> Floats:
        """The return that is expected from a source is Q's slope along a scaling of that source."""
        terrain = self.terrain
        parameters = self._parameters
        sources = np.dstack([terrain.of_path(parameters), terrain.of_each_object(parameters)])
        return ((self._plans(NUDGE * sources).values - self.soft) / NUDGE).astype(np.float32)


_value_tables = lru_cache(maxsize=32)(_ValueTables)
