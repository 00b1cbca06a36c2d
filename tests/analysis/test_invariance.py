"""What a recording's accidents must not change, on real walks and on simulated ones."""

import numpy as np
import pandas as pd
import pytest

import modvr
from modvr.core.geometry import interpolate, resample, smooth
from modvr.sim.walk import Walk
from tests.helpers import STRESS, slow
from tests.laboratory import PROFILE, paused, room

XY = ["x", "y"]


def pause(table, things, rng):
    return paused(table, rng.uniform(0.2, 0.8) * table.t.max(), rng.uniform(2, 10)), things


def pause_with_jitter(table, things, rng):
    return paused(table, rng.uniform(0.2, 0.8) * table.t.max(), 5, 0.002, rng.integers(1000)), things


def spike(table, things, rng):
    turn = rng.uniform(0, 7)
    table.loc[rng.integers(len(table)), XY] += rng.uniform(1.5, 4) * np.array([np.cos(turn), np.sin(turn)])
    return table, things


def zero_rows(table, things, rng):
    interval, count = table.t[1], rng.integers(1, 20)
    zeros = pd.DataFrame({"t": interval * np.arange(-count, 0), "x": 0.0, "y": 0.0, "z": 0.0})
    table.loc[rng.integers(len(table)), [*XY, "z"]] = 0
    return pd.concat([zeros, table]), things


def resampled_track(table, things, rng):
    t = np.arange(0, table.t.max(), 1 / rng.choice([20, 50, 72, 120]))
    return pd.DataFrame(interpolate(t, table.t.to_numpy(), table.to_numpy()), columns=table.columns), things


def resampled_path(table, things, rng):
    path = rng.choice([resample, smooth])(
        things.query("kind == 'waypoint'")[XY].to_numpy(), rng.uniform(0.03, 0.3)
    )
    return table, pd.concat([room(path, [], []), things.query("kind != 'waypoint'")])


def shifted_clock(table, things, rng):
    return table.assign(t=table.t + rng.uniform(0, 1.8e9)), things


def shifted_origin(table, things, rng):
    x, y = rng.uniform(-50, 50, 2)
    return (one.assign(x=one.x + x, y=one.y + y) for one in (table, things))


def results(folder, trials, change, seed):
    """The trials are written as a laboratory's tables, so that their contacts are derived."""
    folder.mkdir()
    (folder / "lab.profile.toml").write_text(PROFILE)
    rng = np.random.default_rng(seed)
    for trial in trials:
        table = pd.DataFrame(trial.track.position, columns=XY).assign(t=trial.track.t, z=1.65)
        places, is_target = trial.room.objects[:, :2], trial.room.is_target
        table, things = change(table, room(trial.room.waypoints, places[is_target], places[~is_target]), rng)
        name = f"{trial.subject}_{trial.trial}_{trial.task}"
        table.to_csv(folder / f"{name}.csv", index=False)
        things.to_csv(folder / f"{name}.room.csv", index=False)
    study = modvr.load(folder)
    return modvr.evaluate(study), np.concatenate([np.isfinite(trial.contact_times) for trial in study])


@pytest.fixture(scope="module", params=["real", slow("simulated")])
def baseline(request, tmp_path_factory):
    if request.param == "real":
        trials = request.getfixturevalue("study").select(subject=[31, 42])
    else:
        trials = request.getfixturevalue("samples").select(subject=["S1", "S2"])
    return trials, *results(tmp_path_factory.mktemp("plain") / "lab", trials, lambda *given: given[:2], 0)


@pytest.mark.parametrize("seed", range(STRESS))
@pytest.mark.parametrize(
    "change",
    [
        pause,
        pause_with_jitter,
        spike,
        zero_rows,
        resampled_track,
        resampled_path,
        shifted_clock,
        shifted_origin,
    ],
)
def test_contacts_the_angle_and_the_route_gap_stay(tmp_path, baseline, change, seed):
    trials, expected, touched = baseline
    table, still_touched = results(tmp_path / "lab", trials, change, seed)
    assert len(table) == len(trials) and still_touched.tolist() == touched.tolist()
    assert table.angular_difference_deg.mean() == pytest.approx(expected.angular_difference_deg.mean(), abs=1)
    assert table.route_gap_m.mean() == pytest.approx(expected.route_gap_m.mean(), abs=0.03)


def test_peoples_own_routes_counted_as_an_agents_give_their_logged_counts(study):
    logged, swept = [], []
    for trial in study:
        walk = Walk.of(trial)
        route = walk.states.position[walk.start :]
        touched = np.isfinite(trial.room.sweep(route[:-1], route[1:])).any(axis=0)
        swept.append(trial.room.count(touched & walk.states.present[walk.start]))
        logged.append(walk.counts)
    assert np.mean(swept, axis=0) == pytest.approx(np.mean(logged, axis=0), abs=0.05)
    assert np.mean(logged, axis=0) == pytest.approx([5.16, 1.36], abs=0.01)
