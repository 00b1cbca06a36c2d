"""A timed head pose and gaze."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from modvr.core.arrays import Floats, Ints, Mask
from modvr.core.geometry import arc_length, dot, unit
from modvr.core.memo import Caching
from modvr.core.rotations import matrices_of
from modvr.core.series import in_pieces, quantile, row_sums, rows_at

ASSUMED_HEAD_HEIGHT_M = 1.64  # the one head height known from the study
GAP_INTERVALS = 2.5
LEAST_GAP_S = 0.05
"""An interval between samples is a gap if it is over both: so many usual intervals, and so long."""
LEAST_UNSEEN_S = 0.35
"""A shorter gap hides no more of a walk than lies between two of the study's samples."""


@dataclass(frozen=True, eq=False)
class Samples(Caching):
    t: Floats
    """Seconds, strictly increasing."""

    def __len__(self) -> int:
        return len(self.t)

    @cached_property
    def usual_interval_s(self) -> float:
        return quantile(self.t[1:] - self.t[:-1]) if len(self) > 1 else 0.0

    @property
    def gap_s(self) -> float:
        return max(GAP_INTERVALS * self.usual_interval_s, LEAST_GAP_S)

    def around(self, times: Floats) -> tuple[Ints, Ints, Floats]:
        """The samples either side of each time, and the second's weight. On a sample, both are that one."""
        if np.array_equal(times, self.t):
            return np.arange(len(self)), np.arange(len(self)), np.zeros(len(self))
        first = (np.searchsorted(self.t, times + 1e-9) - 1).clip(min=0)
        second = np.minimum(first + (times > self.t[first] + 1e-9), len(self) - 1)
        span = self.t[second] - self.t[first]
        return first, second, np.divide(times - self.t[first], span, out=np.zeros(len(times)), where=span > 0)

    def covers(self, times: Floats, good: Mask | None, longest_gap_s: float) -> Mask:
        """Whether each time lies between two good samples that are near enough to each other."""
        first, second, _ = self.around(times)
        inside = (times >= self.t[0] - 1e-9) & (times <= self.t[-1] + 1e-9)
        near = inside & (self.t[second] - self.t[first] <= longest_gap_s)
        return near if good is None else near & good[first] & good[second]


@dataclass(frozen=True)
class Disorder:
    """What was wrong with a file's timestamps. Its rows were sorted, and exact repeats dropped."""

    repeated: int = 0
    out_of_order: int = 0


@dataclass(frozen=True, eq=False)
class Eye:
    """One eye's samples, as they were read."""

    direction: Floats
    logged: Floats
    """The numbers in the file, in whatever form. A tracker's placeholder is constant in these."""


@dataclass(frozen=True, eq=False)
class LoggedHits:
    """What an engine says that gaze met, at each of its samples.

    Attributes:
        points: Where; NaN for nowhere, or where the log does not say. Shape (samples, 3).
        names: Of all the objects that were met.
        name_of: Each sample's index in `names`, or -1.
    """

    points: Floats
    names: tuple[str, ...]
    name_of: Ints

    def __getitem__(self, rows: Ints) -> LoggedHits:
        return LoggedHits(self.points[rows], self.names, self.name_of[rows])


@dataclass(frozen=True, eq=False)
class Gaze(Samples):
    """On the head's clock, but at its own rate. It starts at the head's position."""

    direction: Floats
    """Unit vectors; NaN during a blink or dropout."""
    in_head: bool = False
    """Whether they are in the head's axes, and not the room's."""
    disorder: Disorder = Disorder()
    eyes: tuple[Eye, ...] = ()
    """Before cleaning, the eyes that the directions are the mean of."""
    hits: LoggedHits | None = None

    @cached_property
    def valid(self) -> Mask:
        return ~np.isnan(row_sums(self.direction))


@dataclass(frozen=True, eq=False)
class Track(Samples):
    """One walker's samples. A channel that was not measured is None."""

    position: Floats
    """The head's x and y."""
    height: Floats | None = None
    rotation: Floats | None = None
    """Quaternions (x, y, z, w) from the head's axes (x forward, y left, z up) to the room's."""
    gaze: Gaze | None = None
    simulated: bool = False
    tracked: Mask | None = None
    """False where the tracker lost the head. The pose there only bridges its neighbours."""
    floor_assumed: bool = False
    """Whether heights were shifted to a usual head height, having been measured from elsewhere."""
    disorder: Disorder = Disorder()
    teleports: tuple[int, ...] = ()
    """The samples that the head jumped to, and did not walk to."""
    raw: Track | None = None
    """The samples as they were read, with NaN where the file marks them lost. None if nothing was changed."""

    @property
    def duration_s(self) -> float:
        return float(self.t[-1] - self.t[0])

    @property
    def whole(self) -> Mask:
        """Which samples have a number in every channel of the head's pose."""
        total = self.position[:, 0] + self.position[:, 1]
        if self.height is not None:
            total = total + self.height
        if self.rotation is not None:
            total = total + row_sums(self.rotation)
        return np.isfinite(total)

    @property
    def longest_bridge_s(self) -> float:
        """Good samples that are further apart than this have a stretch between them that was not seen."""
        return max(self.gap_s, LEAST_UNSEEN_S)

    @cached_property
    def stretches(self) -> list[slice]:
        """The runs of samples through which the walk was seen. Nothing is derived from between them."""
        good = np.arange(len(self)) if self.tracked is None else np.flatnonzero(self.tracked)
        times = self.t[good]
        breaks = times[1:] - times[:-1] > self.longest_bridge_s
        if self.teleports:
            breaks |= np.isin(good[1:], self.teleports)
        firsts = [int(good[0]), *good[1:][breaks].tolist()]
        lasts = [*good[:-1][breaks].tolist(), int(good[-1])]
        return [slice(first, last + 1) for first, last in zip(firsts, lasts, strict=True)]

    @property
    def unseen(self) -> Ints:
        """The samples either side of each time that lies in no stretch, a row each."""
        ends = [end for rows in self.stretches for end in (rows.start, rows.stop - 1)]
        between = np.array([0, *ends, len(self) - 1]).reshape(-1, 2)
        return between[between[:, 0] < between[:, 1]]

    def stretch_at(self, times: Floats) -> Ints:
        """The index of the seen stretch that each time lies in, or -1."""
        starts = self.t.take([rows.start for rows in self.stretches])
        ends = self.t.take([rows.stop - 1 for rows in self.stretches])
        index = starts.searchsorted(times + 1e-9) - 1
        return np.where(times <= ends[index] + 1e-9, index, -1)

    def seen_between(self, times: Floats) -> Mask:
        """Whether the walk was seen all the way from each time to the next."""
        stretch = self.stretch_at(times)
        return (stretch[:-1] == stretch[1:]) & (stretch[1:] >= 0)

    def measured_at(self, times: Floats, within_s: float) -> Mask:
        """Whether the good samples round each time are no more than `within_s`, or one interval, apart."""
        good = Samples(self.t if self.tracked is None else self.t[self.tracked])
        return good.covers(times, None, max(within_s + 1e-6, 1.5 * self.usual_interval_s))

    @property
    def routes(self) -> list[Floats]:
        """The positions of each seen stretch."""
        return [self.position[rows] for rows in self.stretches]

    @property
    def walked_m(self) -> float:
        return float(sum(arc_length(route)[-1] for route in self.routes))

    def known_at(self, times: Floats, longest_gap_s: float = 0.0) -> Mask:
        return self.covers(times, self.tracked, max(self.gap_s, longest_gap_s))

    def head_at(self, times: Floats) -> Floats:
        """The head's x, y and z at each time."""
        assumed = np.broadcast_to(ASSUMED_HEAD_HEIGHT_M, len(self))
        first, second, share = self.around(times)
        heads = np.empty((len(times), 3))
        for axis, values in enumerate([*self.position.T, assumed if self.height is None else self.height]):
            start = values[first]
            heads[:, axis] = start + share * (values[second] - start)
        return heads

    def axes_at(self, times: Floats) -> Floats:
        """A matrix for each time, whose columns are the head's forward, left and up."""
        return in_pieces(self._axes_between, *self.around(times))

    def _axes_between(self, first: Ints, second: Ints, share: Floats) -> Floats:
        assert self.rotation is not None
        start = rows_at(self.rotation, first)
        if not share.any():
            return matrices_of(start)
        end = rows_at(self.rotation, second)
        end = end * np.copysign(1, dot(start, end))[:, None]  # q and -q are one rotation
        return matrices_of(start + share[:, None] * (end - start))

    def gaze_at(self, times: Floats) -> Floats:
        """Directions in the room. NaN wherever a blink, a gap or a lost head leaves them unknown."""
        if self.gaze is None:
            return np.full((len(times), 3), np.nan)
        gaze = self.gaze
        first, second, share = gaze.around(times)
        start = rows_at(gaze.direction, first)
        directions = unit(start + share[:, None] * (rows_at(gaze.direction, second) - start))
        if gaze.in_head:
            directions = np.einsum("nij,nj->ni", self.axes_at(times), directions)
        known = gaze.covers(times, gaze.valid, gaze.gap_s) & self.known_at(times)
        return np.where(known[:, None], directions, np.nan)
