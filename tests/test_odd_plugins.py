"""Whatever a user's module or model returns, there is a clear error or a finite result."""

from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import pytest

import modvr
from tests.odd_studies import usual

ODD = {
    "nothing": lambda sound: None,
    "text": lambda sound: "far",
    "one number": lambda sound: 1.0,
    "a list": lambda sound: sound.tolist(),
    "ragged": lambda sound: [[1.0], [1.0, 2.0]],
    "too few": lambda sound: sound[:-1],
    "no columns": lambda sound: np.empty((len(sound), 0)),
    "one more axis": lambda sound: sound[..., None, None],
    "truth values": lambda sound: sound > 1,
    "whole numbers": lambda sound: sound.astype(np.int8),
    "NaN": lambda sound: np.where(sound > np.median(sound), np.nan, sound),
    "infinite": lambda sound: np.full(sound.shape, np.inf),
    "minus infinite": lambda sound: np.full(sound.shape, -np.inf),
    "huge": lambda sound: 1e300 * sound,
    "negative": lambda sound: -sound,
}


def use(**options):
    trial = usual(1)
    with suppress(modvr.ModvrError):
        (fit,) = modvr.fit([trial], intervals=False, **options)
        assert fit.log_likelihood is None or np.isfinite(fit.log_likelihood)
        for seed in (None, 1):
            run = modvr.simulate(trial, fit, seed=seed, **options)
            assert np.isfinite(run[["t", "x", "y"]]).all(axis=None)
        return True
    return False


def module_that(spoils):
    return modvr.Module("mine", 1, lambda room, places: spoils(np.abs(places[:, 0] - 2.5)))


def model_that(spoils):
    @dataclass(frozen=True)
    class Onwards(modvr.Policy):
        protocol: modvr.Protocol

        def preferences(self, room, states):
            return spoils(np.tile(3 * np.cos(self.protocol.bearings), (len(states), 1)))

    class Mine(modvr.Model):
        name = "mine"

        def fit(self, walks, method, *, intervals, group):
            return modvr.Fit()

        def policy(self, fit):
            return Onwards(fit.protocol)

    return Mine()


def test_sound_ones_are_used():
    assert use(modules=[module_that(lambda sound: sound)])
    assert use(model=model_that(lambda sound: sound))


@pytest.mark.parametrize("name", ODD)
def test_a_modules_distances(name):
    use(modules=[module_that(ODD[name])])


@pytest.mark.parametrize("name", ODD)
def test_a_policys_preferences(name):
    is_used = use(model=model_that(ODD[name]))
    assert not is_used or name not in ("NaN", "nothing", "too few")
