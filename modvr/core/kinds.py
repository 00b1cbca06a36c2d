"""Kinds of object. They are data, and the study's targets and obstacles are two of them."""

import re
from dataclasses import dataclass
from enum import StrEnum

from modvr.core.errors import ModvrError

RESERVED_NAMES = ("path", "goal", "wall", "sum", "gait", "scene", "other", "missing")
"""These name other modules, surfaces and classes of gaze."""
FLOATING_HEIGHT_M = 1.52
"""Of an object that floats at an unknown height: the middle of the study's range, 1.22 to 1.83 m."""
SPARE_COLOURS = ("#8792a8", "#c2527a", "#3f9d6b", "#9b6bf2", "#c98a3a", "#3aa6c9", "#8a6a4a")
"""For kinds of object that are given no colour, in turn."""


class Shape(StrEnum):
    SPHERE = "sphere"
    BOX = "box"
    CYLINDER = "cylinder"
    PERSON = "person"


class Contact(StrEnum):
    """What happens to an object that is touched."""

    VANISHES = "vanishes"
    STAYS = "stays"
    BLOCKS = "blocks"
    """It stays, and an agent cannot walk through it."""


USUAL_SIDES_M = {
    Shape.SPHERE: (0.304, 0.304, 0.304),
    Shape.BOX: (0.5, 0.5, 0.8),
    Shape.CYLINDER: (0.4, 0.4, 1.2),
    Shape.PERSON: (0.4, 0.4, 1.75),
}


def check_name(name: str, what: str, taken: tuple[str, ...]) -> None:
    """A kind's or a module's name becomes part of columns' names, so it is one plain word."""
    if not re.fullmatch(r"\w{1,30}", name) or name != name.casefold() or name in taken:
        raise ModvrError(
            f"a {what}'s name must be one short word in lower case, and none of {', '.join(taken)}; "
            f"not {name!r}"
        )


@dataclass(frozen=True)
class Kind:
    """What the objects of one kind share. Each kind has a module, with a reward and a discount of its own.

    Attributes:
        name: One word in lower case, such as "bench".
        shape: How it is drawn, and the outline on the floor within which it is touched.
        colour: As "#rrggbb".
        contact: Whether it vanishes when touched, stays, or blocks an agent's way.
        sign: Of its reward: 1 attracts, and -1 repels.
        sides_m: Width (along its heading), depth and height, for objects that have no size of their own.
        floats: Whether one whose height is unknown floats at head height, or stands on the floor.
        margin_m: How far beyond its sides a head touches it.
        square_contact: Whether contact is a square whatever the shape, as in the study.
        anticipation_s: An agent takes a moving one to be where its present velocity puts it so much later.
    """

    name: str
    shape: Shape = Shape.BOX
    colour: str = SPARE_COLOURS[0]
    contact: Contact = Contact.STAYS
    sign: int = -1
    sides_m: tuple[float, float, float] | None = None
    floats: bool = False
    margin_m: float = 0.0765
    square_contact: bool = False
    anticipation_s: float = 1.0

    def __post_init__(self) -> None:
        check_name(self.name, "kind", RESERVED_NAMES)
        if not re.fullmatch(r"#[0-9a-fA-F]{6}", self.colour):
            raise ModvrError(f"the colour of {self.name} must be written as #rrggbb, not {self.colour!r}")
        if self.sign not in (1, -1):
            raise ModvrError(f"the sign of {self.name} must be 1 or -1, not {self.sign!r}")

    @property
    def usual_sides_m(self) -> tuple[float, float, float]:
        return self.sides_m or USUAL_SIDES_M[self.shape]

    @property
    def plural(self) -> str:
        if self.name.endswith("person"):
            return self.name.removesuffix("person") + "people"
        return self.name + ("es" if self.name.endswith(("s", "x", "ch", "sh")) else "s")

    @property
    def count_column(self) -> str:
        """The name in tables of how many were touched, such as `targets_collected`."""
        return f"{self.plural}_{'collected' if self.sign > 0 else 'hit'}"

    @property
    def count_title(self) -> str:
        return self.count_column.replace("_", " ").capitalize()

    @property
    def closest_column(self) -> str:
        return f"closest_{self.name}_m"


TARGET = Kind("target", Shape.SPHERE, "#2673f2", Contact.VANISHES, 1, (0.304,) * 3, True, 0.0766, True)
OBSTACLE = Kind("obstacle", Shape.BOX, "#e8362f", Contact.VANISHES, -1, (0.228,) * 3, True, 0.0765, True)
STUDY_KINDS = (TARGET, OBSTACLE)
"""Their contact squares have the experiment's half-widths, 0.2286 and 0.1905 m."""
