"""The Layers menu: what is drawn over the room."""

from modvr.gui.commands import Command, Groups
from modvr.replay.view import Layer
lazy from modvr.gui.window import Window


def layers_menu(window: Window) -> Groups:
    session = window.session

    def layer(choice: Layer, text: str, keys: str, short: str = "") -> Command:
        def toggle() -> None:
            rival = {Layer.VALUE: {Layer.RELIEF}, Layer.RELIEF: {Layer.VALUE}}.get(choice, set())
            session.set_view(layers=(session.view.layers ^ {choice}) - rival)

        return Command(choice, text, keys, toggle, checked=lambda: choice in session.view.layers, short=short)

    return [
        [
            layer(Layer.TRAIL, "Trail", ""),
            layer(Layer.GHOST, "Ghost of the fitted run, after a change", "Shift+G"),
            layer(Layer.WAYPOINTS, "Waypoints", "W"),
            layer(Layer.LEGEND, "Legend", ""),
            layer(Layer.DETAILS, "Details of what is recorded, derived and simulated", "Ctrl+D"),
        ],
        [
            layer(Layer.VALUE, "Value as a floor map", "V"),
            layer(Layer.RELIEF, "Value as a relief", "Shift+V"),
            layer(Layer.DECISION, "Decision rose", "D"),
            layer(Layer.CLOUD, "Cloud of softmax runs", "C"),
        ],
        [
            layer(Layer.ROUTES, "Everyone's routes in this room", "O", "Overlay their routes"),
            layer(Layer.CROWD, "Everyone walking together", "K", "Walk together"),
        ],
        [
            layer(Layer.GAZE, "Head and gaze rays", "G"),
            layer(Layer.ATTENTION, "Ray of the model's attention", ""),
            layer(Layer.SCAN_PATH, "Scan path of fixations", "F"),
            layer(Layer.HEAT_MAP, "Gaze heat map", "M"),
            layer(Layer.INSET, "First-person inset", "I"),
        ],
    ]
