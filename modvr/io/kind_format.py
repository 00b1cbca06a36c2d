"""Kinds of object as they are written in a room's file or in a profile."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import cycle
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, AliasChoices, Field

from modvr.core import limits
from modvr.core.errors import ModvrError
from modvr.core.kinds import SPARE_COLOURS, STUDY_KINDS, Contact, Kind, Shape
from modvr.io.documents import Part, any_case

Extent = Annotated[float, Field(gt=0, le=limits.COORDINATE_M)]
KNOWN_KINDS = {kind.name: kind for kind in (*STUDY_KINDS, Kind("person", Shape.PERSON))}
"""These need no description."""
SIGNS = {"attracts": 1, "repels": -1}


def hexadecimal(colour: str) -> str:
    """A colour's name or code, as #rrggbb. It is a ValueError if there is no such colour."""
    from PIL import ImageColor

    return "#" + bytes(ImageColor.getrgb(colour.strip())[:3]).hex()


class KindPart(Part):
    """What is not given is as for a known kind of that name, or else a box that stays and repels."""

    name: Annotated[str, any_case]
    shape: Annotated[Shape | None, any_case] = None
    colour: Annotated[str, AfterValidator(hexadecimal)] | None = Field(
        default=None, validation_alias=AliasChoices("colour", "color")
    )
    contact: Annotated[Contact | None, any_case] = None
    reward: Annotated[Literal["attracts", "repels"] | None, any_case] = None
    sides_m: tuple[Extent, Extent, Extent] | None = None
    floats: bool | None = None
    margin_m: Annotated[float, Field(ge=0, le=5)] | None = None
    square_contact: bool | None = None
    anticipation_s: Annotated[float, Field(ge=0, le=10)] | None = None

    @classmethod
    def of(cls, kind: Kind) -> Self:
        fields: dict[str, Any] = {key: value for key, value in vars(kind).items() if value is not None}
        sign = fields.pop("sign")
        return cls(**fields, reward="attracts" if sign > 0 else "repels")

    @property
    def is_described(self) -> bool:
        return self.model_fields_set != {"name"} or self.name in KNOWN_KINDS

    def kind(self, spare_colour: str) -> Kind:
        usual = KNOWN_KINDS.get(self.name) or Kind(self.name, colour=spare_colour)
        changes = self.model_dump(exclude_none=True)
        if "reward" in changes:
            changes["sign"] = SIGNS[changes.pop("reward")]
        kind = replace(usual, **changes)
        width, depth, height = kind.usual_sides_m
        if kind.shape is not Shape.BOX and (
            width != depth or (kind.shape is Shape.SPHERE and width != height)
        ):
            raise ModvrError(f"a {kind.name} is round, so the sides_m that are its diameter must be equal")
        return kind


def kinds_from(parts: Sequence[KindPart]) -> tuple[Kind, ...]:
    if len({part.name for part in parts}) < len(parts):
        raise ModvrError("two kinds have the same name")
    return tuple(map(KindPart.kind, parts, cycle(SPARE_COLOURS[1:])))
