import os
import shutil
from dataclasses import fields, replace

import numpy as np
import pytest

import modvr
from modvr.analysis import scores
from modvr.analysis.scores import ScoreBook
from modvr.core.progress import silent
from modvr.core.protocol import PAPER_PROTOCOL, Protocol
from modvr.io import cache
from modvr.io.load import sample_folder
from modvr.irl.method import PAPER, Method
from modvr.irl.modular.model import FullModel
from modvr.plots.charts import PARTIAL, draw_chart
from modvr.replay.charts.catalogue import chart_for, chart_so_far, question_of
from modvr.replay.scenario import Scenario
from modvr.replay.view import Result, Scope, View
from modvr.sim.modules import WALL


@pytest.fixture
def worked(monkeypatch):
    """The subjects whose folds were worked out. That is done here, and not in a child."""
    subjects = []

    def each(work, folds, progress, receive):
        for done, fold in enumerate(folds, start=1):
            subjects.append(fold.tested[0].subject)
            receive(fold, work(fold))
            progress(done, len(folds))

    monkeypatch.setattr(scores, "each_in_child", each)
    return subjects


@pytest.fixture
def folder(tmp_path):
    for subject in ("S1", "S2"):
        for file in (sample_folder() / subject).glob("*_4.*"):
            shutil.copy(file, tmp_path)
    return tmp_path


def angles(folder, method=PAPER):
    """As a window that has just been opened would find them."""
    study = modvr.load(folder)
    found = ScoreBook(study.trials).scores(method, study, silent)
    return [found[trial].row["angular_difference_deg"] for trial in study]


def test_scores_and_fits_are_worked_out_once_wherever_the_files_are_moved(worked, folder, tmp_path_factory):
    first = angles(folder)
    study = modvr.load(folder)
    fits = ScoreBook(study.trials).fits(PAPER, study, silent)
    assert worked == ["S1", "S2"] * 2
    moved = shutil.copytree(folder, tmp_path_factory.mktemp("elsewhere") / "trials")
    study = modvr.load(moved)
    assert angles(moved) == first
    assert ScoreBook(study.trials).fits(PAPER, study, silent) == fits
    assert len(worked) == 4


def test_a_chart_of_the_scores_so_far_says_that_it_is_partial_and_is_not_kept(worked, folder):
    study = modvr.load(folder)
    view = View(result=Result(chart="models", scope=Scope.STUDY))
    question = question_of(Scenario(study[0]), view, ScoreBook(study.trials), {})
    so_far = [chart_so_far(question)]
    whole = chart_for(question, lambda done, total: so_far.append(chart_so_far(question)))
    nothing, half, _ = so_far
    angle = modvr.evaluate(study.select(subject="S1")).angular_difference_deg.mean()
    assert nothing is None and half.table[0]["mean"] == pytest.approx(angle)
    assert half.partial and all(row["partial"] for row in half.table)
    assert half.about == "All trials · 3 held-out trials"
    assert PARTIAL in [text.get_text() for text in draw_chart(half, 12).figure.texts]
    assert not chart_for(question, silent).partial and whole.table[0]["n"] == 6


def test_a_changed_file_is_scored_again_though_its_size_and_date_are_the_same(worked, folder):
    before = angles(folder)
    file = folder / "S2_10_4.track.csv"
    was = file.stat()
    lines = file.read_bytes().split(b"\n")
    for row in range(200, 260):
        cells = lines[row].split(b",")
        cells[1] = cells[1][:-1] + (b"0" if cells[1].endswith(b"9") else b"9")
        lines[row] = b",".join(cells)
    file.write_bytes(b"\n".join(lines))
    os.utime(file, ns=(was.st_atime_ns, was.st_mtime_ns))
    assert file.stat().st_size == was.st_size
    after = angles(folder)
    assert worked == ["S1", "S2", "S2"]
    assert after[:3] == before[:3] and after[3] != before[3]


def test_every_setting_and_every_part_of_a_trial_is_in_the_key(samples):
    methods = {
        "model": Method("binary-reward"),
        "protocol": Method(protocol=PAPER_PROTOCOL),
        "step": Method(protocol=Protocol(step_m=0.4)),
        "sparse": Method("sparse"),
        "sparsity": Method("sparse", sparsity=1),
        "grid": Method(grid=0.1),
        "max_discount": Method(max_discount=0.9),
        "seed": Method(seed=1),
        "pooled": Method(pooled=True),
        "modules": Method(modules=(WALL,)),
        "definition": PAPER,
    }
    assert {one.name for one in fields(Method)} <= methods.keys()
    assert len({method.digest for method in methods.values()}) == len(methods)
    trial = samples[9]
    room = trial.room
    trials = [
        trial,
        replace(trial, subject="S9"),
        replace(trial, task=3),
        replace(trial, instruction=replace(trial.instruction, modules=("path",))),
        replace(trial, contact_times=np.full_like(trial.contact_times, np.inf)),
        replace(trial, track=replace(trial.track, t=1.001 * trial.track.t)),
        replace(trial, room=replace(room, objects=room.objects + 1e-6)),
        replace(trial, room=replace(room, waypoints=room.waypoints[1:])),
        replace(trial, room=replace(room, kinds=(replace(room.kinds[0], margin_m=0.2), room.kinds[1]))),
    ]
    assert len({one.digest for one in trials}) == len(trials)


def test_another_setting_is_not_served_from_the_disk(worked, folder):
    assert angles(folder) != angles(folder, Method(max_discount=0.5))


def test_what_comes_of_a_users_code_is_never_kept(worked, folder):
    class Mine(FullModel):
        name = "mine"

    draught = modvr.Module("draught", -1, lambda room, places: abs(places[:, 0]))
    for method in (PAPER.with_model(Mine()), Method(modules=(draught,))):
        angles(folder, method)
    assert len(worked) == 4 and not list(cache.cache_folder().glob("*"))


def test_edited_source_neither_finds_old_results_nor_keeps_doubtful_ones(monkeypatch, tmp_path):
    def launch():
        monkeypatch.setattr(cache, "_SOURCE_AT_START", cache._source_digest())

    monkeypatch.setattr(cache, "SOURCE", tmp_path)
    (tmp_path / "irl").mkdir()
    (model := tmp_path / "irl" / "model.py").write_text("GAIN = 1")
    launch()
    cache.keep({b"before": 1})
    model.write_text("GAIN = 2")
    cache.keep({b"meanwhile": 2})
    assert (cache.recall(b"before"), cache.recall(b"meanwhile")) == (1, None)
    launch()
    assert (cache.recall(b"before"), cache.recall(b"meanwhile")) == (None, None)


def test_the_least_lately_used_go_first_and_damage_is_passed_over(monkeypatch):
    monkeypatch.setattr(cache, "MOST_BYTES", 35_000)
    cache.keep({key: bytes(10_000) for key in (b"a", b"b", b"c")})
    for day, key in enumerate((b"a", b"b", b"c")):
        os.utime(cache._file(key), (86400 * day,) * 2)
    assert cache.recall(b"a")
    cache.keep({b"d": bytes(10_000)})
    assert [key for key in (b"a", b"b", b"c", b"d") if cache.recall(key)] == [b"a", b"c", b"d"]
    whole = cache._file(b"a").read_bytes()
    for damaged in (b"", whole[:-5], whole[:500] + b"\1" + whole[501:], cache._file(b"c").read_bytes()):
        cache._file(b"a").write_bytes(damaged)
        assert cache.recall(b"a") is None


def test_a_cache_that_cannot_be_written_stops_nothing(worked, folder):
    cache.cache_folder().write_text("in the way")
    assert angles(folder) == angles(folder) and len(worked) == 4
