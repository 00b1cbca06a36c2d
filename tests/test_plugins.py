"""Users' modules and models on the command line and in Python, pooled fits, and comparing tasks."""

import json
import runpy
from dataclasses import replace

import pandas as pd
import pytest

import modvr
from modvr.cli.main import run
from modvr.irl import registry
from tests.helpers import ROOT

MODULE = ROOT / "examples" / "own_module.py"
MODEL = ROOT / "examples" / "own_model.py"
S1 = str(ROOT / "sample_data" / "study" / "S1")


@pytest.fixture(autouse=True)
def forget(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)

    def forget_plugins():
        monkeypatch.setattr(registry, "loaded", registry.Plugin())

    forget_plugins()
    return forget_plugins


def test_each_example_is_one_short_file():
    assert max(len(path.read_text("utf-8").splitlines()) for path in (MODULE, MODEL)) < 60


@pytest.mark.parametrize(
    ("plugin", "more", "column"), [(MODULE, [], "reward_ahead"), (MODEL, ["--model", "homing"], "share")]
)
def test_a_saved_fit_names_its_plugin_and_runs_no_code(capsys, forget, plugin, more, column):
    assert (
        run(["fit", S1, "--task", "4", "--no-intervals", "-o", "fit.json", "--plugin", str(plugin), *more])
        == 0
    )
    forget()
    scoring = ["evaluate", S1, "--params", "fit.json", "-o", "scores.csv"]
    assert run(scoring) == 1
    assert f"from the plug-in {plugin.name}" in capsys.readouterr().err
    assert run([f"--plugin={plugin}", *scoring]) == 0
    scores = pd.read_csv("scores.csv")
    assert scores[column].nunique() == 1 and scores[column][0] > 0
    assert scores.held_out.tolist() == (scores.task != 4).tolist()
    assert "NOT HELD OUT" in capsys.readouterr().out


@pytest.mark.slow
def test_a_study_takes_both_plugins(tmp_path):
    plugins = ["--plugin", str(MODULE), "--plugin", str(MODEL)]
    assert run(["study", S1, "--task", "4", "-o", "report", *plugins]) == 0
    assert "homing" in set(pd.read_csv("report/table2_angular_difference.csv").model)
    assert "ahead" in set(pd.read_csv("report/fig5_parameters.csv").module)
    assert (tmp_path / "report" / "homing_clouds.png").exists()


def test_an_installed_package_offers_its_model_and_module(tmp_path, monkeypatch, samples):
    (info := tmp_path / "lab-1.dist-info").mkdir()
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: lab\nVersion: 1\n")
    (info / "entry_points.txt").write_text("[modvr.plugins]\nlab = own_model\nmore = own_module:ahead\n")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.syspath_prepend(ROOT / "examples")
    monkeypatch.setattr(registry, "installed", registry.installed.__wrapped__)
    assert modvr.fit(samples[0], model="homing")[0].plugins == {"homing": "lab"}
    assert "ahead" not in modvr.fit(samples[0])[0].parameters.values
    assert "ahead" in modvr.fit(samples[0], modules="ahead")[0].parameters.values


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        ("1 / 0", "this plug-in failed: ZeroDivisionError"),
        ("x = 1", "defines no"),
        ("import modvr\nclass Mine(modvr.Model):\n    name = 'mine'", "abstract"),
        (MODEL.read_text("utf-8").replace('"homing"', '"My Model"'), "a model's name must be"),
        (MODEL.read_text("utf-8").replace('"homing"', '"paper"'), "is taken"),
    ],
    ids=range(5),
)
def test_a_bad_plugin_is_explained(tmp_path, capsys, code, cause):
    (tmp_path / "bad.py").write_text(code, encoding="utf-8")
    assert run(["info", S1, "--plugin", "bad.py"]) == 1
    assert cause in capsys.readouterr().err


def test_a_scripts_model_needs_no_registry(samples):
    homing = runpy.run_path(str(MODEL))["Homing"]
    table = modvr.evaluate(samples.select(subject="S1", task=1), model=homing)
    assert table.model.tolist() == ["homing"] * 3 and table.share.between(0, 1).all()


def test_a_pooled_fit_holds_out_whole_people(samples, tmp_path):
    trials = samples.select(task=4)
    (others,) = modvr.fit(trials.select(subject=["S2", "S3"]), pooled=True)
    modvr.save_fits(others, "pooled.json")
    assert json.loads((tmp_path / "pooled.json").read_text("utf-8"))["fits"][0]["subjects"] == ["S2", "S3"]
    pooled = modvr.evaluate(trials.select(subject="S1"), study=trials, pooled=True)
    given = modvr.evaluate(trials, parameters="pooled.json")
    assert given.held_out.tolist() == (given.subject == "S1").tolist()
    pd.testing.assert_frame_equal(pooled, given[given.held_out].drop(columns="held_out"))


def test_tasks_differ_only_where_their_walks_do(samples):
    avoiding = samples.select(task=2)
    twins = [replace(trial, task="again") for trial in avoiding]
    table = (
        modvr.compare([*avoiding, *samples.select(task=3), *twins])
        .set_index(["task", "other_task", "module", "parameter"])
        .sort_index()
    )
    obstacle = table.loc[2, 3, "obstacle", "reward"]
    assert (
        obstacle.difference_low < obstacle.difference < obstacle.difference_high and obstacle.difference > 0
    )
    same = table.loc[2, "again"].dropna()
    assert len(same) > 3 and not same[["difference_low", "difference_high"]].any().any()  # people are paired


def test_a_plugins_module_is_in_the_agent_that_is_rendered(samples):
    modvr.load_plugin(MODULE)
    made = modvr.render(
        samples[0], "still.png", study=samples, surface="ahead", layers=["value"], size=(320, 180)
    )
    assert made.training.fit.parameters["ahead"].reward > 0


@pytest.mark.parametrize(("model", "is_told"), [("keep-heading", True), ("paper", False)])
def test_a_model_that_takes_no_modules_says_so(capsys, model, is_told):
    assert run(["evaluate", S1, "--task", "4", "--model", model, "--plugin", str(MODULE)]) == 0
    assert ("does not use the module ahead" in capsys.readouterr().err) == is_told


def test_a_fit_that_follows_a_path_is_refused_alike_in_a_room_with_only_a_goal(samples):
    fits = modvr.fit(samples[0])
    pathless = replace(samples[0], room=replace(samples[0].room, waypoints=samples[0].room.waypoints[-1:]))
    for use in (
        lambda: modvr.evaluate(pathless, parameters=fits),
        lambda: modvr.simulate(pathless, fits),
        lambda: modvr.render(pathless, "still.png", parameters=fits),
    ):
        with pytest.raises(modvr.ModvrError, match="the fit follows a path, and its room has none"):
            use()


def test_the_agent_that_is_rendered_can_be_pooled(tmp_path, capsys):
    chosen = [
        ROOT / "sample_data" / "study",
        "--subject",
        "S1",
        "--trial",
        "10",
        "--pooled",
        "--size",
        "320x180",
    ]
    assert run(["render", *map(str, chosen), "-o", str(tmp_path / "a.png")]) == 0
    assert "Fitted to 6 trials of this task by 2 other people, pooled" in capsys.readouterr().out


def test_the_agent_that_gaze_is_compared_with_can_be_pooled():
    def agent(*more):
        chosen = [str(ROOT / "sample_data" / "study"), "--subject", "S1", "--trial", "10"]
        assert run(["gaze", *chosen, "--summary", "summary.csv", "--overwrite", *more]) == 0
        return pd.read_csv("summary.csv").agent.item()

    assert agent() == "fitted to this person's trials 11 and 12"
    assert agent("--pooled") == "fitted to 2 other people"


def test_given_parameters_cannot_be_pooled(samples):
    with pytest.raises(modvr.ModvrError, match="nothing can be pooled"):
        modvr.evaluate(samples[9], parameters=modvr.fit(samples[9]), pooled=True)
