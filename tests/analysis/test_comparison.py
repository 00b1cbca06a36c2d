"""The one table of models, and its intervals."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import modvr
from modvr import ModvrError
from modvr.analysis.comparison import as_text, how_resampled, model_table
from modvr.analysis.measures import RunMeasure
from modvr.analysis.resampling import Units, bootstrapped, room_numbers, units_of
from modvr.sim.rooms import random_room
from tests.helpers import ROOT, straight_trial

GAP = RunMeasure("route_gap_m", "Route gap", "gray-path", "path_gap_m")


def in_rooms(rooms, people):
    return [
        straight_trial([(room / 10, 1)], subject=person, trial=room)
        for room in range(rooms)
        for person in range(people)
    ]


def test_intervals_cover_the_truth_when_trials_share_their_rooms_luck():
    rng = np.random.default_rng(0)
    rooms = Units("room", np.arange(30).repeat(10))
    covered = {"room": 0, "trial": 0}
    for _ in range(200):
        values = rng.normal(size=30)[rooms.of_trial] + 0.3 * rng.normal(size=300)
        for units in (rooms, Units("trial", np.arange(300))):
            low, high = bootstrapped(values, units, 0)
            covered[units.noun] += low < 0 < high
    assert 180 <= covered["room"] <= 198 and covered["trial"] < 130


def test_a_difference_is_paired_and_so_is_told_where_the_means_overlap():
    trials = in_rooms(8, 2)
    gaps = np.linspace(0.1, 0.5, len(trials))
    rows = {
        name: [{"route_gap_m": gap + more, "path_gap_m": 0.4} for gap in gaps]
        for name, more in (("first", 0), ("second", 0.01))
    }
    table = model_table(rows, trials, [GAP])
    first, second, baseline = (row for _, row in table.iterrows())
    assert (first["mean"], baseline.model, baseline["mean"]) == (
        pytest.approx(0.3),
        "gray-path",
        pytest.approx(0.4),
    )
    assert second.low < first["mean"] < second.high
    assert [second.difference_low, second.difference_high] == pytest.approx([0.01, 0.01])
    assert as_text(table).loc["first", "Route gap, m"] == f"0.300 ({first.low:.3f} to {first.high:.3f})"
    assert "the 8 rooms" in how_resampled(table)


def test_with_too_few_rooms_it_draws_subjects_and_with_too_few_of_those_it_says_so():
    assert units_of(in_rooms(4, 5)).noun == "room"
    assert units_of(in_rooms(1, 5)).noun == "subject"
    table = model_table({"first": [{"route_gap_m": 0.2}] * 6}, in_rooms(3, 2), [GAP])
    assert table.low.isna().all() and as_text(table).to_numpy().tolist() == [["0.200"]]
    assert how_resampled(table).startswith("There are no intervals")


def test_a_room_is_one_unit_whichever_way_it_is_walked_and_with_an_object_gone():
    first, second = (random_room(np.random.default_rng(seed)) for seed in (0, 1))
    backwards = replace(first, waypoints=first.waypoints[::-1])
    depleted = second.with_objects(np.arange(1, 24))
    assert room_numbers([first, depleted, backwards, second]).tolist() == [0, 1, 0, 1]


def test_the_studys_rooms_and_citrs_clips_are_the_units(shared):
    assert units_of(modvr.load(shared / "data" / "study" / "subj26").trials).total == 32
    profile = ROOT / "examples" / "profiles" / "citr.profile.toml"
    units = units_of(modvr.load(shared / "data" / "crowds" / "citr" / "p2p_bi", profile=profile).trials)
    assert (units.noun, units.total) == ("clip", 6)


def test_each_models_rows_are_its_own_evaluation_with_the_settings_that_it_takes(samples):
    trials = samples.select(subject="S1", task=4)
    table, rows = modvr.compare_models(trials, ["paper", "steering", "keep-heading"], step_m=0.4)
    means = table.set_index(["measure", "model"])["mean"]
    for model, options in (("paper", {"step_m": 0.4}), ("steering", {})):
        alone = modvr.evaluate(trials, model=model, **options)
        own = rows[rows.model == model].reset_index(drop=True)
        pd.testing.assert_series_equal(own.route_gap_m, alone.route_gap_m)
        for measure in ("angular_difference_deg", "route_gap_m", "arrived", "obstacles_hit"):
            assert means[measure, model] == pytest.approx(alone[measure].mean())
    assert means["angular_difference_deg", "keep-heading"] == pytest.approx(alone.keep_heading_deg.mean())
    assert means["route_gap_m", "gray-path"] == pytest.approx(alone.path_gap_m.mean())
    assert means["targets_collected", "person"] == pytest.approx(alone.person_targets_collected.mean())
    assert ("route_gap_m", "keep-heading") not in means and table.simulated.all()


def test_models_are_compared_only_on_trials_that_all_can_hold_out(samples):
    trials = [*samples.select(subject="S1", task=4), samples.select(subject="S2", task=4)[0]]
    table, rows = modvr.compare_models(trials, ["paper", "steering"])
    assert rows.model.value_counts().to_dict() == {"paper": 3, "steering": 4}
    assert (table.n == 3).all()


@pytest.mark.parametrize(
    ("models", "options", "cause"),
    [
        (["keep-heading"], {}, "at least one model"),
        (["steering", "social-force"], {"step_m": 0.4}, "has no step_m to set"),
        (["paper", "steerign"], {}, "no model called 'steerign'"),
        (["steering", "paper"], {}, "for the model steering, no trial can be held out"),
    ],
)
def test_what_cannot_be_compared_is_refused(models, options, cause):
    with pytest.raises(ModvrError, match=cause):
        modvr.compare_models(
            [straight_trial([(0, 1)], trial=n, speed=n / 2) for n in (1, 2)], models, **options
        )
