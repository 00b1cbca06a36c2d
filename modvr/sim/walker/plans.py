"""Plans: how likely each route is, which is in proportion to exp(η × its return)."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, pairwise

import numpy as np

from modvr.core.arrays import Floats, Ints
from modvr.core.module import Module
from modvr.core.parameters import Gait, Parameters
from modvr.core.room import Room
from modvr.core.standing import INTERVAL_S
from modvr.core.state import States
from modvr.sim.modules import KindModule
from modvr.sim.walker import loops
from modvr.sim.walker.course import SLOPES, Course
from modvr.sim.walker.terrain import (
    HORIZON,
    Terrain,
    changes_with_time,
    is_collected,
    terrain_ahead,
    whole_terrain,
)

CLOSED_COST = 30.0
WORST = -50.0
"""No node or move counts as worse than the best by more than this, which keeps every sum in range."""
LEAST_DISCOUNT = 1e-9
SPEED_STEP_M_S = 0.2
"""A plan among movers takes the walker's speed to the nearest multiple of this, so that runs can share it."""
SLOWEST_SHARE = 0.5
"""Someone who has slowed down plans to walk on at this share of their usual speed, at least."""
ABOUT_TO_PASS = 2
"""An object that vanishes this few edges before the course passes it was touched as planned."""


class Planner:
    """Makes plans under one set of parameters, and keeps what plans on one course have in common."""

    def __init__(self, parameters: Parameters, gait: Gait, eta: float = 1.0) -> None:
        self.gait = gait
        self.eta = eta
        self.rewards = eta * np.array([module.reward for module in parameters])
        self.log_discounts = np.log([max(module.discount, LEAST_DISCOUNT) for module in parameters])
        self._moves: dict[Course, Floats] = {}
        self._latest_paid: tuple[Terrain, Floats, Floats] | None = None

    def moves(self, course: Course) -> Floats:
        if course not in self._moves:
            walking = self.eta * self.gait.effort * course.lengths + course.fixed_costs
            walking -= walking.min(axis=(1, 2), keepdims=True)
            returns = course.bends * (-self.eta * self.gait.turning)
            returns -= walking[:, None].astype(np.float32)
            self._moves[course] = np.exp(np.maximum(returns, WORST, out=returns), out=returns)
        return self._moves[course]

    def _paid(self, terrain: Terrain) -> tuple[Floats, Floats]:
        """Each layer's distances, and what it pays at them. The parts of one terrain are planned in a row."""
        whole, kept = terrain.part_of or (terrain, slice(None))
        latest = self._latest_paid
        if latest is None or latest[0] is not whole:
            layers = whole.layers
            units = whole.units(self.gait.side_m)
            paid = np.exp(np.maximum(self.log_discounts[layers.module, None] * units, WORST))
            paid *= (self.rewards[layers.module] * layers.weight)[:, None]
            latest = self._latest_paid = (whole, units, paid)
        return latest[1][kept], latest[2][kept]

    def plan(self, terrain: Terrain) -> Plan:
        layers = terrain.layers
        units, paid = self._paid(terrain)
        returns = -CLOSED_COST * terrain.closed - self.eta * self.gait.effort * terrain.metres_left
        loops.add_rows(paid, layers.row, returns)
        gains = np.exp(np.maximum(returns - returns.max(axis=1, keepdims=True), WORST))
        values = np.empty((len(gains), len(SLOPES), gains.shape[1]))
        onward = np.empty_like(values)
        moves = self.moves(terrain.course)
        loops.back_up(moves, gains, terrain.edge, terrain.last, values, onward)
        return Plan(terrain, units, paid, moves, values, onward)


@dataclass(frozen=True, eq=False)
class Plan:
    """See `loops.py` for the last three. `paid` is what each layer pays at its `units` of distance."""

    terrain: Terrain
    units: Floats
    paid: Floats
    moves: Floats
    values: Floats
    onward: Floats

    def expected(self, paid: Floats, first_row: int) -> Floats:
        """What some sources are expected to pay from each edge of one row on, over the next few edges.

        `paid` is by row, lane and source. The result is by slope, lane and source.
        """
        terrain = self.terrain
        lanes = np.arange(self.values.shape[2])
        ends = (lanes + SLOPES[:, None]).clip(0, lanes[-1])
        last_row = min(first_row + HORIZON, first_row + int(terrain.last[first_row:].argmax()))
        expected = np.broadcast_to(paid[last_row], (len(SLOPES), *paid.shape[1:]))
        for row in range(last_row - 1, first_row - 1, -1):
            chances = self.moves[terrain.edge[row]] * self.onward[row] / self.values[row][:, None]
            following = expected[np.arange(len(SLOPES))[:, None], ends]
            expected = paid[row] + (chances.transpose(2, 0, 1) @ following.swapaxes(0, 1)).swapaxes(0, 1)
        return expected


@dataclass(frozen=True, eq=False)
class Outlook:
    """The terrains that some states plan on. In its terrain, a state's row for edge j is its offset + j."""

    terrains: list[Terrain]
    terrain_of: Ints
    offsets: Ints

    @cached_property
    def rows(self) -> list[slice]:
        """Each terrain's, if the terrains are laid end to end."""
        ends = accumulate((len(terrain.edge) for terrain in self.terrains), initial=0)
        return [slice(first, end) for first, end in pairwise(ends)]

    @cached_property
    def joined_offsets(self) -> Ints:
        """The offsets if they are so laid."""
        return np.array([rows.start for rows in self.rows])[self.terrain_of] + self.offsets


class Surveyor:
    """Finds what is to be planned on, in one room and on one course."""

    def __init__(self, room: Room, modules: Sequence[Module], course: Course, usual_speed_m_s: float) -> None:
        self._room = room
        self._modules = modules
        self._course = course
        self._slowest_m_s = SLOWEST_SHARE * usual_speed_m_s
        self.replans = changes_with_time(room, modules)
        self._collected = np.zeros(len(room.objects), dtype=bool)
        for module in modules:
            if isinstance(module, KindModule):
                self._collected |= room.of_kind(module.name) & is_collected(room, module)

    def outlook(self, states: States, edges: Ints) -> Outlook:
        """For states that are about to choose what follows these edges."""
        return self._changing(states, edges) if self.replans else self._unchanging(states, edges)

    def _changing(self, states: States, edges: Ints) -> Outlook:
        speeds = np.linalg.norm(states.strides[:, :2].mean(axis=1), axis=1) / INTERVAL_S
        levels = np.round(np.maximum(speeds, self._slowest_m_s) / SPEED_STEP_M_S).clip(1)
        alike = np.column_stack([edges, levels, states.t, states.present])
        if any(module.takes_state for module in self._modules):
            alike = np.column_stack([alike, states.position])
        _, firsts, which = np.unique(alike, axis=0, return_index=True, return_inverse=True)
        terrain = terrain_ahead(
            self._room,
            self._modules,
            self._course,
            states[firsts],
            edges[firsts],
            SPEED_STEP_M_S * levels[firsts],
        )
        first_rows = np.flatnonzero(np.roll(terrain.last, 1))
        return Outlook([terrain], np.zeros(len(states), dtype=np.int64), first_rows[which] - edges)

    def _unchanging(self, states: States, edges: Ints) -> Outlook:
        """One plan serves all states, but for those that have already collected an object ahead."""
        gone = ~states.present & self._collected & (self._whole.last_passed > edges[:, None] + ABOUT_TO_PASS)
        zeros = np.zeros(len(states), dtype=np.int64)
        if not gone.any():
            return Outlook([self._whole], zeros, zeros)
        kinds, which = np.unique(gone, axis=0, return_inverse=True)
        return Outlook([self._whole.without(objects) for objects in kinds], which, zeros)

    @cached_property
    def _whole(self) -> Terrain:
        return whole_terrain(self._room, self._modules, self._course)


def joined(plans: Sequence[Plan]) -> tuple[Floats, Floats]:
    """The `values` and `onward` of plans on one course, laid end to end."""
    if len(plans) == 1:
        return plans[0].values, plans[0].onward
    return np.concatenate([plan.values for plan in plans]), np.concatenate([plan.onward for plan in plans])
