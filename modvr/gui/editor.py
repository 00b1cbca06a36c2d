"""Editing the agent's room with the mouse."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from enum import StrEnum

from PyQt6.QtCore import QObject, pyqtSignal

from modvr.core.arrays import Floats
from modvr.core.errors import ModvrError, describe
from modvr.core.kinds import Kind
from modvr.render.picking import Pane, Thing
from modvr.replay.edits import Edit
from modvr.replay.session import Session
from modvr.replay.view import Camera, Layout


class Tool(StrEnum):
    MOVE = "move"
    RESIZE = "resize"
    ADD = "add"
    WAYPOINT = "add-waypoint"
    REMOVE = "remove"


DOUBLING_PX = 80
"""A drag this far to the right doubles an object's width."""


@dataclass(frozen=True, eq=False)
class Drag:
    """A drag under way. All its changes are undone as one."""

    change: Callable[[Edit, Floats], Edit]
    """Given an edit, and the pixel that the pointer is at."""
    from_start: bool = False


class Editor(QObject):
    said = pyqtSignal(str)
    changed = pyqtSignal()

    def __init__(self, parent: QObject, session: Session) -> None:
        super().__init__(parent)
        self._session = session
        self.seed = 1
        self.tool: Tool | None = None
        self.kind: Kind | None = None
        """What the tool in hand adds, if it adds objects."""
        self._drag: Drag | None = None
        session.trial_changed.connect(self._follow_trial)

    def use(self, tool: Tool | None, kind: Kind | None = None) -> None:
        """Take up a tool, with the kind that it is to add. The same tool again puts it down."""
        self.tool = None if self.holds(tool, kind) else tool
        self.kind = kind if self.tool else None
        if self.tool:
            self._show_agents_room()
        self.said.emit(self._hint())
        self.changed.emit()

    def holds(self, tool: Tool | None, kind: Kind | None = None) -> bool:
        return self.tool is tool and self.kind == kind

    def _hint(self) -> str:
        if self.kind:
            return f"Click on the floor of the agent's room to add {self.kind.plural}."
        has_path = self._session.trial.room.has_path
        hints = {
            None: "",
            Tool.MOVE: f"In the agent's room, drag an object, {'a waypoint' if has_path else 'the goal'} or "
            "the ring at the start.",
            Tool.RESIZE: "In the agent's room, drag an object to the right to enlarge it, or to the left to "
            "shrink it.",
            Tool.WAYPOINT: "Click on the floor of the agent's room to add a waypoint.",
            Tool.REMOVE: f"Click on {'an object or a waypoint' if has_path else 'an object'} in the agent's "
            "room to remove it.",
        }
        return hints[self.tool]

    def _follow_trial(self) -> None:
        """A tool that has no use in the new room is put down."""
        self.release()
        room = self._session.trial.room
        if (self.kind and self.kind not in room.kinds) or (self.tool is Tool.WAYPOINT and not room.has_path):
            self.use(None)

    def _show_agents_room(self) -> None:
        """Apart from the person's, and from a camera that stands still."""
        session = self._session
        if session.view.layout in (Layout.TOGETHER, Layout.PERSON, Layout.SURFACES):
            session.set_view(layout=Layout.SIDE_BY_SIDE)
        if session.view.camera in (Camera.FOLLOW, Camera.FIRST_PERSON):
            session.set_camera(Camera.OVERVIEW)

    def press(self, pane: Pane, pixel: Floats) -> bool:
        """Whether the press was an edit's, and not the camera's."""
        agent = self._session.replay.agent
        thing = pane.thing(pixel)
        if self.tool is None or agent is None:
            return False
        if pane.walker.role != "agent":
            if thing or self.tool is not Tool.MOVE:
                self.said.emit(
                    "Only the agent's room can be edited: a person is always shown in the room they walked."
                )
            return False
        if self.tool in (Tool.ADD, Tool.WAYPOINT):
            return self._add(pane, pixel)
        if thing is None:
            return False
        ids = agent.edit_at(self._session.clock.t).ids
        if self.tool is Tool.REMOVE:
            return self._remove(thing, ids)
        if self.tool is Tool.MOVE:
            self._drag = _moving(pane, pixel, thing, ids, self._session.clock.t)
        else:
            self._drag = _resizing(pane, pixel, thing, ids)
        return self._drag is not None

    def _add(self, pane: Pane, pixel: Floats) -> bool:
        place = pane.point(pixel)
        if place is None or not pane.walker.room.contains(place):
            return False
        if kind := self.kind:
            self._edit(lambda edit: edit.with_object(self._session.new_id, place, kind))
        else:
            self._edit(lambda edit: edit.with_waypoint(place))
        return True

    def _remove(self, thing: Thing, ids: tuple[int, ...]) -> bool:
        if thing.kind == "start":
            return False
        if thing.kind == "object":
            self._edit(lambda edit: edit.without_object(ids[thing.index]))
        else:
            self._edit(lambda edit: edit.without_waypoint(thing.index))
        return True

    def drag(self, pixel: Floats) -> None:
        if drag := self._drag:
            self._edit(lambda edit: drag.change(edit, pixel), drag, from_start=drag.from_start)

    def release(self) -> None:
        self._drag = None

    def randomise(self) -> None:
        seed = self.seed
        first_id = self._session.new_id
        self.seed += 1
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


def _moving(pane: Pane, pressed: Floats, thing: Thing, ids: tuple[int, ...], t: float) -> Drag | None:
    """The thing keeps its place under the pointer. An object that moves is held as it was at time t."""
    height = thing.point[2]
    taken_at = pane.point(pressed, height)
    if taken_at is None:
        return None

    def change(edit: Edit, pixel: Floats) -> Edit:
        under = pane.point(pixel, height)
        if under is None:
            return edit
        place = thing.point[:2] + under - taken_at
        if thing.kind == "object":
            return edit.with_object_moved(ids[thing.index], place, t)
        if thing.kind == "start":
            return edit.with_start(place)
        # A loop may have taken the clock back to before the waypoint was added.
        same_path = len(edit.room.waypoints) == len(pane.walker.room.waypoints)
        return edit.with_waypoint_moved(thing.index, place) if same_path else edit

    return Drag(change, from_start=thing.kind == "start")


def _resizing(pane: Pane, pressed: Floats, thing: Thing, ids: tuple[int, ...]) -> Drag | None:
    if thing.kind != "object":
        return None
    width_m = 2 * pane.walker.room.half_extents[thing.index, 0]

    def change(edit: Edit, pixel: Floats) -> Edit:
        doublings = (pixel[0] - pressed[0]) / DOUBLING_PX
        return edit.with_object_resized(ids[thing.index], width_m * 2**doublings)

    return Drag(change)
