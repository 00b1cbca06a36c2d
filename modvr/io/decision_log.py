"""Decision logs: a line a decision, with an item an object: `module,sign,chosen action,d_0,…,d_(A-1)`."""

import re
from pathlib import Path

import numpy as np

from modvr.core import limits
from modvr.core.arrays import Floats, Ints, Mask
from modvr.core.decisions import DecisionLog, Decisions, ModuleDistances
from modvr.core.errors import InputError
from modvr.core.trial import label, label_order
from modvr.io.text import quoted, read_text

LOG_ENDINGS = (".dis", ".dis.gz")
FORM = "module,sign,chosen action,distance after each action"
ITEM_LIKE = re.compile(r"[,;]\s*[-+]?[0-9.]+\s*[,;]|[0-9][,;][-+]?[0-9]")


def read_log(path: Path) -> DecisionLog:
    """A line with no object says nothing of any module, and is passed over, as is one that starts with #."""
    items: list[str] = []
    numbers = []
    sizes = []
    for number, line in enumerate(read_text(path).splitlines(), start=1):
        on_line = (re.sub(r"\s*,\s*", ",", line) if ", " in line or " ," in line else line).split()
        if (
            on_line and not on_line[0].startswith("#") and (items or ITEM_LIKE.search(line))
        ):  # a title may stand above the first
            items += on_line
            numbers.append(number)
            sizes.append(len(on_line))
    if not items:
        raise InputError(path, f"this is not a decision log: no line has items of the form '{FORM}'", 1)
    decision = np.repeat(np.arange(len(sizes)), sizes)

    def require(fine: Mask, cause: str) -> None:
        if not fine.all():
            first = int(fine.argmin())
            raise InputError(path, f"in {quoted(items[first])}, {cause}", numbers[decision[first]])

    commas = np.array([item.count(",") for item in items])
    require(commas >= 4, f"values are missing; is the line cut off? The form is '{FORM}'")
    require(
        commas == commas[0],
        f"there should be {commas[0] - 2} distances, as in the first item; is it cut off?",
    )
    try:
        values = np.loadtxt(items, delimiter=",", usecols=range(1, commas[0] + 1), ndmin=2, comments=None)
    except ValueError:
        require(np.array([_all_numbers(item) for item in items]), "a value is not a number")
        raise InputError(path, "a value is not a plain decimal number") from None
    signs = values[:, 0]
    actions = values[:, 1]
    distances = values[:, 2:]
    chosen = actions[np.cumsum(sizes) - sizes]
    require(np.abs(signs) == 1, "the sign should be 1 or -1")
    require(
        np.isin(actions, np.arange(distances.shape[1])),
        f"the action should be from 0 to {distances.shape[1] - 1}",
    )
    require(actions == chosen[decision], "the chosen action differs from the first on its line")
    require(
        np.abs(distances - limits.DISTANCE / 2).max(axis=1) <= limits.DISTANCE / 2,
        f"a distance is not from 0 to {limits.DISTANCE:,}",
    )

    spellings, spelling = np.unique([item[: item.index(",")] for item in items], return_inverse=True)
    plain = np.array([str(label(text.casefold())) for text in spellings])
    if len(names := sorted(set(plain.tolist()), key=label_order)) > limits.MODULES:
        raise InputError(path, f"it has {len(names)} modules, over the limit of {limits.MODULES}")
    modules = []
    for name in names:
        mine = (plain == name)[spelling]
        sign = signs[mine][0]
        require(~mine | (signs == sign), f"the sign differs from the first of module {name}")
        modules.append(
            ModuleDistances(name, int(sign), _by_decision(path, distances[mine], decision[mine], len(sizes)))
        )
    return DecisionLog(Decisions(chosen.astype(np.int64), tuple(modules)), path)


def _all_numbers(item: str) -> bool:
    return all(
        re.fullmatch(r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?", text)
        for text in item.split(",")[1:]
    )


def _by_decision(path: Path, distances: Floats, decision: Ints, decisions: int) -> Floats:
    place = np.arange(len(decision)) - np.searchsorted(decision, decision)
    shape = (decisions, distances.shape[1], int(place.max()) + 1)
    if np.prod(shape, dtype=float) > limits.DISTANCES:
        raise InputError(
            path, f"decisions × actions × a module's objects is over the limit of {limits.DISTANCES:,}"
        )
    table = np.full(shape, np.inf)
    table[decision, :, place] = distances
    return table
