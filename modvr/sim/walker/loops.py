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

DEGREES_OF_FREEDOM = 5
"""Of the Student's t distribution of a step's error. `_density` is written for this number."""
TINY = 1e-250

compiled = njit(cache=True, nogil=True, error_model="numpy", fastmath={"reassoc", "contract", "nsz"})
inner = njit(error_model="numpy", fastmath={"reassoc", "contract", "nsz"})


@inner
def _density(error: float) -> float:
    """Student's t, without its constant."""
    spread = 1 + error * error / DEGREES_OF_FREEDOM
    return 1 / (spread * spread * spread)


@inner
def _shift(source: Floats, sense: int, shifted: Floats) -> None:
    """Index edges by the lane in which they end (sense 1), or back again by that in which they start (-1)."""
    slopes, lanes = source.shape
    for slope in range(slopes):
        move = sense * (slope - slopes // 2)
        for lane in range(lanes):
            shifted[slope, lane] = source[slope, lane - move] if 0 <= lane - move < lanes else 0.0


@compiled
def back_up(moves: Floats, gains: Floats, edge: Ints, last: Mask, values: Floats, onward: Floats) -> None:
    """Fill `values` and `onward` by soft value iteration. `gains` is exp(reward), by row and lane."""
    rows, slopes, lanes = values.shape
    ending = np.empty((slopes, lanes))
    for row in range(rows - 1, -1, -1):
        for slope in range(slopes):
            for lane in range(lanes):
                values[row, slope, lane] = 1.0 if last[row] else TINY
        if last[row]:
            continue
        total = 0.0
        for slope in range(slopes):
            for lane in range(lanes):
                ending[slope, lane] = gains[row + 1, lane] * values[row + 1, slope, lane]
                total += ending[slope, lane]
        for slope in range(slopes):
            for lane in range(lanes):
                ending[slope, lane] = ending[slope, lane] / total + 1e-200
        _shift(ending, -1, onward[row])
        move = moves[edge[row]]
        for slope in range(slopes):
            for following in range(slopes):
                for lane in range(lanes):
                    values[row, slope, lane] += move[slope, following, lane] * onward[row, following, lane]


@inner
def _spread(mass: Floats, move: Floats, values: Floats, onward: Floats, leaving: Floats) -> None:
    """Share each edge's mass among those that can follow it, which are left indexed by their first lane."""
    slopes, lanes = mass.shape
    scaled = np.empty(lanes)
    for following in range(slopes):
        for lane in range(lanes):
            leaving[following, lane] = 0.0
    for slope in range(slopes):
        for lane in range(lanes):
            scaled[lane] = mass[slope, lane] / values[slope, lane]
        for following in range(slopes):
            for lane in range(lanes):
                leaving[following, lane] += scaled[lane] * move[slope, following, lane]
    for following in range(slopes):
        for lane in range(lanes):
            leaving[following, lane] *= onward[following, lane]


@compiled
def advance(
    beliefs: Floats, edges: Ints, wanted: Ints, offsets: Ints, moves: Floats, values: Floats, onward: Floats
) -> None:
    """Carry each belief from its edge on to the wanted one. Its plan's row for edge j is its offset + j."""
    leaving = np.empty(beliefs.shape[1:])
    for state in range(len(beliefs)):
        for edge in range(edges[state], wanted[state]):
            row = offsets[state] + edge
            _spread(beliefs[state], moves[edge], values[row], onward[row], leaving)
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
        weighed[one] = belief[one] * _density(error)
        total += weighed[one]
    for one in range(len(belief)):
        weighed[one] /= total
    return total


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
    Returns each step's density, the belief before each step and after it, and the one before each advance.
    """
    decisions = len(edges)
    slopes, lanes = values.shape[1:]
    densities = np.empty(decisions)
    before = np.zeros((decisions, slopes, lanes))
    after = np.empty((decisions, slopes, lanes))
    advances = 0
    for decision in range(decisions):
        advances += wanted[decision] - edges[decision]
    passed = np.empty((advances, slopes, lanes))
    leaving = np.empty((slopes, lanes))
    count = 0
    for decision in range(decisions):
        if decision:
            _copy(after[decision - 1], before[decision])
        for edge in range(edges[decision], wanted[decision]):
            row = offsets[decision] + edge
            _copy(before[decision], passed[count])
            _spread(passed[count], moves[edge], values[row], onward[row], leaving)
            _shift(leaving, 1, before[decision])
            count += 1
        belief = before[decision].reshape(-1)
        for one in range(len(belief)):
            belief[one] += lapses[decision] * (afresh[decision, one] - belief[one])
        line = lines[wanted[decision]]
        densities[decision] = _weigh(belief, line, errors[decision], after[decision].reshape(-1))
    return densities, before, after, passed


@inner
def _copy(source: Floats, target: Floats) -> None:
    """Numba is slow to compile an assignment of whole arrays."""
    for slope in range(source.shape[0]):
        for lane in range(source.shape[1]):
            target[slope, lane] = source[slope, lane]


@inner
def _bending(
    mass: Floats, move: Floats, bends: Floats, values: Floats, ahead: Floats, summed: Floats
) -> float:
    """Sum `ahead` over each edge's moves, as shares of its value. Returns the mass's expected bend."""
    slopes, lanes = mass.shape
    bent = np.empty(lanes)
    total = 0.0
    for slope in range(slopes):
        for lane in range(lanes):
            summed[slope, lane] = 0.0
            bent[lane] = 0.0
        for following in range(slopes):
            for lane in range(lanes):
                weight = move[slope, following, lane] * ahead[following, lane]
                summed[slope, lane] += weight
                bent[lane] += weight * bends[slope, following, lane]
        for lane in range(lanes):
            summed[slope, lane] /= values[slope, lane]
            total += mass[slope, lane] * bent[lane] / values[slope, lane]
    return total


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
) -> tuple[Floats, Floats, Floats, float]:
    """The backward algorithm, which says how the walk's log-likelihood changes with what `follow` was given.

    Returns its slopes along `errors`, along the logarithms of `values` and of `onward`, and the bend that the
    intended route is inferred to have had.
    """
    slopes, lanes = values.shape[1:]
    by_errors = np.zeros(errors.shape)
    by_values = np.zeros(values.shape)
    by_onward = np.zeros(values.shape)
    later = np.ones((slopes, lanes))
    flat = later.reshape(-1)
    ahead = np.empty((slopes, lanes))
    leaving = np.empty((slopes, lanes))
    count = len(passed)
    bend = 0.0
    for decision in range(len(edges) - 1, -1, -1):
        x, y, moment, seen = (
            errors[decision, 0],
            errors[decision, 1],
            errors[decision, 2],
            errors[decision, 3],
        )
        line = lines[wanted[decision]]
        belief = after[decision].reshape(-1)
        by_x = by_y = by_moment = by_seen = 0.0
        for one in range(len(flat)):
            error = seen - x * line[0, one] - y * line[1, one] - moment * line[2, one]
            pull = (
                belief[one]
                * flat[one]
                * (DEGREES_OF_FREEDOM + 1)
                * error
                / (DEGREES_OF_FREEDOM + error * error)
            )
            by_x += pull * line[0, one]
            by_y += pull * line[1, one]
            by_moment += pull * line[2, one]
            by_seen -= pull
            flat[one] *= _density(error) / densities[decision]
        lapse = lapses[decision]
        anew = 0.0
        for one in range(len(flat)):
            anew += afresh[decision, one] * flat[one]
        for one in range(len(flat)):
            flat[one] = (1 - lapse) * flat[one] + lapse * anew
        by_errors[decision, 0] = by_x
        by_errors[decision, 1] = by_y
        by_errors[decision, 2] = by_moment
        by_errors[decision, 3] = by_seen
        for edge in range(wanted[decision] - 1, edges[decision] - 1, -1):
            row = offsets[decision] + edge
            count -= 1
            _shift(later, -1, ahead)
            _spread(passed[count], moves[edge], values[row], onward[row], leaving)
            for slope in range(slopes):
                for lane in range(lanes):
                    by_onward[row, slope, lane] += leaving[slope, lane] * ahead[slope, lane]
                    ahead[slope, lane] *= onward[row, slope, lane]
            bend += _bending(passed[count], moves[edge], bends[edge], values[row], ahead, later)
            for slope in range(slopes):
                for lane in range(lanes):
                    by_values[row, slope, lane] -= passed[count, slope, lane] * later[slope, lane]
    return by_errors, by_values, by_onward, bend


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
    arriving = np.empty((slopes, lanes))
    bend = metres = 0.0
    for row in range(rows):
        if last[row]:
            continue
        _spread(by_values[row], moves[edge[row]], values[row], onward[row], leaving)
        bend += _bending(
            by_values[row], moves[edge[row]], bends[edge[row]], values[row], onward[row], arriving
        )
        for slope in range(slopes):
            for lane in range(lanes):
                leaving[slope, lane] += by_onward[row, slope, lane]
                metres += leaving[slope, lane] * lengths[edge[row], slope, lane]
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
