import gzip
from dataclasses import replace

import numpy as np
import pytest

from modvr import Track
from modvr.core.geometry import interpolate
from modvr.core.protocol import PAPER_PROTOCOL
from modvr.sim.published_window import advance_window
from modvr.sim.walk import Walk
from tests.helpers import straight_trial


def test_the_study_has_the_protocols_decisions(study, reference):
    counts = {(trial.subject, trial.trial): len(Walk.of(trial, PAPER_PROTOCOL).deciding) for trial in study}
    assert counts == reference.decisions.to_dict()
    assert sum(counts.values()) == 30_312


def test_features_agree_with_the_authors(study, shared):
    """The authors rounded their sines, which moves one distance by one unit on a few lines."""
    lines = differing = 0
    for trial in study.select(subject=31):
        decisions = Walk.of(trial, PAPER_PROTOCOL).decisions
        with gzip.open(shared / "data" / "study-features" / f"{trial.path.name}.dis.gz", "rt") as file:
            published = [np.array([item.split(",") for item in line.split()], dtype=float) for line in file]
        assert [items[0, 2] for items in published] == decisions.chosen.tolist()
        for i, items in enumerate(published):
            errors = 0
            for number, module in enumerate(decisions.modules):
                ours, theirs = module.distances[i].T, items[items[:, 0] == number]
                ours = ours[np.isfinite(ours[:, 0])]
                assert (theirs[:, 1] == module.sign).all() and len(ours) == len(theirs)
                # They list the waypoints of a path walked backwards in the other order.
                errors += min(np.abs(ours - order[:, 3:]).sum() for order in (theirs, theirs[::-1]))
            assert errors <= 1
            lines, differing = lines + 1, differing + errors
    assert lines == 912 and differing < 0.01 * lines


@pytest.mark.parametrize(
    ("window", "nearest", "after"), [(0, 0, 1), (4, 2, 3), (4, 7, 7), (4, 9, 9), (4, 10, 4), (8, 2, 8)]
)
def test_the_waypoint_window(window, nearest, after):
    assert advance_window(np.array([window]), np.array([nearest])).tolist() == [after]


def test_a_faster_track_gives_the_same_decisions():
    trial = straight_trial([(0, 0.1), (1, 1)], 1, speed=0.55)
    t = np.linspace(0, trial.track.t[-1], 27 * (len(trial.track) - 1) + 1)
    fast = replace(trial, track=Track(t, interpolate(t, trial.track.t, trial.track.position)))
    slow, quick = Walk.of(trial).decisions, Walk.of(fast).decisions
    assert slow.chosen.tolist() == quick.chosen.tolist() == [8] * len(slow)  # action 8 points along +x
    np.testing.assert_array_equal(slow.modules[0].distances, quick.modules[0].distances)
