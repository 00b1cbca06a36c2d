"""The report of `modvr worlds`: Appendix 1's gridworld and the poster's driving task."""

from functools import partial
from pathlib import Path

import pandas as pd

from modvr.analysis.measures import summarised
from modvr.core.parameters import halving_distance
from modvr.core.progress import Progress
from modvr.export.drawn import Drawn
from modvr.export.report import Section, estimate, grid, write_report
from modvr.export.video import check_encoder, write_video
from modvr.paper import world_experiments as experiments
from modvr.paper.worlds import GRID_EPISODE_STEPS, ROAD_EPISODE_STEPS
from modvr.plots import worlds
from modvr.plots.style import styled

FPS = 30
GRID_FILM = ((1280, 720), 5)
ROAD_FILM = ((1280, 480), 20)
"""Each one's size, and frames a step."""


def write_worlds(
    results: experiments.WorldResults, folder: Path, progress: Progress, *, seed: int, animate: bool
) -> Path:
    if animate:
        check_encoder().require()

    def recovery(name: str, title: str, text: str, driving: bool) -> Section:
        rows = results.recovery[results.recovery.experiment.str.contains("driver") == driving]
        films = {
            f"{one.replace(' ', '_')}.mp4": partial(_film, one, seed) if animate else None
            for one in rows.experiment.unique()
        }
        shown = [_estimates(str(one), part) for one, part in rows.groupby("experiment", sort=False)]
        return Section(name, title, text, rows, partial(worlds.recovery, rows), shown, extras=films)

    agreement = summarised(results.agreement, ["method", "samples"], "policy_agreement")
    errors = summarised(results.sparsity, ["sparsity", "samples"], "reward_mse")
    sections = [
        recovery(
            "six_modules",
            "Six modules: recovering rewards and discounts",
            f"{experiments.WORLDS} gridworlds with 10 objects a module, and "
            f"{experiments.GRID_EPISODES * GRID_EPISODE_STEPS:,} decisions in each (Appendix 1, Table 1).",
            driving=False,
        ),
        Section(
            "sample_efficiency",
            "Sample efficiency: modular against Bayesian IRL",
            "Four modules of four objects (Appendix 1, Fig. 2). Both methods learn from the same "
            "softmax choices at random cells. Policy agreement is the share of cells in which the "
            "learned greedy action is a truly best one.",
            results.agreement,
            partial(worlds.learning_curves, agreement, "method", "Policy agreement"),
            [_curves(agreement, agreement.method)],
        ),
        Section(
            "sparsity",
            "Sparsity: sparse against plain modular IRL",
            "Ten modules, of which the agent heeds two (Appendix 1, Fig. 3). The error is the mean "
            "squared error of the ten rewards.",
            results.sparsity,
            partial(
                worlds.learning_curves,
                errors,
                "sparsity",
                "Mean squared error of the rewards",
                logarithmic=True,
            ),
            [_curves(errors, errors.sparsity.map("λ = {:g}".format))],
        ),
        recovery(
            "driving",
            "Driving: the nice and the aggressive driver",
            f"{experiments.DRIVES} runs a driver, of "
            f"{experiments.ROAD_EPISODES * ROAD_EPISODE_STEPS:,} decisions each (the poster).",
            driving=True,
        ),
    ]
    introduction = (
        "These worlds use the same Q function and likelihood as the room. Every decision is from "
        f"modvr's own simulators, with seed {seed}, so the estimates are new draws and not the "
        "published ones. γ is per cell. Figures after ± and error bars are standard errors between runs."
    )
    return write_report(
        folder, "The gridworld and the driving task", [introduction], sections, progress, simulated=True
    )


def _estimates(experiment: str, rows: pd.DataFrame) -> pd.DataFrame:
    table = summarised(rows, ["parameter", "module", "truth", "published"], "estimate")
    cells = [
        f"{estimate(row['mean'], row.standard_error, 3)}\ntruth {row.truth:g}\npublished {row.published:g}"
        for _, row in table.iterrows()
    ]
    halving = table["mean"].where(table.parameter == "discount").map(halving_distance)
    cells = [
        cell + (f"\nhalves in {steps:.2f} cells" if pd.notna(steps) else "")
        for cell, steps in zip(cells, halving, strict=True)
    ]
    return grid(
        table.parameter.map({"reward": "r", "discount": "γ per cell"}),
        table.module,
        cells,
        experiment.capitalize(),
    )


def _curves(table: pd.DataFrame, names: pd.Series[str]) -> pd.DataFrame:
    cells = [estimate(row["mean"], row.standard_error, 2) for _, row in table.iterrows()]
    return grid(names, table.samples.astype(str), cells, "Decisions")


def _film(name: str, seed: int, path: Path) -> None:
    size, frames = ROAD_FILM if "driver" in name else GRID_FILM
    with styled():
        pictures = worlds.film(name, experiments.episodes_of(name, seed), size, frames)
        write_video(path, ".mp4", map(Drawn, pictures), size, FPS)
