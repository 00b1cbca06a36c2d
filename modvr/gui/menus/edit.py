"""The Edit menu: undoing, the editor's tools, and the agent's fit."""

from functools import partial

from modvr.core.kinds import Kind, Shape
from modvr.gui.commands import Command, Groups
from modvr.gui.editor import Tool
from modvr.gui.widgets import capitalised
from modvr.irl.registry import FULL_MODEL, WALKER
from modvr.replay.edits import Edit
lazy from modvr.gui.window import Window

SHAPE_ICONS = {
    Shape.SPHERE: "circle",
    Shape.BOX: "square",
    Shape.CYLINDER: "cylinder",
    Shape.PERSON: "human-male",
}


def edit_menu(window: Window) -> Groups:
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
                "compare-tasks",
                "Compare tasks…",
                "",
                window.fitting.compare_tasks,
                enabled=lambda: window.fitting.can_compare_tasks,
                short="Compare tasks…",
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


def adding_name(kind: Kind) -> str:
    """The name of the command that adds objects of a kind."""
    return f"add-kind-{kind.name}"


def adding(window: Window) -> list[Command]:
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
