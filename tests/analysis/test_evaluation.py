from dataclasses import replace

import numpy as np
import pytest

import modvr
from modvr.analysis.routes import route_gap


@pytest.fixture(scope="module")
def results(study):
    return modvr.evaluate(study, protocol="published").set_index(["subject", "trial"])


def test_no_fit_is_worse_than_the_independent_implementations(results, reference):
    shortfall = reference.train_log_likelihood - results.train_log_likelihood
    assert shortfall.count() == 448 and shortfall.max() <= 0.1


@pytest.mark.parametrize(
    ("column", "published", "within"),
    [
        ("angular_difference_deg", [17.94, 27.39, 26.98, 27.65], 0.4),
        ("keep_heading_deg", [10.9, 13.4, 15.0, 15.8], 0.05),
        ("route_gap_m", [0.145, 0.348, 0.263, 0.225], 0.01),
        ("path_gap_m", [0.155, 0.238, 0.245, 0.285], 0.001),
        ("arrived", [1, 0.79, 0.98, 0.98], 0.02),
        ("targets_collected", [2.55, 1.52, 6.00, 6.24], 0.15),
        ("obstacles_hit", [2.19, 0.42, 2.02, 0.52], 0.15),
        ("person_targets_collected", [3.04, 2.11, 7.79, 7.71], 0.005),
        ("person_obstacles_hit", [2.81, 0.07, 2.41, 0.13], 0.005),
    ],
)
def test_task_means_match_the_published_ones(results, column, published, within):
    assert results.groupby("task")[column].mean().tolist() == pytest.approx(published, abs=within)


def test_one_core_gives_the_same_as_many(results, study):
    alone = modvr.evaluate(study.select(subject=42), protocol="published").set_index(["subject", "trial"])
    assert alone.equals(results.loc[[42]])


def test_a_held_out_trial_has_no_say_in_its_own_fit(samples):
    first, *others = samples.select(subject="S1", task=3)
    stranger = replace(samples.select(subject="S3", task=2)[0], subject="S1", task=3)
    before, after = (modvr.evaluate([held_out, *others]).iloc[0] for held_out in (first, stranger))
    assert before.filter(regex="reward|discount|train").equals(after.filter(regex="reward|discount|train"))
    assert before.angular_difference_deg != after.angular_difference_deg


def test_a_lone_trial_is_left_out_with_the_reason(samples):
    trials = samples.trials[:4]
    assert len(modvr.evaluate(trials)) == 3
    assert list(modvr.left_out(trials, held_out=True)) == [trials[3]]
    with pytest.raises(modvr.ModvrError, match="no trial can be held out"):
        modvr.evaluate([trials[0], replace(trials[0], trial=50)])


def test_the_route_gap_of_parallel_lines_is_their_distance():
    line = np.array([[0, 0], [40.0, 0]])
    assert route_gap(line, line + np.array([0, 0.3])) == pytest.approx(0.3)


@pytest.mark.parametrize("length_m", [5, 200])
def test_the_gap_between_parallel_routes_is_their_distance_however_long_they_are(length_m):
    route = np.array([[900, 900], [900 + length_m, 900.0]])
    assert route_gap(route, route + np.array([0, 0.3])) == pytest.approx(0.3)
