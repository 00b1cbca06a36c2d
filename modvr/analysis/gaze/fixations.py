"""What each fixation is on."""

from dataclasses import dataclass

import numpy as np

from modvr.analysis.gaze.looking import Looks, Seen
from modvr.core.arrays import Floats, Ints
from modvr.core.geometry import unit
from modvr.core.series import rows_of_runs


@dataclass(frozen=True, eq=False)
class Fixations:
    """A row each.

    Attributes:
        start: Its time.
        end: The time at which it ends.
        on: What most of its valid samples are on, and the mean of their points.
        origin: The mean of the head's places in those samples.
        direction: And of their directions.
    """

    start: Floats
    end: Floats
    on: Looks
    origin: Floats
    direction: Floats

    def __len__(self) -> int:
        return len(self.start)

    def at(self, times: Floats) -> Ints:
        """The index of the fixation that is going on at each time, or -1."""
        latest = np.searchsorted(self.start, times, side="right") - 1
        return np.where(times <= np.append(self.end, -np.inf)[latest], latest, -1)


def fixations_of(runs: Ints, t: Floats, origins: Floats, directions: Floats, looks: Looks) -> Fixations:
    first, last = runs.T
    which, rows = rows_of_runs(first, last)
    valid = looks.seen[rows] != Seen.MISSING
    which = which[valid]
    rows = rows[valid]
    part = np.where(looks.object < 0, looks.part, -1)
    codes = np.ravel_multi_index(
        (which, looks.seen[rows], looks.object[rows] + 1, part[rows] + 1),
        (max(len(runs), 1), len(Seen), looks.object.max() + 2, part.max() + 2),
    )
    _, example, group, votes = np.unique(codes, return_index=True, return_inverse=True, return_counts=True)
    order = np.lexsort((-votes, which[example]))
    winners = order[np.unique(which[example][order], return_index=True)[1]]

    def mean(values: Floats) -> Floats:
        sums = [
            np.bincount(group, column, len(votes))
            for column in values[rows].reshape(len(rows), values[0].size).T
        ]
        return np.column_stack(sums)[winners] / votes[winners, None]

    sample = rows[example[winners]]
    on = Looks(
        looks.seen[sample],
        looks.object[sample],
        looks.part[sample],
        mean(looks.distance)[:, 0],
        mean(looks.point),
        mean(looks.real.astype(float))[:, 0] == 1,
    )
    return Fixations(t[first], t[last], on, mean(origins), unit(mean(directions)))
