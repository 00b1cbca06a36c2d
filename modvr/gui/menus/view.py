"""The View menu: layouts, cameras, colours and side panels."""

from modvr.gui.commands import Command, Groups
from modvr.replay.view import Camera, Layout
lazy from modvr.gui.window import Window


def view_menu(window: Window) -> Groups:
    session = window.session

    def layout(choice: Layout, text: str, keys: str, picture: str) -> Command:
        return Command(
            choice,
            text,
            keys,
            lambda: session.set_view(layout=choice),
            picture,
            lambda: session.view.layout is choice,
        )

    def camera(choice: Camera, text: str, keys: str, picture: str) -> Command:
        return Command(
            choice,
            text,
            keys,
            lambda: session.set_camera(choice),
            picture,
            lambda: session.view.camera is choice,
        )

    def look(name: str, text: str, keys: str) -> Command:
        def chosen() -> bool:
            return getattr(session.view.look, name)

        return Command(name, text, keys, lambda: session.set_look(**{name: not chosen()}), checked=chosen)

    def floating() -> bool:
        return window.docks["right"].isFloating()

    def dock(name: str, text: str, keys: str) -> Command:
        def shown() -> bool:
            return not window.docks[name].isHidden()

        return Command(name, text, keys, lambda: window.docks[name].setVisible(not shown()), checked=shown)

    return [
        [
            layout(Layout.SIDE_BY_SIDE, "Side by side", "S", "view-split-vertical"),
            layout(Layout.TOGETHER, "Together", "T", "account-multiple"),
            layout(Layout.PERSON, "Person", "H", "walk"),
            layout(Layout.AGENT, "Agent", "A", "robot-outline"),
            layout(Layout.SURFACES, "Value surfaces", "U", "image-filter-hdr"),
            Command(
                Layout.RESULT,
                "Result: a chart of the statistics",
                "Shift+R",
                window.toggle_result,
                "chart-bar",
                lambda: session.view.layout is Layout.RESULT,
                short="Result",
            ),
        ],
        [
            camera(Camera.OVERVIEW, "Overview", "1", "cube-outline"),
            camera(Camera.TOP, "Top", "2", "floor-plan"),
            camera(Camera.FOLLOW, "Follow", "3", "video-outline"),
            camera(Camera.FIRST_PERSON, "First person", "4", "eye-outline"),
            Command(
                "reset",
                "Reset camera",
                "R",
                lambda: session.set_camera(session.view.camera),
                "restore",
                short="Reset",
            ),
            Command(
                "whole_floor",
                "Frame the whole floor",
                "5",
                lambda: session.set_view(whole_floor=not session.view.whole_floor),
                checked=lambda: session.view.whole_floor,
            ),
        ],
        [look("light", "Light theme", "Ctrl+T"), look("colour_blind", "Colour-blind-safe palette", "")],
        [
            dock("left", "Trials and talk", "F8"),
            dock("right", "Side panels", "F9"),
            Command(
                "float", "Side panels in their own window", "Shift+F9", window.float_panels, checked=floating
            ),
        ],
    ]
