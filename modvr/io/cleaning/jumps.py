"""Finding the samples at which no head was: placeholders, spikes and frozen tracking; and teleports.

All of them show as jumps. A tracker may repeat a position, so the work is on holds, which are runs of
samples at one place.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from modvr.core.arrays import Floats, Ints, Mask
from modvr.core.findings import FindingKind
from modvr.core.geometry import length
from modvr.core.series import mask_of, quantile, rows_at, runs_of_equal
from modvr.io.cleaning.hops import small_spikes
from modvr.io.tracks import out_of_range

SLACK_M = 0.15
"""A step may be this much longer than its speed explains, which allows for noise and rounding."""
BRISK_M_S = 1.2
RUNNING_M_S = 3.0
SPRINTING_M_S = 12.0
NEIGHBOURS = 4
STANDS_OUT = 2.5
"""A step stands out if it is so many times as fast as the median of so many steps either side."""
SHORTEST_FREEZE_S = 0.25
CATCH_UP_M = 0.1
BRIEF_S = 1.0
LONGEST_EXCURSION_S = 10.0
MOST_JUMPS_IN_AN_EXCURSION = 50
MOST_JUMP_SHARE = 0.6
"""Where more of the steps are jumps, the unit of time is wrong, and there is no telling good from bad."""


@dataclass(frozen=True, eq=False)
class BadSamples:
    good: Mask
    by_kind: dict[FindingKind, Mask]
    teleports: Ints
    """The good samples that the head jumped to, and went on from."""


class Holds:
    """The good samples as holds, a row each, and the steps between them."""

    def __init__(self, t: Floats, places: Floats, good: Mask) -> None:
        samples = np.flatnonzero(good)
        self.rows = samples[runs_of_equal(rows_at(places, samples))]
        """Each hold's first and last sample."""
        self.places = rows_at(places, self.rows[:, 0])
        self.start, self.end = t[self.rows].T
        self.held_s = self.end - self.start
        self.usual_hold_s = quantile(self.held_s)
        self.steps = self.places[1:] - self.places[:-1]
        self.metres = length(self.steps)
        # A tracker that updates more slowly than it is logged has had its usual hold to move in.
        self.seconds = self.start[1:] - self.end[:-1] + np.minimum(self.held_s[:-1], self.usual_hold_s)

    def __len__(self) -> int:
        return len(self.rows)

    def faster_than(self, speed_m_s: float) -> Mask:
        return self.metres > SLACK_M + speed_m_s * self.seconds

    def standing_out(self, candidates: Mask) -> Mask:
        """Those of some steps that are much faster than the steps round them."""
        if not candidates.any() or len(self.metres) < 2:
            return np.zeros(len(candidates), dtype=bool)
        speeds = self.metres / self.seconds
        windows = sliding_window_view(np.pad(speeds, NEIGHBOURS, constant_values=np.nan), 2 * NEIGHBOURS + 1)
        around = np.nanmedian(np.delete(windows[candidates], NEIGHBOURS, axis=1), axis=1)
        result = candidates.copy()
        result[candidates] = speeds[candidates] > STANDS_OUT * around
        return result

    @cached_property
    def jumps(self) -> Mask:
        """The steps that no one walked. There are none where so many are fast that it tells nothing."""
        fast = self.faster_than(RUNNING_M_S)
        if not fast.any():
            return fast
        fast = self.faster_than(SPRINTING_M_S) | self.standing_out(fast)
        return fast & (np.count_nonzero(fast) <= max(2, MOST_JUMP_SHARE * len(fast)))


def find_bad_samples(t: Floats, places: Floats, whole: Mask) -> BadSamples:
    """`places` has x, y and perhaps z, and `whole` says in which rows the file gives them."""
    far = whole & out_of_range(t, places)
    good = whole & ~far if (whole & ~far).any() else whole
    by_kind = {kind: np.zeros(len(t), dtype=bool) for kind in _KINDS}
    by_kind[FindingKind.PLACEHOLDER] = whole & ~good
    holds = Holds(t, places, good)
    for search in _SEARCHES:
        found = search(holds) if len(holds) > 1 else []
        for kind, runs in found:
            samples = mask_of(runs, len(t)) & good
            if (good & ~samples).any():
                by_kind[kind] |= samples
                good = good & ~samples
        if found:
            holds = Holds(t, places, good)
    return BadSamples(good, by_kind, holds.rows[1:, 0][holds.jumps])


Found = list[tuple[FindingKind, Ints]]
"""Runs of samples, each with what they are."""


def _left_out(holds: Holds, first: int, last: int) -> tuple[FindingKind, Ints]:
    """Holds that are off the route. One value that repeats is the recorder's stand-in for none."""
    rows = np.array([[holds.rows[first, 0], holds.rows[last, 1]]])
    repeated = first == last and holds.held_s[first] > holds.usual_hold_s
    return (FindingKind.PLACEHOLDER if repeated else FindingKind.SPIKE), rows


def _zeros(holds: Holds) -> Found:
    """Exactly the origin, unless the walk really passes through it at its own pace."""
    at_origin = length(holds.places[:, :2]) == 0
    if not at_origin.any():
        return []
    on_floor = np.zeros(len(holds), dtype=bool)
    if holds.places.shape[1] == 3 and np.median(holds.places[:, 2]) > 2 * SLACK_M:
        on_floor = holds.places[:, 2] == 0
    ordinary = ~(at_origin[:-1] | at_origin[1:])
    fastest = np.quantile((holds.metres / holds.seconds)[ordinary], 0.99) if ordinary.any() else np.inf
    abrupt = holds.metres > SLACK_M / 3 + 1.5 * fastest * holds.seconds
    placeholders = at_origin & (on_floor | np.append(abrupt, False) | np.append(False, abrupt))
    return [(FindingKind.PLACEHOLDER, holds.rows[placeholders])] if placeholders.any() else []


def _islands(holds: Holds) -> Found:
    """One place that the head leaps to and back from. Turning back at once, a smaller leap gives it away."""
    leaps = holds.faster_than(BRISK_M_S)
    if not leaps.any():
        return []
    jumps = holds.jumps
    across = length(holds.steps[:-1] + holds.steps[1:])
    turns_back = across < 0.8 * np.minimum(holds.metres[:-1], holds.metres[1:])
    odd = holds.standing_out(leaps) | holds.faster_than(RUNNING_M_S)
    candidates = (jumps[:-1] & jumps[1:]) | (turns_back & odd[:-1] & odd[1:])
    found: Found = []
    previous = -2
    for hold in (np.flatnonzero(candidates) + 1).tolist():
        if hold > previous + 1:  # a good sample between two spikes looks like a spike itself
            found.append(_left_out(holds, hold, hold))
            previous = hold
    return found


def _freezes(holds: Holds) -> Found:
    """A place that is held while the person walks on. After a real pause there is nothing to catch up."""
    long = holds.held_s[:-1] >= max(SHORTEST_FREEZE_S, 3 * holds.usual_hold_s)
    if not long.any():
        return []
    long &= np.ptp(holds.rows[:-1], axis=1) > 1  # one repeated sample is a hiccup, and hides no stretch
    catches_up = holds.standing_out(long & (holds.metres > CATCH_UP_M + BRISK_M_S * holds.seconds))
    reachable = holds.metres < SLACK_M + RUNNING_M_S * (holds.held_s[:-1] + holds.seconds)
    catches_up[0] = False  # it is not known that the head was ever at the first place
    frozen = holds.rows[:-1][catches_up & reachable]
    return [(FindingKind.FROZEN, frozen + np.array([1, 0]))] if len(frozen) else []


def _excursions(holds: Holds) -> Found:
    """Several places between a jump away and a jump back."""
    jumps = holds.jumps.nonzero()[0].tolist()
    found: Found = []
    done = -1
    for index, away in enumerate(jumps):
        later = jumps[index + 1 : index + MOST_JUMPS_IN_AN_EXCURSION] if away > done else []
        back = next((one for one in later if _returns(holds, away, one)), None)
        if back is not None:
            found.append(_left_out(holds, away + 1, back))
            done = back
    return found


def _returns(holds: Holds, away: int, back: int) -> bool:
    seconds = holds.start[back + 1] - holds.end[away]
    apart_m = length(holds.places[back + 1] - holds.places[away])
    could_have_walked = apart_m <= SLACK_M + 1.5 * BRISK_M_S * seconds
    jumps_cancel = length(holds.steps[away] + holds.steps[back]) < 0.4 * holds.metres[away]
    return bool(
        (seconds <= BRIEF_S and could_have_walked) or (seconds <= LONGEST_EXCURSION_S and jumps_cancel)
    )


def _loose_ends(holds: Holds) -> Found:
    """A start or an end that a jump cuts off from the walk, if it is brief or one unchanging value."""
    jumps = holds.jumps.nonzero()[0].tolist()
    found: Found = []
    for first, last in ((0, jumps[0]), (jumps[-1] + 1, len(holds) - 1)) if jumps else ():
        is_minor = 2 * (last - first + 1) < len(holds)
        if is_minor and (first == last or holds.end[last] - holds.start[first] < BRIEF_S):
            found.append(_left_out(holds, first, last))
    return found


def _hops(holds: Holds) -> Found:
    """Places that are only some centimetres off the route."""
    return [_left_out(holds, away + 1, back) for away, back in small_spikes(holds.steps, holds.seconds)]


_KINDS = (FindingKind.PLACEHOLDER, FindingKind.FROZEN, FindingKind.SPIKE)
_SEARCHES: tuple[Callable[[Holds], Found], ...] = (
    _zeros,
    _islands,
    _excursions,
    _loose_ends,
    _freezes,
    _hops,
)
"""In this order, since each would misread what the ones before it take out."""
