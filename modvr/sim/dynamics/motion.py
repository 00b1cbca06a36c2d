"""The compiled steps and runs that every law of motion shares.

A law is given how the walker moves, where it aims, and the discs round it. It returns the turn and the
speed of the next step. Importing this file imports numba, so only a model that is in use does so.
"""

import math
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple, Protocol, cast

import numba
import numpy as np

from modvr.core.arrays import Floats, Ints, Mask
from modvr.core.path import AGAINST_M
from modvr.core.room import GOAL_RADIUS_M
from modvr.core.standing import INTERVAL_S
from modvr.sim.agent import ARRIVAL_WAYPOINTS
from modvr.sim.dynamics.surroundings import DISC, NO_SOURCE, Surroundings

LEAST_M = 1e-6
FADED = 10.0
"""An object whose effect has fallen by this power of e is passed over."""
SHARPEST_REMEMBERED_TURN = 1.0
"""In radians. A sharper turn is made on the spot, and no more of it carries over into the next step."""
FASTEST = 2.0
"""How many times its preferred speed a walker can be driven."""


class Walking(NamedTuple):
    """How a walker moves, and where it is making for."""

    heading: float
    speed: float
    turn_rate: float
    preferred_speed: float
    wished_bearing: float
    """Towards its aim on the path, or the goal, and the objects that attract it."""
    aim_m: float


class Coefficients(NamedTuple):
    """A fit's numbers, in the order in which its model lists them."""

    shared: Floats
    own: Floats
    by_source: Floats
    """A row of three for each kind, and for the walls. The first is a repulsion, or minus an attraction."""


class Starts(NamedTuple):
    """The parts of `States` that a law reads."""

    position: Floats
    heading: Floats
    strides: Floats
    window: Ints
    present: Mask


Law = Callable[[Walking, np.ndarray, Floats, Floats], tuple[float, float]]
"""From the walker, the discs round it, and the `own` and `by_source` coefficients, to a turn and a speed."""


class Compiler(Protocol):
    def __call__[Function](self, function: Function, /) -> Function: ...


# With its types spelt out, one cached `walk_on` takes any law as an argument.
types: Any = numba.types
_ROW = types.float64[::1]
_TABLE = types.float64[:, ::1]
_DISC = numba.from_dtype(DISC)
_LAW = types.UniTuple(types.float64, 2)(
    types.NamedUniTuple(types.float64, 6, Walking), _DISC[::1], _ROW, _TABLE
)
_ARGUMENTS = (
    types.FunctionType(_LAW),
    types.NamedTuple((_ROW, _ROW, _TABLE), Coefficients),
    types.NamedTuple((_DISC[:, ::1], _TABLE, _TABLE, types.int64), Surroundings),
    types.NamedTuple(
        (_TABLE, _ROW, types.float64[:, :, ::1], types.int64[::1], types.boolean[:, ::1]), Starts
    ),
)
_njit = partial(numba.njit, cache=True, nogil=True, error_model="numpy")
compiled = cast(Compiler, _njit())
compiled_law = cast(Compiler, _njit(_LAW))
_compiled_walk = cast(Compiler, _njit(types.float64[:, :, ::1](*_ARGUMENTS, types.int64)))


@compiled
def wrapped(angle: float) -> float:
    """The same direction, from -π to π."""
    return angle - math.tau * math.floor(angle / math.tau + 0.5)


@compiled
def relaxed(relaxation_s: float) -> float:
    """The share of a difference that dies away in one step."""
    return 1 - math.exp(-INTERVAL_S / relaxation_s)


@compiled
def share_along(x: float, y: float, side_x: float, side_y: float) -> float:
    """How far along a side that starts at the origin its nearest point to a place lies, from 0 to 1."""
    return min(max((x * side_x + y * side_y) / max(side_x**2 + side_y**2, LEAST_M**2), 0.0), 1.0)


@compiled
def _on_path(line: Floats, window: int, x: float, y: float, heading: float) -> tuple[int, float]:
    """The side of the path that a walker is at, among those round its window, and how far along that."""
    best = (0, 0.0)
    least = math.inf
    window = min(window, len(line) - 1)
    for side in range(max(window - 2, 0), min(window + 1, len(line) - 1)):
        side_x = line[side + 1, 0] - line[side, 0]
        side_y = line[side + 1, 1] - line[side, 1]
        share = share_along(x - line[side, 0], y - line[side, 1], side_x, side_y)
        off = math.sqrt((line[side, 0] + share * side_x - x) ** 2 + (line[side, 1] + share * side_y - y) ** 2)
        onwards = side_x * math.cos(heading) + side_y * math.sin(heading)
        off -= AGAINST_M * min(onwards / max(math.sqrt(side_x**2 + side_y**2), LEAST_M), 0.0)
        if off < least:
            least = off
            best = (side, share)
    return best


@compiled
def _along_path(line: Floats, side: int, share: float, ahead_m: float, right_m: float) -> tuple[float, float]:
    """The place so far ahead along the path, and so far to its right; or the goal, if that comes sooner."""
    for later in range(side, len(line) - 1):
        side_x = line[later + 1, 0] - line[later, 0]
        side_y = line[later + 1, 1] - line[later, 1]
        side_m = max(math.sqrt(side_x**2 + side_y**2), LEAST_M)
        if later == side:
            ahead_m += share * side_m
        if ahead_m <= side_m:
            return (
                line[later, 0] + (ahead_m * side_x + right_m * side_y) / side_m,
                line[later, 1] + (ahead_m * side_y - right_m * side_x) / side_m,
            )
        ahead_m -= side_m
    return line[-1, 0], line[-1, 1]


@compiled
def _gather(around: Surroundings, moment: int, present: Mask, x: float, y: float, near: np.ndarray) -> int:
    """Fill `near` with the discs that count, placed from the walker, and say how many they are.

    A wall is a disc of no size at its nearest point.
    """
    count = 0
    for disc in around.discs[min(moment, len(around.discs) - 1)]:
        if disc.source != NO_SOURCE and present[disc.owner]:
            near[count] = disc
            near[count].x -= x
            near[count].y -= y
            count += 1
    corners = around.corners
    for end in range(len(corners)):
        wall_x = corners[end - 1, 0] - corners[end, 0]
        wall_y = corners[end - 1, 1] - corners[end, 1]
        share = share_along(x - corners[end, 0], y - corners[end, 1], wall_x, wall_y)
        wall = near[count]
        wall.x = corners[end, 0] + share * wall_x - x
        wall.y = corners[end, 1] + share * wall_y - y
        wall.velocity_x = wall.velocity_y = wall.radius = wall.vanishes_within = 0.0
        wall.source = around.wall_source
        count += 1
    return count


@compiled
def _wished_bearing(
    aim_x: float, aim_y: float, heading: float, discs: np.ndarray, by_source: Floats
) -> float:
    """A weighted mean of the directions to the aim, whose weight is 1, and to each object that attracts.

    An object weighs more when it is near, in front of the walker, and on the way to the aim.
    """
    aim_m = max(math.sqrt(aim_x**2 + aim_y**2), LEAST_M)
    ahead_x = math.cos(heading)
    ahead_y = math.sin(heading)
    wish_x = aim_x / aim_m
    wish_y = aim_y / aim_m
    for disc in discs:
        attraction = -by_source[disc.source, 0]
        if attraction <= 0:
            continue
        range_m = by_source[disc.source, 1]
        focus = by_source[disc.source, 2]
        distance_m = max(math.sqrt(disc.x**2 + disc.y**2), LEAST_M)
        off_heading = 1 - (disc.x * ahead_x + disc.y * ahead_y) / distance_m
        off_aim = 1 - (disc.x * aim_x + disc.y * aim_y) / (distance_m * aim_m)
        fading = distance_m / range_m + focus * off_heading + off_aim
        if fading < FADED:
            weight = attraction * math.exp(-fading)
            wish_x += weight * disc.x / distance_m
            wish_y += weight * disc.y / distance_m
    return math.atan2(wish_y, wish_x)


@compiled
def _remembered(turn: float) -> float:
    return min(max(turn, -SHARPEST_REMEMBERED_TURN), SHARPEST_REMEMBERED_TURN)


@compiled
def _turn_into(strides: Floats, step: int) -> float:
    """The turn from the step before one of the last few; 0 where either has no length."""
    across = strides[step + 1, 0] * strides[step, 1] - strides[step + 1, 1] * strides[step, 0]
    along = strides[step + 1, 0] * strides[step, 0] + strides[step + 1, 1] * strides[step, 1]
    return _remembered(math.atan2(across, along)) if across else 0.0


@_compiled_walk
def walk_on(law: Law, coefficients: Coefficients, around: Surroundings, starts: Starts, steps: int) -> Floats:
    """The next steps from each start, by start, step and axis. Those after it has arrived have no length.

    Step k from start i sees row i + k of the discs, so the rows suit one step from many starts, or many
    steps from one. Nothing blocks these steps.
    """
    preferred_speed, ahead_m, right_m, sway_1, sway_2, sway_3 = coefficients.shared
    line = around.line
    near = np.empty(around.discs.shape[1] + len(around.corners), DISC)
    taken = np.zeros((len(starts.position), steps, 2))
    for row in range(len(starts.position)):
        x, y = starts.position[row]
        heading = starts.heading[row]
        window = starts.window[row]
        present = starts.present[row].copy()
        strides = starts.strides[row]
        speed = math.sqrt(strides[0, 0] ** 2 + strides[0, 1] ** 2) / INTERVAL_S
        turn_1 = _turn_into(strides, 0)
        turn_2 = _turn_into(strides, 1)
        turn_3 = _turn_into(strides, 2)
        for step in range(steps):
            side, share = _on_path(line, window, x, y, heading)
            aim_x, aim_y = _along_path(line, side, share, ahead_m, right_m)
            count = _gather(around, row + step, present, x, y, near)
            wish = _wished_bearing(aim_x - x, aim_y - y, heading, near[:count], coefficients.by_source)
            aim_m = math.sqrt((aim_x - x) ** 2 + (aim_y - y) ** 2)
            walking = Walking(heading, speed, turn_1 / INTERVAL_S, preferred_speed, wish, aim_m)
            turn, speed = law(walking, near[:count], coefficients.own, coefficients.by_source)
            turn = wrapped(turn + sway_1 * turn_1 + sway_2 * turn_2 + sway_3 * turn_3)
            speed = min(max(speed, 0.0), max(FASTEST * preferred_speed, walking.speed))
            heading += turn
            step_x = speed * INTERVAL_S * math.cos(heading)
            step_y = speed * INTERVAL_S * math.sin(heading)
            taken[row, step, 0] = step_x
            taken[row, step, 1] = step_y
            x += step_x
            y += step_y
            turn_3 = turn_2
            turn_2 = turn_1
            turn_1 = _remembered(turn)
            window = side + round(share) + 1
            for disc in near[:count]:
                if max(abs(disc.x - step_x), abs(disc.y - step_y)) < disc.vanishes_within:
                    present[disc.owner] = False
            at_goal = (line[-1, 0] - x) ** 2 + (line[-1, 1] - y) ** 2 <= GOAL_RADIUS_M**2
            if at_goal and len(line) - window < ARRIVAL_WAYPOINTS:
                break
    return taken
