"""Every command, declared once with its menu, shortcut and icon."""

from functools import partial
from typing import TYPE_CHECKING

from modvr.core.kinds import Kind, Shape
from modvr.gui.commands import Command, Menus
from modvr.gui.dialogs.help import show_about, show_guide
from modvr.gui.editor import Tool
from modvr.gui.widgets import capitalised
from modvr.irl.registry import FULL_MODEL, WALKER
from modvr.replay.edits import Edit
from modvr.replay.view import Camera, Layer, Layout

if TYPE_CHECKING:
    from modvr.gui.window import Window

JUMP_S = 3
SHAPE_ICONS = {
    Shape.SPHERE: "circle",
    Shape.BOX: "square",
    Shape.CYLINDER: "cylinder",
    Shape.PERSON: "human-male",
}
Groups = list[list[Command]]


def declare(window: "Window") -> Menus:
    presenter = window.presenter

    def in_talk(name: str, text: str, keys: str, places: int) -> Command:
        return Command(name, text, keys, lambda: presenter.step(places), enabled=lambda: presenter.presenting)

    return {
        "&File": _file(window),
        "&Edit": _edit(window),
        "&Playback": _playback(window),
        "&View": _view(window),
        "&Layers": _layers(window),
        "&Talk": _talk(window),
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


def adding_name(kind: Kind) -> str:
    """The name of the command that adds objects of a kind."""
    return f"add-kind-{kind.name}"


def adding(window: "Window") -> list[Command]:
    """A tool for each kind of the room on show. Its key is Shift with the kind's initial."""
    session = window.session
    palette = session.view.palette
    return [
        Command(
            adding_name(kind),
            f"Add {kind.plural}",
            f"Shift+{kind.name[0]}" if kind.name[0].isalpha() else "",
            partial(window.editor.use, Tool.ADD, kind),
            SHAPE_ICONS[kind.shape],
            partial(window.editor.holds, Tool.ADD, kind),
            lambda: session.replay.agent is not None,
            capitalised(kind.name),
            palette.ink(palette.shown(kind.colour)),
        )
        for kind in session.trial.room.kinds
    ]


def _file(window: "Window") -> Groups:
    files = window.files
    sessions = window.sessions
    exports = window.exports

    def fitted() -> bool:
        return not (window.session.awaits_fit or window.fitting.fitter.busy)

    return [
        [
            Command(
                "open-folder",
                "Open folder…",
                "Ctrl+O",
                files.choose_folder,
                "folder-open-outline",
                short="Open",
            ),
            Command("open-files", "Open a session or trial files…", "Ctrl+Shift+O", files.choose_files),
            Command("import", "Import recording…", "Ctrl+I", files.choose_recording),
            Command("attach", "Attach a room to this trial…", "", files.attach_room),
            Command("plugin", "Load a plug-in…", "", files.choose_plugin),
        ],
        [
            Command("open-samples", "Open the simulated samples", "", files.open_samples),
            Command("open-talk", "Open the sample talk", "", files.open_sample_talk),
            Command(
                "download",
                "Download and open the real study…",
                "",
                files.download,
                enabled=lambda: not files.downloader.busy,
            ),
        ],
        [
            Command("save", "Save session", "Ctrl+S", sessions.save),
            Command("save-as", "Save session as…", "Ctrl+Shift+S", sessions.save_as),
        ],
        [
            Command(
                "export",
                "Export video or picture…",
                "Ctrl+E",
                exports.choose,
                "movie-open-outline",
                enabled=fitted,
                short="Export",
            ),
            Command("copy", "Copy picture for a slide", "Ctrl+C", exports.copy_picture, enabled=fitted),
            Command(
                "cancel-exports",
                "Cancel all exports",
                "",
                exports.cancel_all,
                enabled=lambda: exports.worker.busy,
            ),
        ],
        [Command("quit", "Quit", "Ctrl+Q", window.close)],
    ]


def _edit(window: "Window") -> Groups:
    session = window.session
    editor = window.editor

    def has_agent() -> bool:
        return session.replay.agent is not None

    def tool(choice: Tool, text: str, keys: str, picture: str, short: str) -> Command:
        def enabled() -> bool:
            return has_agent() and (choice is not Tool.WAYPOINT or session.trial.room.has_path)

        return Command(
            choice,
            text,
            keys,
            lambda: editor.use(choice),
            picture,
            lambda: editor.tool is choice,
            enabled,
            short,
        )

    def has_walker() -> bool:
        return session.method.definition == WALKER

    def may_swap_model() -> bool:
        trial = session.trial
        return has_walker() or (trial.room.has_goal and not WALKER.why_unusable(trial, session.method))

    def swap_model() -> None:
        session.set_method(session.method.with_model(FULL_MODEL if has_walker() else WALKER))

    def any_edit() -> bool:
        return bool(session.scenario.edits)

    return [
        [
            Command(
                "undo", "Undo", "Ctrl+Z", session.undo, "undo", enabled=lambda: bool(session.history.past)
            ),
            Command(
                "redo",
                "Redo",
                "Ctrl+Shift+Z; Ctrl+Y",
                session.redo,
                "redo",
                enabled=lambda: bool(session.history.future),
            ),
        ],
        [
            tool(Tool.MOVE, "Move objects, waypoints, the goal and the start", "E", "cursor-move", "Move"),
            tool(Tool.RESIZE, "Resize objects", "Shift+E", "resize", "Resize"),
            tool(Tool.WAYPOINT, "Add waypoints", "Shift+W", "vector-polyline-plus", "Waypoint"),
            tool(Tool.REMOVE, "Remove objects and waypoints", "X", "eraser", "Remove"),
        ],
        [
            Command(
                "random",
                "Random room",
                "Ctrl+R",
                editor.randomise,
                "dice-multiple-outline",
                enabled=has_agent,
            ),
            Command(
                "again",
                "Walk again, with the edits from the start",
                "Ctrl+Home",
                editor.walk_again,
                enabled=any_edit,
                short="Walk again",
            ),
            Command(
                "recorded",
                "Back to the recorded room",
                "",
                editor.restore_room,
                enabled=lambda: bool(session.replay.agent and session.replay.agent.rearranged),
                short="Recorded room",
            ),
        ],
        [
            Command(
                "fitted",
                "Back to fitted",
                "0",
                lambda: session.rewrite_edits(Edit.as_fitted),
                enabled=lambda: any(edit.retuned for edit in session.scenario.edits),
            ),
            Command(
                "fit",
                "Fit to chosen trials…",
                "Ctrl+F",
                window.fitting.choose,
                enabled=lambda: session.trial.room.has_goal,
                short="Choose trials…",
            ),
            Command(
                "walker",
                "The walker, in place of the paper's model",
                "Y",
                swap_model,
                "shoe-print",
                has_walker,
                may_swap_model,
                short="Walker",
            ),
        ],
    ]


def _playback(window: "Window") -> Groups:
    session = window.session
    clock = session.clock

    def at_desk() -> bool:
        return not window.presenter.presenting

    return [
        [
            Command("play", "Play or pause", "Space", clock.toggle),
            Command(
                "loop", "Loop", "L", lambda: clock.set_loop(not clock.loop), "repeat", lambda: clock.loop
            ),
            Command("slower", "Slower", "[", lambda: clock.shift_speed(-1)),
            Command("faster", "Faster", "]", lambda: clock.shift_speed(+1)),
            Command(
                "sounds", "Contact sounds", "Ctrl+M", window.speaker.toggle, checked=lambda: session.sounds
            ),
        ],
        [
            Command("back", "Step back", "Left", lambda: clock.step(-1), "step-backward", enabled=at_desk),
            Command(
                "forward", "Step forward", "Right", lambda: clock.step(+1), "step-forward", enabled=at_desk
            ),
            Command("jump-back", f"Back {JUMP_S} s", "Shift+Left", lambda: clock.seek(clock.t - JUMP_S)),
            Command(
                "jump-forward", f"Forward {JUMP_S} s", "Shift+Right", lambda: clock.seek(clock.t + JUMP_S)
            ),
            Command("start", "Go to the start", "Home", lambda: clock.seek(0), "skip-backward"),
            Command("end", "Go to the end", "End", lambda: clock.seek(clock.duration_s)),
        ],
        [
            Command("previous", "Previous trial", "P", lambda: window.browser.step(-1)),
            Command("next", "Next trial", "N", lambda: window.browser.step(+1)),
        ],
    ]


def _view(window: "Window") -> Groups:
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


def _layers(window: "Window") -> Groups:
    session = window.session

    def layer(choice: Layer, text: str, keys: str, short: str = "") -> Command:
        def toggle() -> None:
            rival = {Layer.VALUE: {Layer.RELIEF}, Layer.RELIEF: {Layer.VALUE}}.get(choice, set())
            session.set_view(layers=(session.view.layers ^ {choice}) - rival)

        return Command(choice, text, keys, toggle, checked=lambda: choice in session.view.layers, short=short)

    return [
        [
            layer(Layer.TRAIL, "Trail", ""),
            layer(Layer.WAYPOINTS, "Waypoints", "W"),
            layer(Layer.LEGEND, "Legend", ""),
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
            layer(Layer.SCAN_PATH, "Scan path of fixations", "F"),
            layer(Layer.HEAT_MAP, "Gaze heat map", "M"),
            layer(Layer.INSET, "First-person inset", "I"),
        ],
    ]


def _talk(window: "Window") -> Groups:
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
    ]
