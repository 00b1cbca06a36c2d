"""Results as views: charts in the Statistics tab and in the main view."""

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from PyQt6.QtCore import QPoint
from PyQt6.QtTest import QTest
from PyQt6.QtWidgets import QApplication

import modvr
from modvr.replay import palette
from modvr.replay.charts import catalogue
from modvr.replay.view import Layout, Scope
from tests.gui.driving import (
    LEFT,
    choose_entry,
    click_menu,
    click_tool,
    copied_table,
    differs,
    name_file,
    open_tab,
    pick,
    press,
    result_table,
    seen,
)
from tests.helpers import coloured


@pytest.fixture(scope="module")
def study(samples):
    return modvr.Study([trial for trial in samples if trial.task > 2 and trial.subject != "S3"])


@pytest.fixture(scope="module")
def rows(study):
    return modvr.evaluate(study)


def drawn(qtbot, window, view):
    """A chart's pixels, once it has been worked out and drawn at its present size."""
    for _ in range(2):
        qtbot.waitUntil(lambda: window.settled)
        pixels = seen(view)
    return pixels


@pytest.mark.slow
def test_statistics_are_evaluates_for_each_scope_and_can_be_kept(
    qtbot, open_window, samples, study, rows, tmp_path
):
    window = open_window(study, samples[9])
    panel = window.statistics
    open_tab(window, "Statistics")
    choose_entry(panel.models.menu(), "γ fixed at 0.5")
    for scope, own in (
        ("This trial", rows[(rows.subject == "S1") & (rows.trial == 10)]),
        ("This subject", rows[rows.subject == "S1"]),
        ("This task", rows[rows.task == 4]),
        ("The whole study", rows),
    ):
        pick(panel.scope, scope)
        means = result_table(qtbot, window, "models").set_index(["measure", "model"])
        for key, column in (
            (("angular_difference_deg", "paper"), "angular_difference_deg"),
            (("angular_difference_deg", "keep-heading"), "keep_heading_deg"),
            (("route_gap_m", "gray-path"), "path_gap_m"),
            (("targets_collected", "person"), "person_targets_collected"),
        ):
            by_task = means[means.index.isin([key])].set_index("task")["mean"]
            assert by_task.to_dict() == pytest.approx(own.groupby("task")[column].mean().to_dict())
        decisions = result_table(qtbot, window, "angles").groupby("model").decisions.sum()
        assert decisions.to_dict() == dict.fromkeys(
            ("paper", "fixed-0.5", "keep-heading"), own.decisions.sum()
        )

    fitted = result_table(qtbot, window, "parameters")
    assert len(fitted) == 12
    assert ((fitted.reward_low <= fitted.reward) & (fitted.reward <= fitted.reward_high)).all()
    name_file(tmp_path / "a.svg")
    choose_entry(panel.keep.menu(), "Save picture…")

    pick(panel.chart, "Models compared")
    QTest.mouseClick(panel.by_task, LEFT, pos=QPoint(6, panel.by_task.height() // 2))
    assert coloured(drawn(qtbot, window, panel.view), palette.WALKERS["agent"]).any()
    means = copied_table(qtbot, panel.keep).set_index(["measure", "model"])
    assert means["mean"]["route_gap_m", "paper"] == pytest.approx(rows.route_gap_m.mean())
    assert means.standard_error["route_gap_m", "paper"] == pytest.approx(rows.route_gap_m.sem())
    for keep, name in ((panel.keep, "b"), (window.surfaces.keep, "c.png"), (panel.keep, "d.csv")):
        name_file(tmp_path / name)
        choose_entry(keep.menu(), "Save data as CSV…" if name == "d.csv" else "Save picture…")
    choose_entry(panel.keep.menu(), "Copy picture")
    qtbot.waitUntil(lambda: window.settled)
    assert ">Simulated data<" in (tmp_path / "a.svg").read_text(encoding="utf-8")
    assert len(pd.read_csv(tmp_path / "d.csv")) == len(means)
    widths = [Image.open(tmp_path / name).width for name in ("b.png", "c.png")]
    assert min(*widths, QApplication.clipboard().image().width()) > 1000


@pytest.mark.slow
def test_a_result_is_bookmarked_and_exported_as_shown_and_a_bar_opens_its_trials(
    qtbot, open_window, study, rows, tmp_path, monkeypatch
):
    window = open_window(study)
    session = window.session
    view = window.result_view
    click_tool(window, Layout.RESULT)
    pick(window.statistics.scope, "The whole study")
    on_screen = drawn(qtbot, window, view)
    assert view.isVisible() and not window.viewport.isVisible()
    press(window, "Ctrl+B")
    name_file(tmp_path / "talk.modvr")
    click_menu(window, "&File", "save")
    modvr.render(tmp_path / "talk.modvr", tmp_path / "a.png", bookmark=1, size=(view.width(), view.height()))
    assert not differs(np.asarray(Image.open(tmp_path / "a.png")), on_screen[..., :3])

    titles = [mark.tip.partition("\n")[0] for mark in view.picture.marks]
    bar = next(
        i for i, title in enumerate(titles) if title.startswith("Route gap to the person: Full model, Task 4")
    )
    QTest.mouseClick(view, LEFT, pos=QPoint(*view.picture.boxes[bar].mean(axis=0).astype(int).tolist()))
    worst_first = rows[rows.task == 4].sort_values("route_gap_m", ascending=False)
    listed = [(trial.subject, trial.trial) for trial in window.browser.items]
    assert listed == list(zip(worst_first.subject, worst_first.trial, strict=True))
    assert window.viewport.isVisible() and (session.trial.subject, session.trial.trial) == listed[0]
    QTest.mouseClick(window.browser.list_all, LEFT)
    assert len(window.browser.items) == len(study)

    window.presenter.show(0)
    assert view.isVisible() and not session.clock.playing
    assert not differs(drawn(qtbot, window, view), on_screen)

    monkeypatch.setattr(catalogue, "_built", lambda *_: None)
    reopened = open_window(study)
    reopened.session.go_to(session.bookmarks[0])
    qtbot.waitUntil(lambda: reopened.settled)
    assert reopened.results.chart is not window.results.chart
    assert pd.DataFrame(reopened.results.chart.table).equals(pd.DataFrame(window.results.chart.table))


def test_a_chart_over_time_has_the_clocks_cursor_and_seeks(qtbot, window):
    view = window.result_view
    press(window, "Shift+R")
    angles = result_table(qtbot, window, "angles-over-time")
    held_out = modvr.evaluate(window.session.trial, study=window.session.study)
    assert angles.model_deg.mean() == pytest.approx(held_out.angular_difference_deg.iloc[0])
    before = drawn(qtbot, window, view)
    (axis,) = view.picture.time_axes
    QTest.mouseClick(view, LEFT, pos=QPoint(round(axis.x_at(7.5)), round(axis.top) + 5))
    assert window.session.clock.t == pytest.approx(7.5, abs=0.05)
    changed = np.flatnonzero((seen(view) != before).any(axis=(0, 2)))
    assert changed.max() == pytest.approx(axis.x_at(7.5), abs=2)
    press(window, "Space")
    qtbot.waitUntil(lambda: window.session.clock.t > 7.7)


def test_the_list_has_thumbnails_and_keeps_its_order_while_another_model_is_scored(qtbot, open_window, study):
    window = open_window(study)
    browser = window.browser
    pick(browser.ranking.measure, "Obstacle r")
    qtbot.waitUntil(lambda: window.settled)
    order = list(browser.items)
    assert order != list(study)
    listing = seen(browser.tree.viewport())
    boxes = [browser.tree.visualItemRect(browser.items[trial]) for trial in order[:3]]
    routes = [coloured(listing[box.top() : box.bottom(), :60], palette.WALKERS["person"]) for box in boxes]
    assert all(route.any() for route in routes) and len({route.tobytes() for route in routes}) == 3
    pick(window.agent.model, "Keep heading")  # which has no rewards to sort by
    assert list(browser.items) == order
    qtbot.waitUntil(lambda: window.settled)
    assert list(browser.items) == order


def test_a_chart_fills_in_as_its_trials_are_scored(qtbot, open_window, study, monkeypatch):
    window = open_window(study)
    shown = []

    def each(work, folds, progress, receive):
        for done, fold in enumerate(folds, start=1):
            receive(fold, work(fold))
            progress(done, len(folds))

    monkeypatch.setattr("modvr.analysis.scores.each_in_child", each)
    monkeypatch.setattr("modvr.gui.results.PARTIAL_GAPS_S", (0, 0))
    window.results.changed.connect(lambda: shown.append(window.results.chart))
    window.session.set_result(scope=Scope.STUDY)
    window.results.watch(True)
    qtbot.waitUntil(lambda: window.settled)
    assert [(chart.partial, chart.about) for chart in shown if chart] == [
        (count < 12, f"All trials · {count} held-out trials") for count in (3, 6, 9, 12)
    ]
