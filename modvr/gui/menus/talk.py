"""The Talk menu: bookmarks and presenting."""

from modvr.gui.commands import Command, Groups
from modvr.gui.dialogs.export_options import DECK_PRESET
lazy from modvr.gui.window import Window


def talk_menu(window: Window) -> Groups:
    presenter = window.presenter
    return [
        [
            Command(
                "present",
                "Present full screen",
                "F5; Shift+F5",
                presenter.toggle,
                "presentation-play",
                lambda: presenter.presenting,
                short="Present",
            ),
            Command(
                "bookmark",
                "Bookmark this moment",
                "Ctrl+B",
                window.bookmark,
                "bookmark-plus-outline",
                short="Bookmark",
            ),
        ],
        [
            Command("next-bookmark", "Next bookmark", "PgDown", lambda: presenter.step(+1)),
            Command("previous-bookmark", "Previous bookmark", "PgUp", lambda: presenter.step(-1)),
        ],
        [
            Command(
                "deck",
                "Export as a PowerPoint deck…",
                "",
                lambda: window.exports.choose(DECK_PRESET),
                enabled=lambda: bool(window.session.bookmarks),
                short="Export as a deck…",
            )
        ],
    ]
