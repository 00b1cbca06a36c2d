"""What one pane shows at one time, which is all that its layers are given."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import Enum
from functools import cached_property
from typing import NamedTuple

import numpy as np

from modvr.core.arrays import Floats, Mask
from modvr.core.memo import Memo
from modvr.core.room import Room
from modvr.core.trial import Trial
from modvr.render.arrangement import Box
from modvr.render.cameras import Glide, Shot, between, shot_for
from modvr.render.mesh import Mesh
from modvr.render.placed import Placed
from modvr.render.relief import Relief
from modvr.replay.colours import palette_for
from modvr.replay.palette import Palette
from modvr.replay.replay import Frame, Replay
from modvr.replay.surface_scale import shown_surfaces
from modvr.replay.values import Surfaces
from modvr.replay.view import Camera, Layer, View
from modvr.replay.walkers import Person, WalkerFrame

RELIEF_M = 0.55
FAR_PIXELS_A_METRE = 130
NEAR_PIXELS_A_METRE = 260
CLOSE_PIXELS_A_METRE = 600


class Detail(Enum):
    """How large things are in the picture, as the number of sides of a sphere and of a person's limb."""

    TINY = (14, 8)
    FAR = (20, 8)
    NEAR = (28, 12)
    CLOSE = (56, 20)

    def __init__(self, sphere_sides: int, limb_sides: int) -> None:
        self.sphere_sides = sphere_sides
        self.limb_sides = limb_sides


class Group(NamedTuple):
    """The objects that keep still, or those that move. Each has its own actors, so the first can be kept."""

    name: str
    objects: Mask
    t: float | None
    """The time, if it matters to them."""
    state: object
    """It changes whenever they have moved, come, gone or been touched."""


@dataclass(frozen=True, eq=False)
class Stage:
    replay: Replay
    frame: Frame
    roles: Sequence[str]
    """The first carries the camera."""
    view: View
    box: Box
    shared: Memo
    """Through it all the panes draw one crowd."""
    glide: Glide | None = None
    handles: bool = False
    """Whether an editing tool is in hand."""

    # The walkers

    @cached_property
    def walkers(self) -> list[WalkerFrame]:
        return [self.frame.walkers[role] for role in self.roles if role in self.frame.walkers]

    @cached_property
    def owners(self) -> list[WalkerFrame]:
        """Whose room it is. While its agent is being fitted, a pane shows the room as the person found it."""
        return self.walkers or [replace(self.replay.walkers["person"].frame_at(0), t=self.frame.t)]

    @cached_property
    def lead(self) -> WalkerFrame:
        return self.owners[0]

    @property
    def is_person(self) -> bool:
        return bool(self.walkers) and isinstance(self.replay.walkers[self.lead.role], Person)

    @property
    def modelled(self) -> str:
        """The role whose model gives the values and the cloud."""
        return "agent" if "agent" in self.roles and self.replay.agent else self.owners[-1].role

    @property
    def starts(self) -> Floats:
        """Where the agent sets off, if this is its pane; shape (1 or 0, 2)."""
        agent = self.replay.agent if self.lead.role == "agent" else None
        return np.array(agent.run.route[:1] if agent else []).reshape(-1, 2)

    # The room

    @cached_property
    def room(self) -> Room:
        return self.lead.room

    @property
    def trial(self) -> Trial:
        return self.replay.cast[self.lead.role].trial

    @property
    def as_walked(self) -> bool:
        """Whether this is the room that the person and the others walked. None is ever shown in another."""
        return self.room is self.replay.trial.room

    @cached_property
    def placed(self) -> Placed:
        """The objects, with those that do not float stood on the ground."""
        flat = Placed.at(self.room, self.frame.t)
        return flat.on(self.relief) if self.relief else flat

    @cached_property
    def present(self) -> Mask:
        """By owner and object."""
        return np.array([owner.present for owner in self.owners]) & self.placed.exists

    @cached_property
    def touched(self) -> Mask:
        """By owner and object."""
        return np.array([owner.touched for owner in self.owners])

    @cached_property
    def groups(self) -> list[Group]:
        moving = self.room.moving
        flags = np.array([*self.present, *self.touched])
        return [
            Group(name, objects, t, (t, (flags & objects).tobytes()))
            for name, objects, t in (("still", ~moving, None), ("moving", moving, self.frame.t))
            if objects.any()
        ]

    @cached_property
    def surfaces(self) -> Surfaces | None:
        valued = self.view.layers & {Layer.VALUE, Layer.RELIEF}
        return shown_surfaces(self.replay, self.frame, self.modelled, self.view.surfaces) if valued else None

    @cached_property
    def relief(self) -> Relief | None:
        surfaces = self.surfaces
        how = self.view.surfaces
        if surfaces is None or Layer.RELIEF not in self.view.layers:
            return None
        return self.shared(
            ("relief", self.modelled),
            (surfaces, how.in_room, how.valleys),
            lambda: Relief(surfaces, how.in_room, RELIEF_M, valleys=how.valleys),
        )

    def laid(self, mesh: Mesh | None) -> Mesh | None:
        """A mesh that lies on the flat floor, laid on the ground whatever its shape."""
        return self.relief.under(mesh) if self.relief else mesh

    def stood(self, mesh: Mesh | None, place: Floats) -> Mesh | None:
        """A mesh that stands at one place of the flat floor, stood on the ground there."""
        return self.relief.standing(mesh, place) if self.relief else mesh

    # The look

    @cached_property
    def palette(self) -> Palette:
        return palette_for(self.replay, self.view)

    @property
    def inside(self) -> bool:
        """Whether it is seen from inside the first walker's head."""
        return self.view.camera is Camera.FIRST_PERSON

    @cached_property
    def shot(self) -> Shot:
        def shot_of(view: View) -> Shot:
            return shot_for(self.replay, view, self.lead, self.box.aspect)

        glide = self.glide
        return (
            between(shot_of(glide.came_from), shot_of(self.view), glide.share)
            if glide
            else shot_of(self.view)
        )

    @cached_property
    def detail(self) -> Detail:
        shot = self.shot
        to_a_head_m = 1 if shot.parallel else max(shot.position[2] - 1.5, 0.1) / max(-shot.forward[2], 0.1)
        pixels_a_metre = self.box.height / (2 * shot.half_height * to_a_head_m)
        if self.inside or pixels_a_metre > CLOSE_PIXELS_A_METRE:
            return Detail.CLOSE
        if pixels_a_metre > NEAR_PIXELS_A_METRE:
            return Detail.NEAR
        return Detail.FAR if pixels_a_metre > FAR_PIXELS_A_METRE else Detail.TINY
