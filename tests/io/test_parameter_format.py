import json
from dataclasses import astuple

import pytest

import modvr
from modvr.irl.method import model_of
from tests.helpers import ROOT, TYPICAL, straight_trial

VERSION_1 = ROOT / "tests" / "formats" / "parameters-1.json"
VERSION_2 = VERSION_1.with_name("parameters-2.json")


def test_version_1_opens_whole_with_the_published_protocol_and_is_written_as_version_2(tmp_path):
    fits = modvr.load_fits(VERSION_1)
    (fit,) = fits
    assert (fit.model, fit.subject, fit.task, fit.trials, fit.decisions) == ("sparse", "Zoë", 4, (1, 3), 120)
    assert (fit.log_likelihood, fit.simulated, fit.converged, fit.sparsity) == (-210.5, True, True, 0.25)
    assert fit.protocol.departures() == {"actions": 8}
    assert astuple(fit.parameters["target"]) == (
        "target",
        3,
        0.77,
        (0, 4.5),
        (0, 0.99),
        "γ not identified: r may be 0",
    )
    modvr.save_fits(fits, tmp_path / "again.json")
    assert (tmp_path / "again.json").read_text("utf-8") == VERSION_2.read_text("utf-8")
    assert fit.protocol.published and modvr.load_fits(VERSION_2) == fits


def typed(tmp_path, **module):
    path = tmp_path / "typed.json"
    path.write_text(
        json.dumps({"Fits": [{"modules": [{"name": "Path", "reward": 5, "discount": 0.9} | module]}]})
    )
    return path


def test_parameters_typed_by_hand_need_only_modules(tmp_path):
    assert modvr.simulate(straight_trial(), typed(tmp_path)).outcome.iloc[0] == "arrived"


@pytest.mark.parametrize(
    ("module", "cause"),
    [
        ({"discount": 1.0}, "under 1"),
        ({"reward": float("nan")}, "finite"),
        ({"gamma": 0.5}, "no such key"),
        ({"name": "walls"}, "no module called 'walls'"),
    ],
)
def test_bad_parameters_are_refused(tmp_path, module, cause):
    with pytest.raises(modvr.ModvrError, match=cause):
        modvr.simulate(straight_trial(), typed(tmp_path, **module))


def test_the_fit_of_the_trials_subject_and_task_is_used():
    lost = modvr.Parameters.of(path=(-5, 0.9))
    fits = [modvr.Fit(lost, subject=1, task=3), modvr.Fit(TYPICAL, subject=1, task=4)]
    assert modvr.simulate(straight_trial(), fits).outcome.iloc[0] == "arrived"
    with pytest.raises(modvr.ModvrError, match="none of the 2 fits are for subject 9 and task 4"):
        modvr.simulate(straight_trial(subject=9), fits)


def test_version_1_of_a_walker_opens_whole_and_says_what_a_refit_would_change(tmp_path):
    (fit,) = modvr.load_fits(path := VERSION_1.with_name("walker-1.json"))
    (stored,) = json.loads(path.read_text("utf-8"))["fits"]
    earlier = stored["gait"]
    assert fit.gait == modvr.Gait(*(earlier.pop(name) for name in ("effort", "turning", "speed_m_s")))
    earlier |= {f"momentum_{step}": one for step, one in enumerate(earlier.pop("momentum"), start=1)}
    assert fit.numbers == {f"version_1_{name}": value for name, value in earlier.items()}
    assert "A refit would" in model_of(fit).describe(fit)
    assert modvr.simulate(straight_trial([(1, 0.2)]), fit).outcome.iloc[0] == "arrived"
    modvr.save_fits([fit], tmp_path / "again.json")
    assert modvr.load_fits(tmp_path / "again.json") == [fit]
    assert [(one.name, one.reward) for one in fit.parameters] == [
        (one["name"], one["reward"]) for one in stored["modules"]
    ]
