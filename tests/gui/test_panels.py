import numpy as np
import pytest
from PyQt6.QtCore import QPoint, QPointF
from PyQt6.QtTest import QTest

import modvr
from modvr.render import keys
from modvr.replay import palette
from modvr.replay.colours import palette_for
from modvr.replay.view import Layer
from tests.gui.driving import (
    LEFT,
    choose_entry,
    click_item,
    click_tool,
    copied_table,
    differs,
    drag,
    on_both_hosts,
    open_tab,
    pick,
    press,
    seen,
    type_into,
)
from tests.helpers import coloured, middle


def settle(qtbot, window):
    for _ in range(2):  # a plot is drawn only once it has been painted
        seen(window)
        qtbot.waitUntil(lambda: window.settled)


@on_both_hosts
def test_the_surfaces_turn_flip_enlarge_and_lie_in_the_room(qtbot, window):
    panel, view, pictures = window.surfaces, window.surfaces.view, []
    for act in (
        lambda: None,
        lambda: drag(view, (60, 80), (120, 70)),
        lambda: pick(panel.sign, "Hills"),
        lambda: QTest.mouseDClick(view, LEFT, pos=QPoint(view.width() - 20, 40)),
        lambda: pick(panel.whose, "Person"),
    ):
        act()
        settle(qtbot, window)
        assert all(differs(old, seen(view)) for old in pictures)
        pictures.append(seen(view))
    assert window.session.view.surfaces.alone == "obstacle"
    assert coloured(pictures[-1], palette.WALKERS["person"]).any()

    rooms = [seen(window.viewport)]
    for choice in ("Path as map", "Obstacle as map", "Obstacle as relief"):
        pick(panel.in_room, choice)
        assert all(differs(old, seen(window.viewport)) for old in rooms)
        rooms.append(seen(window.viewport))
    session = window.session
    bar = keys.colour_bar(session.replay, session.frame, session.view)
    assert (bar.title, bar.note) == ("Obstacle value", "reward is a hill")


def test_the_decision_agrees_with_the_angle_plot_whose_click_seeks(qtbot, window):
    open_tab(window, "Decision")
    session, plot, chart = window.session, window.angles.plot, seen(window.decision.chart)
    place = plot.mapFromScene(plot.getViewBox().mapViewToScene(QPointF(7.65, 40)))
    QTest.mouseClick(plot.viewport(), LEFT, pos=place)
    assert session.clock.t == pytest.approx(7.65, abs=0.14) and differs(chart, seen(window.decision.chart))
    angles = copied_table(qtbot, window.angles.keep).set_index("t")
    assert window.decision.chart.decision.angle_deg == pytest.approx(angles.model_deg[7.5])
    actions = copied_table(qtbot, window.decision.keep)
    weights = np.exp(actions.filter(like="value_").sum(axis=1))
    np.testing.assert_allclose(actions.probability, weights / weights.sum())
    assert len(actions) == 16 and actions.chosen[actions.probability.idxmax()]
    QTest.mouseClick(window.decision.in_room, LEFT, pos=QPoint(6, window.decision.in_room.height() // 2))
    assert Layer.DECISION in session.view.layers


def test_the_browser_sorts_and_filters_by_held_out_scores(qtbot, open_window, samples):
    study = modvr.Study([trial for trial in samples if trial.task > 2])
    window, rows = open_window(study), modvr.evaluate(study).sort_values("route_gap_m")
    browser, ranking = window.browser, window.browser.ranking

    def listed():
        return [(trial.subject, trial.trial) for trial in browser.items]

    def labels(part):
        return list(zip(part.subject, part.trial, strict=True))

    pick(ranking.measure, "Route gap")
    settle(qtbot, window)
    assert listed() == labels(rows)
    QTest.mouseClick(ranking.order, LEFT)
    click_item(browser.tree, browser.tree.topLevelItem(0))
    press(window, "N")
    assert (window.session.trial.subject, window.session.trial.trial) == labels(rows)[-2]
    pick(ranking.task, "Task 4: avoid, collect")
    type_into(ranking.least, f"{rows.route_gap_m.median():.5f}")
    assert (
        listed()
        == labels(rows[(rows.task == 4) & (rows.route_gap_m >= rows.route_gap_m.median())])[::-1]
        != []
    )
    pick(ranking.measure, "By subject")
    assert list(browser.items) == list(study.select(task=4))


def test_everyone_who_walked_the_room_is_overlaid_walks_and_gets_a_pane(qtbot, open_window, study):
    window = open_window(study, study.select(subject=47, trial=32)[0])
    session, last = window.session, seen(window.viewport)
    open_tab(window, "Room")
    assert window.compare.others.text().startswith("24 other")
    for layer in (Layer.ROUTES, Layer.CROWD):
        click_tool(window, layer)
        qtbot.waitUntil(lambda: window.settled)
        assert differs(last[100:-150], (last := seen(window.viewport))[100:-150])
    press(window, "O", "K")

    choose_entry(window.compare.menu, "Someone who walked this room", "Subject 26, trial 12, task 1")
    choose_entry(window.compare.menu, "A model, fitted to this person", "γ fixed at 0.1")
    qtbot.waitUntil(lambda: len(session.replay.walkers) == 4)
    press(window, "2", "Shift+Right", "Shift+Right")
    picture = seen(window.viewport)[:-50]
    quarters = [
        tuple((middle(coloured(picture, colour)) // np.divide(picture.shape[1::-1], 2)).tolist())
        for colour in palette_for(session.replay, session.view).walkers[:4]
    ]
    assert quarters == [(0, 0), (1, 0), (0, 1), (1, 1)] and not window.compare.add.isEnabled()

    QTest.mouseClick(window.compare.rows[0][1], LEFT)
    press(window, "T", "N")
    qtbot.waitUntil(lambda: len(session.replay.walkers) == 3)
    assert session.replay.panes(session.view.layout) == (("person", "agent", "guest 1"),)
    assert session.scenario.guests[0].trial is session.trial
