"""A rival model in the window."""

from PyQt6.QtWidgets import QLabel

from tests.gui.driving import click_menu, name_file, pick, whole_route


def test_a_rival_shows_its_own_values_and_no_rewards_and_is_kept_in_a_session(qtbot, window, tmp_path):
    def texts():
        return [label.text() for label in window.agent.findChildren(QLabel) if label.isVisible()]

    session = window.session
    assert "reward r" in texts() and window.surfaces.in_room.isEnabled()
    pick(window.agent.model, "Social force")
    qtbot.waitUntil(lambda: window.settled and "Preferred speed" in texts())
    fit = session.replay.training.fit
    assert f"{fit.numbers['obstacle_range_m']:.3g} m" == texts()[texts().index("Obstacle range") + 1]
    assert len(window.agent.values.shown) == len(fit.numbers)
    assert not {"reward r", "γ per 0.1 m", "Confidence η"} & set(texts())
    assert not window.surfaces.in_room.isEnabled()
    pick(window.agent.choice, "Softmax")
    route = whole_route(window).position.tolist()

    name_file(path := tmp_path / "rival.modvr")
    click_menu(window, "&File", "save")
    pick(window.agent.model, "Full model")
    qtbot.waitUntil(lambda: window.settled and "reward r" in texts())
    assert "Preferred speed" not in texts() and window.surfaces.in_room.isEnabled()
    name_file(tmp_path / "other.modvr")
    click_menu(window, "&File", "save-as")

    before = session.study
    window.files.open([path])
    qtbot.waitUntil(lambda: session.study is not before and window.settled)
    assert session.replay.training.fit.numbers == fit.numbers
    assert whole_route(window).position.tolist() == route
