"""Every model beside its baselines, held out: `python benchmarks/models.py --study STUDY --citr CITR`.

The rooms, or clips, are numbered from 0 in the order in which they first come. The form of each model was
chosen on the even ones, the development half, so the odd ones are reported apart. In either half a trial is
held out as `modvr evaluate` holds it out.
"""

import argparse
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import modvr
from modvr.analysis.closest import INTERVAL_S
from modvr.analysis.comparison import as_text, held_out_table, how_resampled
from modvr.analysis.evaluation import Scored
from modvr.analysis.held_out import HeldOut
from modvr.analysis.measures import PERSON
from modvr.analysis.resampling import units_of
from modvr.api.comparing import held_out_scores
from modvr.background.executor import each
from modvr.core.arrays import Floats
from modvr.core.geometry import direction, interpolate, length
from modvr.core.progress import silent
from modvr.irl.method import Method, policy_of
from modvr.sim.agent import Agents, Outcome
from modvr.sim.walk import Walk

MODELS = ("walker", "steering", "social-force", "paper")
HALVES = ("development", "other")
CITR_PROFILE = Path(__file__).parents[1] / "examples" / "profiles" / "citr.profile.toml"
TOO_NEAR_M = {"person": 0.4, "vehicle": 1.2}
"""From a person's centre, and from the cart's tracked point. No one in CITR comes so near."""
POINT_AHEAD_M = {"person": 0.0, "vehicle": 0.1}
"""Of the tracked point from the object's centre."""
RUN_S = 0.005
"""Roughly, for one run of a cloud."""


def too_near(room: modvr.Room, t: Floats, route: Floats) -> bool:
    times = np.append(np.arange(t[0], t[-1], INTERVAL_S), t[-1])
    placed = room.placement_at(times)
    ahead_m = room.by_kind([POINT_AHEAD_M[kind.name] for kind in room.kinds])
    points = placed.position + ahead_m[:, None] * direction(placed.heading)
    metres = length(points - interpolate(times, t, route)[:, None])
    limits_m = room.by_kind([TOO_NEAR_M[kind.name] for kind in room.kinds])
    return bool((placed.exists & (metres < limits_m)).any())


def whole_runs(runs: int, scored: Scored) -> list[dict]:
    """A row each for the person, the typical (greedy) route, and the mean of a cloud of so many runs."""
    trial = scored.trial
    room = trial.room
    walk = Walk.of(trial, scored.fit.protocol)
    policy = policy_of(scored.fit)
    columns = [kind.count_column for kind in room.kinds]

    def measured(counts: Sequence[int], arrived: bool, t: Floats, route: Floats) -> dict[str, float]:
        if trial.in_crowd:
            return {"too near": too_near(room, t, route), "arrived": arrived}
        return dict(zip(columns, counts, strict=True)) | {"arrived": arrived}

    def mean_of(agents: Agents) -> dict[str, float]:
        rows = [
            measured(
                room.count(np.isfinite(run.contact_steps)), run.outcome is Outcome.ARRIVED, run.t, run.route
            )
            for run in agents.finish()
        ]
        return pd.DataFrame(rows).mean().to_dict()

    walked = slice(walk.start, walk.end + 1)
    rows = {
        PERSON: measured(walk.counts, True, walk.t[walked], walk.states.position[walked]),
        f"{scored.fit.model}, typical": mean_of(Agents.beside(walk, policy)),
    }
    if runs:
        rows[f"{scored.fit.model}, cloud"] = mean_of(Agents.beside(walk, policy, runs=runs, seed=0))
    return [{"who": who, "task": trial.task} | row for who, row in rows.items()]


def runs_by_trial(scores: HeldOut, trials: Sequence[modvr.Trial], runs: int) -> pd.DataFrame:
    """The rows of `whole_runs`, with the person's once. `number` is the trial's place among `trials`."""
    scored = [found[trial] for found in scores.values() for trial in trials]
    found = each(partial(whole_runs, runs), scored, silent, expected_s=RUN_S * runs * len(scored))
    rows = [row | {"number": index % len(trials)} for index, own in enumerate(found) for row in own]
    return pd.DataFrame(rows).drop_duplicates(["who", "number"])


def show_runs(table: pd.DataFrame) -> None:
    """Counts by task, with the largest difference from the person's in any task; and shares of all runs."""
    shares = [column for column in ("too near", "arrived") if column in table]
    for column in table.columns.drop(["who", "task", "number", *shares]):
        means = table.pivot_table(column, "who", "task", sort=False).sort_index(axis=1)
        means["worst difference"] = (means - means.loc[PERSON]).abs().max(axis=1)
        print(f"\n{column}\n{means.rename_axis(index=None).round(2).to_string()}")
    means = table.groupby("who", sort=False)[shares].mean().astype(float).rename_axis(index=None)
    print(f"\n{means.to_string(float_format='{:.1%}'.format)}")


def report(name: str, study: modvr.Study, models: Sequence[str], halves: Sequence[str], runs: int) -> None:
    half_of = dict(zip(study, (HALVES[number % 2] for number in units_of(study).of_trial), strict=True))
    wanted = [trial for trial in study if half_of[trial] in halves]
    scores: HeldOut = {}
    for model in models:
        try:
            scores |= held_out_scores(wanted, study, [Method(model)], silent)
        except modvr.ModvrError as error:
            print(f"{name}: {error}")
    if not scores:
        return
    trials = [trial for trial in wanted if all(trial in found for found in scores.values())]
    by_trial = runs_by_trial(scores, trials, runs)
    parts = {f"{half} half": [half] for half in halves}
    if len(halves) > 1:
        parts = {"all": list(halves)} | parts
    for part, within in parts.items():
        numbers = [number for number, trial in enumerate(trials) if half_of[trial] in within]
        table = held_out_table(scores, [trials[number] for number in numbers])
        print(f"\n=== {name}, {part}: {len(numbers)} trials. {how_resampled(table)}\n")
        print(as_text(table).rename_axis(index=None).to_string())
        show_runs(by_trial[by_trial.number.isin(numbers)])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--study", type=Path, help="the folder of the study's trials")
    parser.add_argument("--citr", type=Path, help="the folder of CITR's clips")
    parser.add_argument("--models", nargs="+", default=MODELS)
    parser.add_argument("--half", choices=HALVES, help="score only this half")
    parser.add_argument("--runs", type=int, default=20, help="in each trial's cloud; 0 for no clouds")
    given = parser.parse_args()
    if not (given.study or given.citr):
        parser.error("give --study, --citr or both")
    halves = [given.half] if given.half else HALVES
    if given.study:
        report("The study", modvr.load(given.study), given.models, halves, given.runs)
    if given.citr:
        report("CITR", modvr.load(given.citr, profile=CITR_PROFILE), given.models, halves, given.runs)


if __name__ == "__main__":
    main()
