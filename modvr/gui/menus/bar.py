"""The order of the menus, the Help menu, and the keys that are in no menu."""

from modvr.gui.commands import Command, Menus
from modvr.gui.dialogs.help import show_about, show_guide
from modvr.gui.menus.edit import edit_menu
from modvr.gui.menus.file import file_menu
from modvr.gui.menus.layers import layers_menu
from modvr.gui.menus.playback import playback_menu
from modvr.gui.menus.talk import talk_menu
from modvr.gui.menus.view import view_menu
lazy from modvr.gui.window import Window


def declare(window: Window) -> Menus:
    presenter = window.presenter

    def in_talk(name: str, text: str, keys: str, places: int) -> Command:
        return Command(name, text, keys, lambda: presenter.step(places), enabled=lambda: presenter.presenting)

    return {
        "&File": file_menu(window),
        "&Edit": edit_menu(window),
        "&Playback": playback_menu(window),
        "&View": view_menu(window),
        "&Layers": layers_menu(window),
        "&Talk": talk_menu(window),
        "&Help": [
            [
                Command(
                    "guide", "Keys and symbols", "F1; ?", lambda: show_guide(window, window.commands.menus)
                ),
                Command("about", "About modvr", "", lambda: show_about(window)),
            ]
        ],
        "": [
            [
                in_talk("talk-on", "Next bookmark", "Right; Down", +1),
                in_talk("talk-back", "Previous bookmark", "Left; Up", -1),
                Command(
                    "blank", "Black screen", "B; .", presenter.blank, enabled=lambda: presenter.presenting
                ),
                Command("escape", "Put the tool down, or leave", "Esc", window.escape),
            ]
        ],
    }
