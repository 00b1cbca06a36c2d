"""The keys of a session file, and what each may hold."""

from dataclasses import dataclass, fields, replace
from typing import Annotated, Any, Literal, Self

from pydantic import Field, PlainSerializer, TypeAdapter

from modvr.core import limits
from modvr.core.protocol import RANGES, Protocol
from modvr.core.trial import Label
from modvr.io.documents import Document, Part
from modvr.io.download import study_folder
from modvr.io.load import sample_folder
from modvr.io.parameter_format import FitPart, as_in_version_1
from modvr.io.profile import Profile
from modvr.io.room_format import Metres, RoomPart
from modvr.irl import registry
from modvr.irl.method import PAPER, Method
from modvr.replay.clock import SPEEDS
from modvr.replay.scenario import MOST_GUESTS, Manner
from modvr.replay.view import View

Seconds = Annotated[float, Field(ge=0, le=2 * limits.DURATION_S)]
Identity = Annotated[int, Field(ge=0, le=1_000_000)]
BUILT_IN = {"samples": sample_folder, "download": study_folder}
_VIEW = TypeAdapter(View)
PictureShare = Annotated[float, Field(ge=-1, le=1)]


@dataclass(frozen=True)
class StoredView(View):
    centre: tuple[PictureShare, PictureShare] | None = None
    """Version 1 has this in place of a focus. It is read by `old_cameras`, and never written."""

    @classmethod
    def of(cls, view: View) -> Self:
        return cls(**vars(view))

    @property
    def view(self) -> View:
        return View(**{field.name: getattr(self, field.name) for field in fields(View)})


def _in_order(stored: StoredView) -> dict[str, Any]:
    """So that the same session always gives the same file."""
    return _VIEW.dump_python(stored.view, mode="json") | {"layers": sorted(stored.layers)}


class PlacePart(Part):
    path: str
    """With forward slashes, from the session file's folder or from `within`."""
    within: Literal["samples", "download"] | None = None
    last_seen: str | None = None
    """The whole path of data outside the session file's folder, for when only the file is moved."""


class DataPart(Part):
    places: list[PlacePart] = Field(min_length=1)
    profile: Profile | None = None
    paired: bool = False
    room: RoomPart | None = None
    attached: dict[str, RoomPart] = Field(default={})


class TrialPart(Part):
    subject: Label = None
    trial: Label = None
    task: Label = None
    fingerprint: str | None = None


class TrainingPart(Part):
    fit: FitPart
    source: str = "parameters from a session file"
    detail: str = "The agent uses parameters from a session file."


class ModulePart(Part):
    name: str
    plugin: str | None = None
    """That of a user's module: a file's name, an entry point's, or "" for a script."""


class MethodPart(Part):
    model: str = PAPER.model
    plugin: str | None = None
    """That of a user's model."""
    protocol: Protocol = PAPER.protocol
    sparsity: float | None = None
    grid: float | None = None
    max_discount: float = PAPER.max_discount
    seed: int = PAPER.seed
    pooled: bool = False
    modules: list[ModulePart] = Field(default=[], max_length=limits.MODULES)

    @classmethod
    def of(cls, method: Method) -> Self:
        modules = [
            ModulePart(name=one.name, plugin=one.source) if one.distances else ModulePart(name=one.name)
            for one in method.modules
        ]
        rare = only_given(pooled=method.pooled, modules=modules)
        if method.model not in registry.BUILT_IN:
            rare["plugin"] = method.definition.source
        return cls(
            model=method.model,
            protocol=method.protocol,
            sparsity=method.sparsity,
            grid=method.grid,
            max_discount=method.max_discount,
            seed=method.seed,
            **rare,
        )


class GuestPart(Part):
    trial: TrialPart
    method: MethodPart | None = None
    training: TrainingPart | None = None


class EditPart(Part):
    t: Seconds = 0.0
    room: RoomPart | None = None
    ids: list[Identity] | None = None
    movers: list[Identity] = Field(default=[])
    """The ids of the objects that follow their recorded tracks, from the places that `room` gives them."""
    start: tuple[Metres, Metres] | None = None
    modules: dict[str, tuple[float, float]] | None = None
    """Each one's reward and discount."""
    eta: Annotated[float, Field(ge=RANGES["eta"][0], le=RANGES["eta"][1])] | None = None


class ScenarioPart(Part):
    trial: TrialPart
    method: MethodPart = Field(default_factory=MethodPart)
    training: TrainingPart | None = None
    trials_chosen: bool = False
    manner: Manner = Manner()
    edits: list[EditPart] = Field(default=[], max_length=limits.EDITS)
    guests: list[GuestPart] = Field(default=[], max_length=MOST_GUESTS)


class BookmarkPart(ScenarioPart):
    t: Seconds = 0.0
    playing: bool = False
    film_s: Annotated[float, Field(gt=0, le=limits.DURATION_S)] | None = None
    view: Annotated[StoredView, PlainSerializer(_in_order)] = StoredView()


class TalkDocument(Document):
    FORMAT = "modvr-session"
    VERSION = 2

    data: DataPart
    shown: BookmarkPart
    bookmarks: list[BookmarkPart] = Field(default=[], max_length=limits.BOOKMARKS)
    set_aside: list[ScenarioPart] = Field(default=[])
    speed: float = Field(default=1.0, ge=SPEEDS[0], le=SPEEDS[-1])
    loop: bool = True
    sounds: bool = False

    def upgraded_from(self, version: int) -> Self:
        for bookmark in [self.shown, *self.bookmarks] if version == 1 else []:
            bookmark.view = replace(bookmark.view, centre=bookmark.view.centre or (0.0, 0.0))
        scenarios = [self.shown, *self.bookmarks, *self.set_aside] if version == 1 else []
        agents: list[ScenarioPart | GuestPart] = [*scenarios]
        agents += [guest for scenario in scenarios for guest in scenario.guests]
        for agent in agents:
            if agent.method:
                agent.method.protocol = as_in_version_1(agent.method.protocol)
            if agent.training:
                agent.training.fit.protocol = as_in_version_1(agent.training.fit.protocol)
        return self


def only_given(**values: Any) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value}
