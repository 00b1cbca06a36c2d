import re
from dataclasses import replace
from unittest.mock import patch

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from scipy.stats import f_oneway

import modvr
from modvr.paper import study_tables
from modvr.paper.published import is_published_study
from tests.helpers import SAMPLES, decode, headless, run_modvr, straight_trial

FIGURES = [
    "fig2_value_surfaces",
    "fig4_clouds",
    "fig5_parameters",
    "fig6_objects",
    "routes",
    "table2_angular_difference",
    "appendix2_subjects",
]


@pytest.fixture(scope="module")
def published(study, tmp_path_factory):
    return modvr.study(study, tmp_path_factory.mktemp("published")).parent


@pytest.fixture(scope="module")
def worlds(tmp_path_factory):
    with patch.multiple("modvr.paper.world_experiments", WORLDS=4, DRIVES=3):
        return modvr.worlds(tmp_path_factory.mktemp("worlds"), animate=True).parent


def page(folder):
    return re.sub(r"base64,[^\"]*", "", (folder / "report.html").read_text("utf-8"))


class TestThePublishedStudy:
    def test_table_2(self, published):
        table = pd.read_csv(published / "table2_angular_difference.csv").set_index(["model", "task"])
        papers = {
            "fixed-0.1": [31.74, 39.43, 36.16, 41.40],
            "fixed-0.5": [21.46, 36.04, 34.20, 39.14],
            "fixed-0.99": [18.19, 27.63, 28.61, 31.63],
            "binary-reward": [17.66, 27.66, 29.97, 29.80],
            "paper": [17.94, 27.39, 26.98, 27.65],
        }
        for model, row in papers.items():
            assert table.loc[model, "mean"].tolist() == pytest.approx(row, abs=0.3)
            assert table.loc[model, "paper_mean"].tolist() == row and (table.loc[model, "n"] == 112).all()
        assert (table.loc["keep-heading", "mean"] < table.loc["paper", "mean"]).all()
        assert table.loc["bayesian", "mean"].isna().all()

    def test_table_1(self, published):
        table = pd.read_csv(published / "table1_synthesis.csv")
        means = table.groupby("source")["mean"].agg(list)
        assert means["task 4"] == pytest.approx([0.180, 0.422, 0.398, 0.768, 0.679, 0.936], abs=0.02)
        assert means["synthesised"] == pytest.approx([0.177, 0.415, 0.408, 0.773, 0.689, 0.928], abs=0.02)
        assert (table.n == 25).all()

    def test_the_anova_is_scipys_on_the_held_out_fits(self, published):
        trials = pd.read_csv(published / "trials.csv").query("model == 'paper' and task == 3")
        rewards = trials.filter(like="reward_").abs()
        expected = f_oneway(
            *(part for _, part in (rewards.reward_target / rewards.sum(axis=1)).groupby(trials.subject))
        )
        row = pd.read_csv(published / "appendix2_anova.csv").query("task == 3 and module == 'target'").iloc[0]
        assert (row.F, np.log(row.p), row.df_between, row.df_within) == pytest.approx(
            (expected.statistic, np.log(expected.pvalue), 24, 87)
        )

    def test_the_page_stands_alone_and_states_the_disagreements(self, published):
        text = page(published)
        assert text.count("<img") == len(FIGURES) and not re.search(r'(src|href)="(?!data:|#)', text)
        assert (
            "paper 17.94 ± 0.33" in text
            and "Keep heading does better" in text
            and "In task 1, Binary reward does better" in text
            and "in the paper." in text
        )
        assert "cannot support" not in text and "Simulated data" not in text

    @pytest.mark.parametrize("name", FIGURES)
    def test_each_figure_is_drawn_twice(self, published, name):
        pixels = np.asarray(Image.open(published / f"{name}.png").convert("RGB")).astype(int)
        assert (np.ptp(pixels, axis=-1) > 30).mean() > 0.02
        assert "<svg" in (published / f"{name}.svg").read_text("utf-8")

    def test_only_the_whole_study_is_the_published_one(self, study):
        assert is_published_study(reversed(study)) and not is_published_study(study[1:])

    def test_bayesian_irl_is_a_fair_baseline(self, study):
        table = modvr.evaluate(study.select(subject=42), model="bayesian")
        assert (
            table.angular_difference_deg.mean() < 40 and table.converged.all() and table.arrived.mean() > 0.8
        )


def test_a_small_study_says_what_it_cannot_support_and_keeps_names_as_text(tmp_path, samples):
    name = "=<b>$x_{$ é"
    trials = [replace(trial, subject=name, task="maze") for trial in samples[:2]] + [
        straight_trial(subject=None, task=None)
    ]
    trials[2] = replace(trials[2], track=replace(trials[2].track, simulated=True))
    text = page(modvr.study(trials, tmp_path / "out", bayesian=True).parent)
    assert text.count("cannot support") == 2 and "no subject has trials of all" in text
    assert "Simulated data" in text and "paper 17" not in text and "Binary reward" in text
    table = pd.read_csv(tmp_path / "out" / "trials.csv")
    assert set(table.subject) == {f"'{name}"} and table.simulated.all() and "bayesian" in set(table.model)


def test_unknown_subjects_are_not_merged(tmp_path, samples):
    trials = [replace(trial, subject=None) for trial in samples.select(trial=10)]
    assert "Subjects: 3." in page(modvr.study(trials, tmp_path).parent)


def test_one_trial_gives_what_it_can_and_replaces_an_earlier_run_only_with_consent(tmp_path):
    for name in ("notes.txt", "fig4_clouds.png"):
        (tmp_path / name).write_text("earlier")
    with pytest.raises(modvr.ModvrError, match="not empty"):
        modvr.study(straight_trial(), tmp_path)
    modvr.study(straight_trial(), tmp_path, overwrite=True)
    assert page(tmp_path).count("cannot support") == 8
    assert (tmp_path / "notes.txt").read_text() == "earlier" and not (tmp_path / "fig4_clouds.png").exists()


def test_an_interrupted_study_leaves_nothing(tmp_path):
    def interrupt(done, total):
        if list(tmp_path.rglob("*.png")):
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        modvr.study(straight_trial(), tmp_path / "out", progress=interrupt)
    assert not list(tmp_path.iterdir())


@pytest.mark.slow
def test_the_same_seed_gives_the_same_files_on_one_core_or_many(tmp_path):
    for cores in ("1", "2"):
        done = run_modvr(
            "study",
            SAMPLES / "S1",
            "--task",
            4,
            "--bayesian",
            "--seed",
            3,
            "-o",
            tmp_path / cores,
            env=headless(LOKY_MAX_CPU_COUNT=cores),
        )
        assert (done.returncode, done.stderr) == (0, "")
    one, two = ({file.name: file.read_bytes() for file in (tmp_path / cores).iterdir()} for cores in "12")
    assert len(one) > 20 and [name for name in one if one[name] != two[name]] == []


def test_table_1_follows_equations_11_to_13():
    values = {"2": [9, -6, 2], "3": [3, -9, 4], "4": [1, -1, 2]}
    rows = [
        {
            "subject": "a",
            "task": task,
            "module": module,
            "reward": r,
            "normalised_reward": 0.5,
            "discount": abs(r) / 10,
        }
        for task, rewards in values.items()
        for module, r in zip(("target", "obstacle", "path"), rewards, strict=True)
    ]
    table = study_tables.synthesis(pd.DataFrame(rows), beside_paper=False)
    assert table[table.source == "synthesised"]["mean"].tolist() == pytest.approx(
        [0.25, 0.5, 0.25, 0.3, 0.6, 0.3]
    )


@pytest.mark.slow
class TestTheOtherWorlds:
    @pytest.mark.parametrize("name", ["six_modules", "driving"])
    def test_the_simulators_parameters_are_recovered(self, worlds, name):
        means = (
            pd.read_csv(worlds / f"{name}.csv")
            .groupby(["parameter", "experiment", "module"])[["truth", "estimate"]]
            .mean()
        )
        assert means.estimate["reward"].tolist() == pytest.approx(means.truth["reward"].tolist(), rel=0.1)
        assert means.estimate["discount"].tolist() == pytest.approx(
            means.truth["discount"].tolist(), abs=0.02
        )

    def test_modular_irl_needs_fewer_samples_though_bayesian_irl_learns_too(self, worlds):
        means = (
            pd.read_csv(worlds / "sample_efficiency.csv")
            .groupby(["method", "samples"])
            .policy_agreement.mean()
        )
        assert (means["Modular IRL"] > means["Bayesian IRL"]).all() and means["Modular IRL", 3000] > 0.97
        assert means["Bayesian IRL"].is_monotonic_increasing and means["Bayesian IRL", 3000] > 0.85

    def test_a_mild_penalty_helps_when_data_are_scarce(self, worlds):
        errors = (
            pd.read_csv(worlds / "sparsity.csv").query("samples == 100").groupby("sparsity").reward_mse.mean()
        )
        assert errors.index.tolist() == [0, 0.1, 0.25, 1] and errors[[0.1, 0.25]].max() < errors[[0, 1]].min()

    @pytest.mark.parametrize("name", ["six_modules", "nice_driver", "aggressive_driver"])
    def test_an_episode_is_filmed(self, worlds, name):
        frames, facts = decode(worlds / f"{name}.mp4")
        assert facts["seconds"] > 5 and (np.abs(frames[0].astype(int) - frames[-1]) > 50).mean() > 0.003
        assert f"{name}.mp4" in page(worlds) and "Simulated data" in page(worlds)


@pytest.mark.slow
def test_the_walker_joins_the_report_when_asked_for_and_leaves_it_when_not(tmp_path, samples):
    trials = samples.select(subject="S1", task=[2, 3])
    assert "Walker: trajectory clouds" in modvr.study(trials, tmp_path, walker=True).read_text("utf-8")
    rows = pd.read_csv(tmp_path / "trials.csv").query("model == 'walker'")
    assert rows.route_gap_m.tolist() == pytest.approx(
        modvr.evaluate(trials, model="walker").route_gap_m.tolist()
    )
    gaps = pd.read_csv(tmp_path / "models.csv").query("measure == 'route_gap_m'").set_index("model")["mean"]
    assert gaps["walker"] == pytest.approx(rows.route_gap_m.mean())
    assert gaps["gray-path"] == pytest.approx(rows.path_gap_m.mean())
    shares = pd.read_csv(tmp_path / "walker_parameters.csv").query("parameter == 'normalised_reward'")
    assert shares.groupby("task")["mean"].sum().tolist() == pytest.approx([1, 1])
    assert (
        "alker" not in modvr.study(trials[0], tmp_path, overwrite=True).read_text("utf-8").split("base64")[0]
    )
    assert not list(tmp_path.glob("walker*"))
