"""Studies at the edge of making sense: every function gives a sound result or a clear error."""

from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

import modvr
from modvr import ModvrError
from modvr.irl.method import Method
from modvr.irl.registry import BUILT_IN
from modvr.irl.training import train_for
from modvr.replay import palette
from tests.helpers import coloured
from tests.odd_studies import STUDIES, usual

RIVALS = ("steering", "social-force")
NO_DECISIONS = (
    "one sample",
    "two samples",
    "never moves from the start",
    "never moves from the middle",
    "no path",
    "nothing at all",
)


@pytest.mark.parametrize("name", STUDIES)
def test_every_model_gives_numbers_or_says_why_not(name):
    trials = [STUDIES[name](number) for number in (1, 2)]
    assert len(modvr.info(trials)) == 2
    for model in BUILT_IN.keys() - {"fixed-0.1", "fixed-0.99"}:
        options = {"model": model} | ({"sparsity": 0.1} if model == "sparse" else {})
        if name in NO_DECISIONS:
            with pytest.raises(ModvrError, match="nothing to fit"):
                modvr.fit(trials, **options)
            continue
        fit = modvr.fit(trials, intervals=True, **options)[0]
        assert np.isfinite(modvr.simulate(trials[0], fit)[["t", "x", "y"]]).all(axis=None)
        without_targets = name in ("no targets", "no objects")
        if without_targets and model in RIVALS:
            assert "speed_m_s" in fit.numbers and "target_attraction" not in fit.numbers
        elif without_targets and model not in ("keep-heading", "binary-reward"):
            assert fit.parameters["target"].reward == 0 and fit.parameters["target"].not_identified
        if model != "keep-heading" and (
            name == "one trial a task" or (name == "no objects" and model in ("walker", *RIVALS))
        ):
            with pytest.raises(ModvrError, match="no trial can be held out"):
                modvr.evaluate(trials, **options)
        else:
            table = modvr.evaluate(trials, **options)
            assert np.isfinite(table[["angular_difference_deg", "route_gap_m", "path_gap_m"]]).all(axis=None)


@pytest.mark.parametrize("name", STUDIES)
def test_it_is_drawn_with_every_layer_and_panel(tmp_path, name):
    trials = [STUDIES[name](number) for number in (1, 2)]
    everything = {
        "layers": "relief,decision,cloud,routes,crowd,inset,heat-map",
        "panels": "surfaces,decision,angles,gaze",
    }
    model = "walker" if list(STUDIES).index(name) % 2 else "paper"
    modvr.render(trials[0], tmp_path / "a.png", study=trials, size=(800, 450), model=model, **everything)
    assert coloured(np.asarray(Image.open(tmp_path / "a.png")), palette.WALKERS["person"]).any()


@pytest.mark.parametrize("model", ["paper", "walker"])
@pytest.mark.parametrize("labels", [{}, {"trial": 9}, {"subject": 2}])
def test_the_same_trial_twice_never_trains_itself(model, labels):
    first, second = usual(1), usual(2)
    twice = [first, replace(first, **labels), second]
    assert train_for(first, twice, Method(model)).fit == train_for(first, [first, second], Method(model)).fit
    once = modvr.evaluate([first, second], model=model)
    assert modvr.evaluate(twice, model=model).reward_path[0] == once.reward_path[0]
