"""Editing the agent's room with the mouse."""

from collections.abc import Callable
from dataclasses import replace
from enum import StrEnum

from PyQt6.QtCore import QObject, pyqtSignal

from modvr.core.arrays import Floats
from modvr.core.errors import ModvrError, describe
from modvr.replay.edits import Edit
from modvr.replay.session import Session
from modvr.replay.view import Camera, Layer, Layout
from modvr.scene.picking import Pane, Thing


class Tool(StrEnum):
    MOVE = "move"
    TARGET = "add-target"
    OBSTACLE = "add-obstacle"
    WAYPOINT = "add-waypoint"
    REMOVE = "remove"


HINTS = {
    Tool.MOVE: "In the agent's room, drag an object, a waypoint or the ring at the start.",
    Tool.TARGET: "Click on the floor of the agent's room to add a target.",
    Tool.OBSTACLE: "Click on the floor of the agent's room to add an obstacle.",
    Tool.WAYPOINT: "Click on the floor of the agent's room to add a waypoint.",
    Tool.REMOVE: "Click on an object or a waypoint in the agent's room to remove it.",
}
Move = Callable[[Edit, Floats], Edit]


class Editor(QObject):
    said = pyqtSignal(str)
    changed = pyqtSignal()

    def __init__(self, parent: QObject, session: Session) -> None:
        super().__init__(parent)
        self._session, self.seed = session, 1
        self.tool: Tool | None = None
        self._held: tuple[Pane, Thing, Floats, Move] | None = None
        """With the offset from the pointer to the thing.

        It also stands for the drag, which is undone as one.
        """
        self._had_waypoints = False
        session.trial_changed.connect(self.release)

    def use(self, tool: Tool | None) -> None:
        """The same tool again puts it down."""
        view, was, self.tool = self._session.view, self.tool, None if tool is self.tool else tool
        if self.tool and not was:
            self._had_waypoints = Layer.WAYPOINTS in view.layers
        if self.tool:
            self._show_agents_room()
            self._session.set_view(layers=view.layers | {Layer.WAYPOINTS})
        elif was and not self._had_waypoints:
            self._session.set_view(layers=view.layers - {Layer.WAYPOINTS})
        self.said.emit(HINTS[self.tool] if self.tool else "")
        self.changed.emit()

    def _show_agents_room(self) -> None:
        """Apart from the person's, and from a camera that stands still."""
        session = self._session
        if session.view.layout in (Layout.TOGETHER, Layout.PERSON):
            session.set_view(layout=Layout.SIDE_BY_SIDE)
        if session.view.camera in (Camera.FOLLOW, Camera.FIRST_PERSON):
            session.set_camera(Camera.OVERVIEW)

    def press(self, pane: Pane, pixel: Floats) -> bool:
        """Whether the press was an edit's, and not the camera's."""
        agent, thing, floor = self._session.replay.agent, pane.thing(pixel), pane.point(pixel)
        if self.tool is None or agent is None:
            return False
        if pane.walker.role != "agent":
            if thing or self.tool is not Tool.MOVE:
                self.said.emit(
                    "Only the agent's room can be edited: a person is always shown in the room they walked."
                )
            return False
        ids, new = agent.edit_at(self._session.clock.t).ids, self._session.new_id
        if self.tool is Tool.MOVE and thing and (under := pane.point(pixel, thing.point[2])) is not None:
            moves: dict[str, Move] = {
                "object": lambda edit, place: edit.with_object_moved(ids[thing.index], place),
                "waypoint": lambda edit, place: edit.with_waypoint_moved(thing.index, place),
                "start": Edit.with_start,
            }
            self._held = pane, thing, thing.point[:2] - under, moves[thing.kind]
        elif self.tool is Tool.REMOVE and thing and thing.kind != "start":
            self._edit(
                lambda edit: (
                    edit.without_object(ids[thing.index])
                    if thing.kind == "object"
                    else edit.without_waypoint(thing.index)
                )
            )
        elif self.tool in (Tool.MOVE, Tool.REMOVE) or floor is None or not pane.walker.room.contains(floor):
            return False
        elif self.tool is Tool.WAYPOINT:
            self._edit(lambda edit: edit.with_waypoint(floor))
        else:
            self._edit(lambda edit: edit.with_object(new, floor, is_target=self.tool is Tool.TARGET))
        return True

    def drag(self, pixel: Floats) -> None:
        if self._held is None:
            return
        pane, thing, offset, move = self._held
        agent, under = self._session.replay.agent, pane.point(pixel, thing.point[2])
        # A loop may have taken the clock back to before the waypoint was added.
        gone = (
            thing.kind == "waypoint"
            and agent
            and len(agent.edit_at(self._session.clock.t).room.waypoints) != len(pane.walker.room.waypoints)
        )
        if under is not None and not gone:
            self._edit(lambda edit: move(edit, under + offset), self._held, from_start=thing.kind == "start")

    def release(self) -> None:
        self._held = None

    def randomise(self) -> None:
        seed, first_id, self.seed = self.seed, self._session.new_id, self.seed + 1
        self._show_agents_room()
        self._edit(lambda edit: edit.with_random_room(seed, first_id), from_start=True)
        self.said.emit(f"A random room from seed {seed}.")
        self.changed.emit()

    def walk_again(self) -> None:
        """With what is in force now applied from the start."""
        self._edit(lambda edit: edit, from_start=True)
        self._session.clock.seek(0)
        self._session.clock.set_playing(True)

    def restore_room(self) -> None:
        recorded = Edit.none(self._session.trial.room)
        self._session.rewrite_edits(
            lambda edit: replace(edit, room=recorded.room, ids=recorded.ids, start=None)
        )

    def _edit(
        self, change: Callable[[Edit], Edit], gesture: object = None, *, from_start: bool = False
    ) -> None:
        try:
            self._session.edit(change, gesture, from_start=from_start)
        except ModvrError as error:
            self.said.emit(f"Not changed: {describe(error)}.")
