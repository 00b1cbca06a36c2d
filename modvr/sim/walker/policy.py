"""The walker's policy. Its runs, its predictions and its explanations all come from one belief."""

from dataclasses import dataclass, replace
from functools import lru_cache
from typing import cast

import numpy as np
from scipy.special import stdtrit

from modvr.core import contact
from modvr.core.arrays import Floats, Ints
from modvr.core.geometry import bearing, direction, length, project, signed_turn, turn_between, unit
from modvr.core.module import Module
from modvr.core.parameters import Gait, Parameters
from modvr.core.protocol import STANDARD_PROTOCOL, UNIT_M, Protocol
from modvr.core.room import Room
from modvr.core.standing import INTERVAL_S
from modvr.core.state import States
from modvr.sim.modules import KindModule, PathModule, module_named
from modvr.sim.policies import Explained
from modvr.sim.values import object_value
from modvr.sim.walk import Walk
from modvr.sim.walker import loops
from modvr.sim.walker.body import (
    AIM,
    LAPSE,
    SECTION_S,
    Stance,
    afresh,
    aimed_edges,
    offset_terms,
    sideways_m,
    steps_of,
    take_up_afresh,
)
from modvr.sim.walker.course import SLOPES, Course, course_of
from modvr.sim.walker.observed import MOST_EDGES_AT_ONCE, observed
from modvr.sim.walker.pace import Paces
from modvr.sim.walker.plans import Plan, Planner, Surveyor, joined
from modvr.sim.walker.terrain import Terrain, counted_metres, is_collected

BEARINGS = np.arange(36) * 2 * np.pi / 36
WAYS = direction(BEARINGS)
WIDEST_TURN = np.radians(89.9)
CREEP_M = 0.01
"""The shortest step. A walker who waits creeps on, and so keeps a heading."""
STEADY_M = 0.06
"""A shorter step than this sways less."""
KEEPS_TO_M = 0.2
"""The typical walker gives up the routes that pass further from it than about this."""
BACK_ON_COURSE = 3
"""A run that sways off the course makes for its middle, this many sections on."""
HOMING_M = 0.6
"""Steps this near the end of the course are never fitted, and make straight for the goal."""
MEMORY = [
    ("edge", np.int64),
    ("origin", float, 2),
    ("steering", float, 3),
    ("momentum_m", float),
    ("sway_m", float),
    ("length_m", float),
    ("progress", float),
    ("strayed", bool),
]
"""Besides the belief: its edge, where the course begins, and what `Stance` says of the step."""


@dataclass(frozen=True)
class Walker(Explained):
    """What it remembers is a belief about the next edge of its intended route.

    Drawing each step from that belief, and then updating it, gives the same runs as drawing a whole route
    and following it. It is also just how a person's steps are weighed in a fit.
    """

    parameters: Parameters
    gait: Gait
    protocol: Protocol = STANDARD_PROTOCOL
    modules: tuple[Module, ...] = ()
    step_s = INTERVAL_S
    draws_per_step = 3

    @property
    def step_m(self) -> float:
        return self.gait.speed_m_s * INTERVAL_S

    @property
    def speed_m_s(self) -> float:
        return self.gait.speed_m_s

    @property
    def typical(self) -> Walker:
        return TypicalWalker(self.parameters, self.gait, self.protocol, self.modules)

    def in_view(self, room: Room, window: int) -> Floats:
        return room.model_waypoints(self.protocol)[window:] if room.has_path else np.empty((0, 2))

    def next_window(self, room: Room, states: States) -> Ints:
        """It never goes back, or a walker that swung wide of a hairpin would go round it again."""
        return np.maximum(states.window, super().next_window(room, states))

    # Remembering

    def recall(self, walk: Walk) -> States:
        return _recalled(self, walk)

    def _recall(self, walk: Walk) -> States:
        room = walk.trial.room
        memory = self._first_memory(room, walk.states, walk.states.position[walk.start])
        if len(walk.deciding):
            seen = observed(walk, self._modules_in(room), self.gait)
            plans = [self._plan(terrain) for terrain in seen.outlook.terrains]
            followed = seen.follow(plans[0].moves, *joined(plans), seen.stance.errors(self.gait, seen.left_m))
            memory["belief"][walk.deciding] = followed.before
            memory["edge"][walk.deciding] = seen.wanted
        return replace(walk.states, memory=memory)

    def remember(self, room: Room, states: States, before: States | None = None) -> np.ndarray:
        if before is None or before.memory is None:
            return self._first_memory(room, states, states.position[0])
        earlier = before.memory
        course = self._course(room, earlier)
        beliefs = earlier["belief"].copy()
        edges = earlier["edge"].copy()
        loops.observe(beliefs, edges, course.lines, self._evidence(before, states))

        memory = self._bodily_memory(room, states, earlier["origin"][0])
        aimed = memory["edge"].clip(edges, edges + MOST_EDGES_AT_ONCE)
        if len(rows := np.flatnonzero(aimed > edges)):
            outlook = self._surveyor(room, course).outlook(replace(states, memory=None)[rows], edges[rows])
            plans = [self._plan(terrain) for terrain in outlook.terrains]
            offsets = np.zeros(len(states), dtype=np.int64)
            offsets[rows] = outlook.joined_offsets
            carried = beliefs.reshape(len(states), len(SLOPES), -1)
            loops.advance(carried, edges, aimed, offsets, plans[0].moves, *joined(plans))
        memory["edge"] = aimed
        take_up_afresh(beliefs, LAPSE, course, states, aimed)
        memory["belief"] = beliefs
        return memory

    def _evidence(self, before: States, after: States) -> Floats:
        """What a step says of the intended route, in the form that `loops.observe` takes."""
        memory = cast(np.ndarray, before.memory)
        left_m = sideways_m(after.position - before.position, before.heading)
        return (
            np.column_stack([memory["steering"], left_m - memory["momentum_m"]]) / memory["sway_m"][:, None]
        )

    def _first_memory(self, room: Room, states: States, origin: Floats) -> np.ndarray:
        memory = self._bodily_memory(room, states, origin)
        memory["belief"] = afresh(self._course(room, memory), states, memory["edge"])
        return memory

    def _bodily_memory(self, room: Room, states: States, origin: Floats) -> np.ndarray:
        """All of the memory but the belief."""
        gait = self.gait
        course = course_of(room, origin, gait)
        stance = Stance.of(room, course, states)
        memory = np.empty(len(states), [("belief", float, course.lines.shape[2]), *MEMORY])
        memory["edge"] = aimed_edges(course, stance.progress)
        memory["origin"] = origin
        modules = self._modules_in(room)
        speed_m_s = gait.spacing_m / SECTION_S
        paces = Paces.of(room, modules, states, speed_m_s, course.bearing_at(stance.progress))
        memory["steering"] = stance.steering
        memory["momentum_m"] = stance.momentum_m(gait)
        memory["sway_m"] = stance.sway_m(gait)
        memory["length_m"] = stance.length_m(gait, gait.speed_m_s, paces.choice(self._planner).change)
        memory["progress"] = stance.progress
        memory["strayed"] = stance.strayed
        return memory

    def _memory(self, room: Room, states: States) -> np.ndarray:
        return self.remember(room, states) if states.memory is None else states.memory

    def _course(self, room: Room, memory: np.ndarray) -> Course:
        return course_of(room, memory["origin"][0], self.gait)

    # Choosing

    def choose(self, room: Room, states: States, draws: Floats | None = None) -> Floats:
        """The expected step or, with `draws`, one drawn with its errors."""
        memory = self._memory(room, states)
        steps = self._steps(room, states, memory, draws)
        course = self._course(room, memory)
        if draws is not None and (strayed := memory["strayed"]).any():
            back = (
                course.place_at(memory["progress"] + BACK_ON_COURSE, np.zeros(len(states))) - states.position
            )
            steps[strayed] = length(steps[strayed])[:, None] * unit(back[strayed])
        if (homing := (course.edges - memory["progress"]) * course.spacing_m <= HOMING_M).any():
            steps[homing] = length(steps[homing])[:, None] * unit(room.goal - states.position[homing])
        return self._turned_aside(room, states, steps) if room.stops_steps else steps

    def _steps(self, room: Room, states: States, memory: np.ndarray, draws: Floats | None) -> Floats:
        length_m = memory["length_m"]
        if draws is None:
            beliefs, by_edge = self._sideways(room, memory)
            left_m = (beliefs * by_edge).sum(axis=1)
        else:
            drawn = loops.draw(np.ascontiguousarray(memory["belief"]), np.ascontiguousarray(draws[:, 0]))
            lines = self._course(room, memory).lines[memory["edge"], :, drawn]
            sideways, lengthways = stdtrit(loops.DEGREES_OF_FREEDOM, draws[:, 1:].clip(1e-4, 1 - 1e-4)).T
            left_m = np.vecdot(memory["steering"], lines) + memory["momentum_m"] + memory["sway_m"] * sideways
            length_m = length_m + self.gait.surge_m * lengthways
        length_m = np.maximum(length_m, CREEP_M)
        return steps_of(length_m, left_m * np.minimum(length_m / STEADY_M, 1), states.heading)

    def _sideways(self, room: Room, memory: np.ndarray) -> tuple[Floats, Floats]:
        """By state and edge: the edge's chance, and the sideways metres of the step that it would lead to."""
        course = self._course(room, memory)
        lines = course.lines[memory["edge"]]
        left_m = (memory["steering"][:, None] @ lines)[:, 0] + memory["momentum_m"][:, None]
        return memory["belief"], left_m

    def _turned_aside(self, room: Room, states: States, steps: Floats) -> Floats:
        """A step that something blocks takes the nearest free direction."""
        free = contact.free_share(room, states.position, steps, self.protocol, np.array([states.t, states.t]))
        if len(rows := np.flatnonzero(free <= 1)):
            others = length(steps[rows])[:, None, None] * WAYS
            turns = turn_between(BEARINGS, bearing(steps[rows])[:, None])
            nearest = np.where(
                contact.blocked(room, states[rows], others, self.protocol), np.inf, turns
            ).argmin(axis=1)
            steps[rows] = others[np.arange(len(rows)), nearest]
        return steps

    def steps(self, states: States, actions: Ints) -> Floats:
        return self.step_m * WAYS[actions]

    # Explaining

    def preferences(self, room: Room, states: States) -> Floats:
        return np.log(self._joint(room, states, self._memory(room, states)).sum(axis=2))

    def _joint(self, room: Room, states: States, memory: np.ndarray) -> Floats:
        """By state, direction and edge: the chance of intending the edge and of stepping in the direction."""
        beliefs, left_m = self._sideways(room, memory)
        turns = signed_turn(BEARINGS, states.heading[:, None])
        turns = turns.clip(-WIDEST_TURN, WIDEST_TURN)
        across_m = np.maximum(memory["length_m"], STEADY_M)[:, None] * np.sin(turns)
        errors = (across_m[..., None] - left_m[:, None]) / memory["sway_m"][:, None, None]
        density = (1 + errors**2 / loops.DEGREES_OF_FREEDOM) ** (-(loops.DEGREES_OF_FREEDOM + 1) / 2)
        # A direction stands for a sector, which spans fewer sideways metres the further it turns.
        return beliefs[:, None] * density * np.cos(turns)[..., None]

    def action_values(self, room: Room, states: States) -> dict[str, Floats]:
        """What each module is expected to pay on the route that a step implies, and what is left of Q."""
        names = [module.name for module in self.parameters]
        parts = self._expected(room, states, len(names), "module")
        values = dict(zip(names, np.moveaxis(parts, 2, 0), strict=True))
        return values | {"gait": self.preferences(room, states) - parts.sum(axis=2)}

    def contributions(self, room: Room, states: States, actions: Ints | None = None) -> Floats:
        best = self.preferences(room, states).argmax(axis=1) if actions is None else actions
        parts = self._expected(room, states, len(room.objects) + 1, "source")[..., :-1]
        usual = np.einsum("sa,sao->so", self.usual_actions(room, states), parts)
        return (parts[np.arange(len(states)), best] - usual) * states.present

    def usual_actions(self, room: Room, states: States) -> Floats:
        """Those that lead on: beside turning back, every module would seem to agree."""
        weights = turn_between(BEARINGS, states.heading[:, None]) <= np.pi / 4
        return weights / weights.sum(axis=1, keepdims=True)

    def _expected(self, room: Room, states: States, sources: int, grouped_by: str) -> Floats:
        """By state, direction and source: the return that is expected, with layers grouped by one field."""
        memory = self._memory(room, states)
        outlook = self._surveyor(room, self._course(room, memory)).outlook(states, memory["edge"])
        expected = np.empty((len(states), len(BEARINGS), sources))
        for index, terrain in enumerate(outlook.terrains):
            plan = self._plan(terrain)
            paid = np.zeros((len(terrain.edge), sources, plan.paid.shape[1]))
            np.add.at(paid, (terrain.layers.row, getattr(terrain.layers, grouped_by)), plan.paid)
            for row in np.flatnonzero(outlook.terrain_of == index):
                (joint,) = self._joint(room, states[row : row + 1], memory[row : row + 1])
                by_edge = plan.expected(paid.mT, outlook.offsets[row] + memory["edge"][row])
                expected[row] = joint @ by_edge.reshape(-1, sources) / joint.sum(axis=1, keepdims=True)
        return expected

    def surfaces(self, room: Room, state: States, places: Floats) -> dict[str, Floats]:
        """What each module pays at each place now."""
        from_contact = contact.metres_from_contact(room, state, places[None, None], np.zeros((1, 1)))[0, 0]
        surfaces = {}
        for fitted, module in zip(self.parameters, self._modules_in(room), strict=True):
            if isinstance(module, KindModule):
                metres = counted_metres(from_contact, is_collected(room, module))[room.of_kind(module.name)].T
            elif isinstance(module, PathModule) and room.has_path:
                metres = _metres_to_path(room, places.astype(float).tobytes())[:, None]
            else:
                metres = module.metres(room, state, places[None], self.protocol)[0]
            surfaces[module.name] = object_value(fitted.reward, fitted.discount, metres / UNIT_M).sum(axis=1)
        return surfaces

    # Plans, which are kept while they may be needed

    def _modules_in(self, room: Room) -> tuple[Module, ...]:
        return tuple(module_named(one.name, room, self.modules) for one in self.parameters)

    def _surveyor(self, room: Room, course: Course) -> Surveyor:
        return _surveyor(room, self._modules_in(room), course, self.gait.spacing_m / SECTION_S)

    @property
    def _planner(self) -> Planner:
        return _planner(self.parameters, self.gait, self.protocol.eta)

    def _plan(self, terrain: Terrain) -> Plan:
        return _plan(self._planner, terrain)


class TypicalWalker(Walker):
    """It walks down the middle of the routes that it might intend, with no sway and no lag."""

    def _steps(self, room: Room, states: States, memory: np.ndarray, draws: Floats | None) -> Floats:
        course = self._course(room, memory)
        aims = (memory["progress"] + AIM).clip(memory["edge"], memory["edge"] + 1)
        still_to_move = (memory["edge"] + 1 - aims)[:, None, None] * course.lane_m * SLOPES[:, None]
        lefts_m = (course.lanes - still_to_move).reshape(len(memory), -1)
        towards = course.place_at(aims, _medians(lefts_m, memory["belief"], course.lane_m)) - states.position
        return np.maximum(memory["length_m"], CREEP_M)[:, None] * unit(towards)

    def _evidence(self, before: States, after: States) -> Floats:
        """It keeps to the routes that pass near it, and so to one side of an obstacle."""
        return np.column_stack([offset_terms(after.position) / KEEPS_TO_M, np.zeros(len(after))])


@lru_cache(maxsize=4)
def _metres_to_path(room: Room, places: bytes) -> Floats:
    """A surface's places stay the same while a slider moves."""
    return project(np.frombuffer(places).reshape(-1, 2), room.waypoints)[0]


def _medians(values: Floats, chances: Floats, width: float) -> Floats:
    """The median of each row, with each value's chance spread evenly over `width`."""
    medians = []
    for row, weights in zip(values, chances, strict=True):
        ends = np.concatenate([row - width / 2, row + width / 2])
        order = ends.argsort()
        density = np.concatenate([weights, -weights])[order].cumsum().clip(0)
        below = np.append(0, (density[:-1] * np.diff(ends[order])).cumsum())
        medians.append(np.interp(below[-1] / 2, below, ends[order]))
    return np.array(medians)


_surveyor = lru_cache(maxsize=8)(Surveyor)
_planner = lru_cache(maxsize=8)(Planner)
_plan = lru_cache(maxsize=64)(Planner.plan)
_recalled = lru_cache(maxsize=4)(Walker._recall)
