"""The walker's inner loops, which numba compiles. Each innermost loop runs along the lanes.

`moves` is exp(-cost) of following an edge by another, by edge, slope, next slope and the lane that joins
them. For each row of a terrain, `values` is the sum of exp(return) over all ways on from each edge, by slope
and lane, and `onward` is the same for each edge that could come next, with its reward. So the chance of a
next edge is `moves * onward / values`. A belief is the chance of each slope and lane, for one edge of the
intended route.
"""

import numpy as np
from numba import njit

from modvr.core.arrays import Floats, Ints, Mask
from modvr.sim.walker.course import SLOPES

DEGREES_OF_FREEDOM = 5
"""Of the Student's t distribution of a step's error. `_closeness` is written for this number."""
TINY = 1e-250
SLOPE_COUNT = len(SLOPES)
"""A loop of a length that the compiler knows is unrolled, so the one round it can run along the lanes."""

compiled = njit(cache=True, nogil=True, error_model="numpy", fastmath={"reassoc", "contract", "nsz"})
inner = njit(error_model="numpy", fastmath={"reassoc", "contract", "nsz"})


@inner
def _closeness(error: float) -> float:
    """Student's t density, without its constant, is the cube of this."""
    return DEGREES_OF_FREEDOM / (DEGREES_OF_FREEDOM + error * error)


@inner
def _shift(source: Floats, sense: int, shifted: Floats) -> None:
    """Index edges by the lane in which they end (sense 1), or back again by that in which they start (-1)."""
    lanes = source.shape[1]
    for slope in range(SLOPE_COUNT):
        move = sense * (slope - SLOPE_COUNT // 2)
        taken = source[slope, max(0, -move) :]
        given = shifted[slope, max(0, move) :]
        emptied = shifted[slope, 0 if move > 0 else lanes + move :]
        for lane in range(lanes - abs(move)):
            given[lane] = taken[lane]
        for lane in range(abs(move)):
            emptied[lane] = 0.0


@inner
def _gather(move: Floats, ahead: Floats, least: float, summed: Floats) -> None:
    """Sum `ahead` over each edge's moves, on top of `least`."""
    for slope in range(SLOPE_COUNT):
        for lane in range(summed.shape[1]):
            total = least
            for following in range(SLOPE_COUNT):
                total += move[slope, following, lane] * ahead[following, lane]
            summed[slope, lane] = total


@compiled
def back_up(moves: Floats, gains: Floats, edge: Ints, last: Mask, values: Floats, onward: Floats) -> None:
    """Fill `values` and `onward` by soft value iteration. `gains` is exp(reward), by row and lane."""
    rows, slopes, lanes = values.shape
    ending = np.empty((slopes, lanes))
    flat = ending.reshape(-1)
    for row in range(rows - 1, -1, -1):
        value = values[row]
        ahead = onward[row]
        if last[row]:
            for slope in range(slopes):
                for lane in range(lanes):
                    value[slope, lane] = 1.0
                    ahead[slope, lane] = 0.0
            continue
        total = 0.0
        for slope in range(slopes):
            for lane in range(lanes):
                ending[slope, lane] = gains[row + 1, lane] * values[row + 1, slope, lane]
                total += ending[slope, lane]
        share = 1 / total
        for one in range(len(flat)):
            flat[one] = flat[one] * share + 1e-200
        _shift(ending, -1, ahead)
        _gather(moves[edge[row]], ahead, TINY, value)


@inner
def _divide(mass: Floats, values: Floats, scaled: Floats) -> None:
    mass = mass.reshape(-1)
    values = values.reshape(-1)
    scaled = scaled.reshape(-1)
    for one in range(len(mass)):
        scaled[one] = mass[one] / values[one]


@inner
def _spread(scaled: Floats, move: Floats, onward: Floats, leaving: Floats) -> None:
    """Share each edge's mass among those that can follow it, which are left indexed by their first lane.

    `scaled` is the mass divided by the edge's value.
    """
    for following in range(SLOPE_COUNT):
        for lane in range(scaled.shape[1]):
            total = 0.0
            for slope in range(SLOPE_COUNT):
                total += scaled[slope, lane] * move[slope, following, lane]
            leaving[following, lane] = total * onward[following, lane]


@compiled
def advance(
    beliefs: Floats, edges: Ints, wanted: Ints, offsets: Ints, moves: Floats, values: Floats, onward: Floats
) -> None:
    """Carry each belief from its edge on to the wanted one. Its plan's row for edge j is its offset + j."""
    scaled = np.empty(beliefs.shape[1:])
    leaving = np.empty(beliefs.shape[1:])
    for state in range(len(beliefs)):
        for edge in range(edges[state], wanted[state]):
            row = offsets[state] + edge
            _divide(beliefs[state], values[row], scaled)
            _spread(scaled, moves[edge], onward[row], leaving)
            _shift(leaving, 1, beliefs[state])


@inner
def _weigh(belief: Floats, lines: Floats, errors: Floats, weighed: Floats) -> float:
    """Bayes' rule for one step, all flattened. Returns the step's density, in units of its scale.

    The step's error under an edge, in those units, is `errors[3]` less `errors[:3]` times the edge's line.
    """
    x, y, moment, seen = errors[0], errors[1], errors[2], errors[3]
    total = 0.0
    for one in range(len(belief)):
        error = seen - x * lines[0, one] - y * lines[1, one] - moment * lines[2, one]
        closeness = _closeness(error)
        weighed[one] = belief[one] * closeness * closeness * closeness
        total += weighed[one]
    share = 1 / total
    for one in range(len(belief)):
        weighed[one] *= share
    return total


@compiled
def take_up_afresh(beliefs: Floats, lapse: float, edges: Ints, lines: Floats, bodies: Floats) -> None:
    """Replace a share of each flattened belief with one that knows only where the body is and how it goes.

    `body.take_up_afresh` makes `bodies`, by which an edge's line gives its misfit in place and in direction.
    """
    anew = np.empty(beliefs.shape[1])
    for state in range(len(beliefs)):
        line = lines[edges[state]]
        x, y, moment = bodies[state, 0], bodies[state, 1], bodies[state, 2]
        going_x, going_y, aligned = bodies[state, 3], bodies[state, 4], bodies[state, 5]
        total = 0.0
        for one in range(len(anew)):
            off = x * line[0, one] + y * line[1, one] + moment * line[2, one]
            misfit = off * off + aligned - going_x * line[0, one] - going_y * line[1, one]
            # Long tails keep a belief alive for a person who is beyond the course's edge.
            closeness = 6 / (6 + misfit)
            anew[one] = closeness * closeness * closeness * closeness
            total += anew[one]
        share = lapse / total
        for one in range(len(anew)):
            beliefs[state, one] = (1 - lapse) * beliefs[state, one] + share * anew[one]


@compiled
def draw(beliefs: Floats, draws: Floats) -> Ints:
    """An edge from each flattened belief, by a uniform random number for each."""
    drawn = np.empty(len(beliefs), np.int64)
    for state in range(len(beliefs)):
        one = 0
        below = beliefs[state, 0]
        while below < draws[state] and one + 1 < beliefs.shape[1]:
            one += 1
            below += beliefs[state, one]
        drawn[state] = one
    return drawn


@compiled
def observe(beliefs: Floats, edges: Ints, lines: Floats, errors: Floats) -> None:
    """Update each flattened belief by the step that was taken."""
    for state in range(len(beliefs)):
        _weigh(beliefs[state], lines[edges[state]], errors[state], beliefs[state])


@compiled
def follow(
    afresh: Floats,
    lapses: Floats,
    edges: Ints,
    wanted: Ints,
    offsets: Ints,
    moves: Floats,
    values: Floats,
    onward: Floats,
    lines: Floats,
    errors: Floats,
) -> tuple[Floats, Floats, Floats, Floats]:
    """The forward algorithm along one walk.

    Before each decision the route lapses with the chance in `lapses`, and is taken up `afresh`.
    Returns each step's density, the belief before each step and after it, and for each advance what
    `_spread` was given and what it gave.
    """
    decisions = len(edges)
    slopes, lanes = values.shape[1:]
    densities = np.empty(decisions)
    before = np.empty((decisions, slopes * lanes))
    after = np.empty((decisions, slopes * lanes))
    advances = 0
    for decision in range(decisions):
        advances += wanted[decision] - edges[decision]
    passed = np.empty((advances, 2, slopes, lanes))
    carried = np.zeros((slopes, lanes))
    belief = carried.reshape(-1)
    count = 0
    for decision in range(decisions):
        for edge in range(edges[decision], wanted[decision]):
            row = offsets[decision] + edge
            _divide(belief, values[row], passed[count, 0])
            _spread(passed[count, 0], moves[edge], onward[row], passed[count, 1])
            _shift(passed[count, 1], 1, carried)
            belief = carried.reshape(-1)
            count += 1
        lapse = lapses[decision]
        for one in range(len(belief)):
            before[decision, one] = belief[one] + lapse * (afresh[decision, one] - belief[one])
        belief = after[decision]
        densities[decision] = _weigh(before[decision], lines[wanted[decision]], errors[decision], belief)
    return densities, before, after, passed


@inner
def _bend(scaled: Floats, move: Floats, bends: Floats, ahead: Floats) -> float:
    """The expected bend of a mass, which is `scaled` as for `_spread`."""
    bend = 0.0
    for slope in range(SLOPE_COUNT):
        for lane in range(scaled.shape[1]):
            bent = 0.0
            for following in range(SLOPE_COUNT):
                bent += move[slope, following, lane] * ahead[following, lane] * bends[slope, following, lane]
            bend += scaled[slope, lane] * bent
    return bend


@inner
def _pull(
    belief: Floats, later: Floats, lines: Floats, errors: Floats, closeness: Floats, by_errors: Floats
) -> None:
    """Fill the last two arguments: each edge's `_closeness` to a step, and the slopes along its `errors`."""
    x, y, moment, seen = errors[0], errors[1], errors[2], errors[3]
    for one in range(len(belief)):
        closeness[one] = _closeness(seen - x * lines[0, one] - y * lines[1, one] - moment * lines[2, one])
    by_x = by_y = by_moment = by_seen = 0.0
    for one in range(len(belief)):
        error = seen - x * lines[0, one] - y * lines[1, one] - moment * lines[2, one]
        pull = belief[one] * later[one] * error * closeness[one] * (1 + 1 / DEGREES_OF_FREEDOM)
        by_x += pull * lines[0, one]
        by_y += pull * lines[1, one]
        by_moment += pull * lines[2, one]
        by_seen -= pull
    by_errors[0] = by_x
    by_errors[1] = by_y
    by_errors[2] = by_moment
    by_errors[3] = by_seen


@compiled
def look_back(
    afresh: Floats,
    lapses: Floats,
    edges: Ints,
    wanted: Ints,
    offsets: Ints,
    moves: Floats,
    bends: Floats,
    values: Floats,
    onward: Floats,
    lines: Floats,
    errors: Floats,
    densities: Floats,
    after: Floats,
    passed: Floats,
    by_values: Floats,
    by_onward: Floats,
) -> tuple[Floats, float]:
    """The backward algorithm, which says how the walk's log-likelihood changes with what `follow` was given.

    Its slopes along the logarithms of `values` and of `onward` are added to the last two arguments. It
    returns those along `errors`, and the bend that the intended route is inferred to have had.
    """
    slopes, lanes = values.shape[1:]
    by_errors = np.zeros(errors.shape)
    later = np.ones((slopes, lanes))
    flat = later.reshape(-1)
    ahead = np.empty((slopes, lanes))
    flat_ahead = ahead.reshape(-1)
    closeness = np.empty(len(flat))
    count = len(passed)
    bend = 0.0
    for decision in range(len(edges) - 1, -1, -1):
        line = lines[wanted[decision]]
        _pull(after[decision], flat, line, errors[decision], closeness, by_errors[decision])
        share = 1 / densities[decision]
        for one in range(len(flat)):
            flat[one] *= closeness[one] * closeness[one] * closeness[one] * share
        anew = 0.0
        for one in range(len(flat)):
            anew += afresh[decision, one] * flat[one]
        lapse = lapses[decision]
        for one in range(len(flat)):
            flat[one] = (1 - lapse) * flat[one] + lapse * anew
        for edge in range(wanted[decision] - 1, edges[decision] - 1, -1):
            row = offsets[decision] + edge
            count -= 1
            _shift(later, -1, ahead)
            scaled = passed[count, 0].reshape(-1)
            leaving = passed[count, 1].reshape(-1)
            gains = onward[row].reshape(-1)
            by_gains = by_onward[row].reshape(-1)
            for one in range(len(flat)):
                by_gains[one] += leaving[one] * flat_ahead[one]
                flat_ahead[one] *= gains[one]
            bend += _bend(passed[count, 0], moves[edge], bends[edge], ahead)
            _gather(moves[edge], ahead, 0.0, later)
            value = values[row].reshape(-1)
            by_value = by_values[row].reshape(-1)
            for one in range(len(flat)):
                by_value[one] -= scaled[one] * flat[one]
                flat[one] /= value[one]
    return by_errors, bend


@compiled
def flow_through(
    by_values: Floats,
    by_onward: Floats,
    edge: Ints,
    last: Mask,
    moves: Floats,
    bends: Floats,
    lengths: Floats,
    values: Floats,
    onward: Floats,
) -> tuple[Floats, float, float]:
    """Carry `look_back`'s slopes through `back_up`: the inferred route's visits, less the expected ones.

    Returns that difference by row and lane, which is the slope along the rewards, and in bend and in metres.
    """
    rows, slopes, lanes = values.shape
    visits = np.zeros((rows, lanes))
    leaving = np.empty((slopes, lanes))
    flat = leaving.reshape(-1)
    arriving = np.empty((slopes, lanes))
    scaled = np.empty((slopes, lanes))
    bend = metres = 0.0
    for row in range(rows):
        if last[row]:
            continue
        _divide(by_values[row], values[row], scaled)
        _spread(scaled, moves[edge[row]], onward[row], leaving)
        bend += _bend(scaled, moves[edge[row]], bends[edge[row]], onward[row])
        by_gains = by_onward[row].reshape(-1)
        edge_metres = lengths[edge[row]].reshape(-1)
        for one in range(len(flat)):
            flat[one] += by_gains[one]
            metres += flat[one] * edge_metres[one]
        _shift(leaving, 1, arriving)
        for slope in range(slopes):
            for lane in range(lanes):
                by_values[row + 1, slope, lane] += arriving[slope, lane]
                visits[row + 1, lane] += arriving[slope, lane]
    return visits, bend, metres


@compiled
def add_rows(layers: Floats, rows: Ints, totals: Floats) -> None:
    """Add each layer to its row."""
    for layer in range(len(rows)):
        for lane in range(layers.shape[1]):
            totals[rows[layer], lane] += layers[layer, lane]
