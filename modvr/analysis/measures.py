"""The measures of an agent's steps and of its whole run, each with the baseline that is shown beside it."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

lazy import pandas as pd

from modvr.core.kinds import Contact
from modvr.core.trial import Trial, kinds_of

ANGLE = "angular_difference_deg"
PERSON = "person"
GRAY_PATH = "gray-path"
STRAIGHT_LINE = "straight-line"


class RunMeasure(NamedTuple):
    column: str
    """In `evaluate`'s table."""
    title: str
    baseline: str = ""
    baseline_column: str = ""
    in_metres: bool = False


STEP_MEASURE = RunMeasure(ANGLE, "Angular difference", "keep-heading", "keep_heading_deg")
ARRIVAL_MEASURE = RunMeasure("arrived", "Share of runs that arrive")


def route_measure(trials: Iterable[Trial]) -> RunMeasure:
    baseline = GRAY_PATH if any(trial.room.has_path for trial in trials) else STRAIGHT_LINE
    return RunMeasure("route_gap_m", "Route gap to the person", baseline, "path_gap_m", in_metres=True)


def object_measures(trials: Iterable[Trial]) -> list[RunMeasure]:
    """For each kind, the number touched if it vanishes or attracts, and otherwise the closest approach."""
    measures = []
    for kind in kinds_of(trials):
        if kind.contact is Contact.VANISHES or kind.sign > 0:
            measures.append(
                RunMeasure(kind.count_column, kind.count_title, PERSON, f"person_{kind.count_column}")
            )
        else:
            column = kind.closest_column
            measures.append(
                RunMeasure(column, f"Closest {kind.name}", PERSON, f"person_{column}", in_metres=True)
            )
    return measures


def whole_run_measures(trials: Sequence[Trial]) -> list[RunMeasure]:
    return [route_measure(trials), *object_measures(trials)]


def column_title(column: str) -> str:
    """The title of a measure's column, in a table that has come away from its trials."""
    fixed = {ANGLE: "Angular difference", "route_gap_m": "Route gap to the person"}
    return fixed.get(column) or column.removesuffix("_m").replace("_", " ").capitalize()


def summarised(table: pd.DataFrame, by: Sequence[str], value: str) -> pd.DataFrame:
    """Mean, standard error and number, with groups in the order in which they first come."""
    values = table.astype({value: float}).groupby(list(by), sort=False)[value]
    return values.agg(mean="mean", standard_error="sem", n="count").reset_index()
