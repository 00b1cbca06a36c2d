"""Charts of one recording's eyes: their movements over time, the eye in the head, and dwell."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import cycle
from typing import Any

import numpy as np

from modvr.analysis.gaze.analysis import GazeAnalysis, analyse_gaze
from modvr.analysis.gaze.angles import angles_of
from modvr.analysis.gaze.events import Event
from modvr.analysis.gaze.tables import TrialGaze
from modvr.core.arrays import Floats, Ints
from modvr.core.errors import ModvrError
from modvr.core.progress import Progress
from modvr.core.series import runs_of_equal
from modvr.replay.charts.description import Chart, Density, Form, Line, Mark, Plot, Series, Span
from modvr.replay.charts.question import Question
from modvr.replay.palette import GAZE, WALKERS

GAZE_SERIES = Series("Gaze", GAZE)
HEAD = Series("Head", WALKERS["person"])
EYE = Series("Eye in head", "#3aa6c9")
THRESHOLD = Series("Saccade threshold", "#8792a8")
SHADED = {
    Event.SACCADE: Series("Saccade", "#8792a8"),
    Event.BLINK: Series("Blink", "#3f9d6b"),
    Event.LOST: Series("Lost", "#e8362f"),
}
THING_COLOURS = ("#4477aa", "#ee6677", "#ccbb44", "#66ccee", "#aa3377", "#9b6bf2", "#e08a3c", "#1f8a8a")
OTHER_THINGS = Series("Other objects", "#8a6a4a")
UNNAMED = Series("Nothing named", "#a9adb5")
NAME_LETTERS = 24
MOST_BARS = 10
EYE_REACH_DEG = 50
EYE_CELL_DEG = 2
FASTEST_DEG_S = 800


def analysis_for(question: Question) -> GazeAnalysis:
    return analyse_gaze(question.shown, question.view.tolerance_deg, question.view.thresholds)


def described(chart: Chart, analysis: GazeAnalysis) -> Chart:
    """With its trial's name, and how its fixations were found."""
    trial = analysis.trial
    limits = analysis.thresholds
    speed = (
        f"{limits.saccade_deg_s:g}°/s" if limits.saccade_deg_s else f"{limits.noise_factor:g} times the noise"
    )
    method = (
        f"A saccade is gaze that moves over the room faster than {speed}. A fixation lasts at least "
        f"{1000 * limits.shortest_fixation_s:.0f} ms, and losses of under "
        f"{1000 * limits.shortest_blink_s:.0f} ms are bridged."
    )
    return replace(
        chart, about=f"{trial.name} · {trial.task_name}", method=f"{chart.method} {method}".strip()
    )


def rows_of(columns: Mapping[str, Any]) -> list[dict[str, Any]]:
    """A table's columns as rows. A single value goes in every row."""
    arrays = np.broadcast_arrays(*(np.array(column, dtype=object) for column in columns.values()))
    return [dict(zip(columns, row, strict=True)) for row in zip(*arrays, strict=True)]


def short(name: str) -> str:
    return name if len(name) <= NAME_LETTERS else f"{name[: NAME_LETTERS - 9]}…{name[-8:]}"


def series_of_things(names: Sequence[str], seconds: Floats) -> list[Series]:
    """One for each thing. Those with the most seconds have a colour of their own."""
    longest = [index for index in np.argsort(-seconds)[: len(THING_COLOURS)].tolist() if seconds[index] > 0]
    own = {index: Series(short(names[index]), colour) for index, colour in zip(longest, cycle(THING_COLOURS))}
    return [own.get(index, OTHER_THINGS) for index in range(len(names))]


def spans_of(t: Floats, values: Ints, series: Sequence[Series | None]) -> list[Span]:
    """A span for each run of one value, which is an index in `series`."""
    ends = np.append(t[1:], t[-1])
    runs = runs_of_equal(values[:, None].astype(float)).tolist()
    return [Span(one, t[first], ends[last]) for first, last in runs if (one := series[values[first]])]


def movements(question: Question, progress: Progress) -> Chart:
    analysis = analysis_for(question)
    t = analysis.t
    events = analysis.events
    angles = angles_of(analysis)
    fixations = analysis.fixations
    shaded = [Span(one, *ends) for kind, one in SHADED.items() for ends in t[events.rows_of(kind)].tolist()]
    blank = Plot("", Form.OVER_TIME, spans=shaded, duration_s=analysis.trial.track.duration_s, unit="°")

    def lines(*pairs: tuple[Series, Floats]) -> list[Line]:
        known = [(series, values) for series, values in pairs if not np.isnan(values).all()]
        return [Line(series, t, values, faint=series is THRESHOLD) for series, values in known]

    if not lines((GAZE_SERIES, angles.gaze[:, 0])):
        raise ModvrError("all of this trial's gaze is invalid")
    usual = np.array([np.nanmedian(angles.gaze[:, 0]), 0])
    plots = [
        replace(
            blank,
            title=title,
            lines=lines(
                (HEAD, (angles.head - usual)[:, axis]),
                (EYE, angles.eye[:, axis]),
                (GAZE_SERIES, (angles.gaze - usual)[:, axis]),
            ),
        )
        for axis, title in enumerate(("Angle to the left", "Angle upwards"))
    ]
    speeds = lines(
        (THRESHOLD, events.threshold_deg_s),
        (GAZE_SERIES, events.speed_deg_s),
        (HEAD, angles.head_speed_deg_s),
    )
    fastest = np.fmax.reduce(events.speed_deg_s, initial=50)
    plots.append(
        replace(
            blank, title="Speed", lines=speeds, limits=(0, min(1.05 * fastest, FASTEST_DEG_S)), unit="°/s"
        )
    )

    things = analysis.things
    looked_at = things.looked_at(fixations.on)
    seconds = np.bincount(looked_at + 1, fixations.end - fixations.start, len(things.names) + 1)[1:]
    series = [*series_of_things(things.names, seconds), UNNAMED]
    spans = [
        Span(series[one], *ends) for one, *ends in zip(looked_at, fixations.start, fixations.end, strict=True)
    ]
    plots.append(replace(blank, title="Fixated", spans=spans))
    columns = {
        f"{name}_{way}_deg": getattr(angles, name)[:, axis].round(4)
        for name in ("gaze", "head", "eye")
        for axis, way in enumerate(("left", "up"))
    }
    samples = TrialGaze(analysis, None).samples()
    table = (
        {"t": samples["t"]}
        | columns
        | {name: samples[name] for name in ("speed_deg_s", "event", "object", "simulated")}
    )
    note = "What is not shaded is mostly fixation. Left is measured from the usual direction of gaze."
    return described(Chart([[plot] for plot in plots], note=note, table=rows_of(table)), analysis)


def eye_in_head(question: Question, progress: Progress) -> Chart:
    analysis = analysis_for(question)
    eye = angles_of(analysis).eye
    known = ~np.isnan(eye[:, 0])
    if not known.any():
        raise ModvrError("this trial has no valid gaze with a rotation of the head")
    right, up = (eye[known] * [-1, 1]).T
    reach = max(EYE_REACH_DEG / 2, 10 * np.ceil(np.quantile(np.abs(eye[known]), 0.998) / 10))
    edges = np.arange(-reach - 1, reach + 2, EYE_CELL_DEG)
    seconds = np.histogram2d(up, right, (edges, edges), weights=analysis.seconds[known])[0]
    median = (float(np.median(right)), float(np.median(up)))
    density = Density(EYE, seconds, edges, median, ("To the right", "Upwards"), "Seconds")
    low, high = np.quantile(np.column_stack([right, up]), [0.05, 0.95], axis=0)
    note = (
        f"As seen from inside the head. The cross is the median, at {median[0]:.1f}° and {median[1]:.1f}°. "
        f"Nine samples in ten lie from {low[0]:.0f}° to {high[0]:.0f}° across, and from "
        f"{low[1]:.0f}° to {high[1]:.0f}° upwards."
    )
    middles = (edges[1:] + edges[:-1]) / 2
    rows, columns = np.nonzero(seconds)
    table = {
        "right_deg": middles[columns],
        "up_deg": middles[rows],
        "seconds": seconds[rows, columns].round(6),
    }
    plot = Plot("", Form.MAP, density=density, unit="°")
    chart = Chart(
        [[plot]], note=note.replace("-", "−"), table=rows_of(table | {"simulated": analysis.trial.simulated})
    )
    return described(chart, analysis)


def dwell_by_object(question: Question, progress: Progress) -> Chart:
    analysis = analysis_for(question)
    return described(_dwell(rows_of(TrialGaze(analysis, None).objects()), "object"), analysis)


def dwell_by_kind(question: Question, progress: Progress) -> Chart:
    analysis = analysis_for(question)
    return described(_dwell(rows_of(TrialGaze(analysis, None).kinds()), "kind"), analysis)


def _dwell(table: list[dict[str, Any]], name: str) -> Chart:
    looked_at = sorted((row for row in table if row["dwell_s"] > 0), key=lambda row: -row["dwell_s"])
    if not looked_at:
        raise ModvrError("gaze was on nothing that has a name; attach a room or a scene")
    shown = looked_at[:MOST_BARS]
    plots = []
    for title, column, form, colour in (
        ("Dwell, s", "dwell_s", "{:.1f}", "#3f9f9a"),
        ("First look, s", "first_look_s", "{:.1f}", "#c98a3a"),
        ("Looks", "looks", "{}", "#4477aa"),
    ):
        marks = [
            Mark(
                Series("", colour),
                row[column],
                short(row[name]),
                label=label,
                tip=f"{row[name]}\n{title}: {label}",
            )
            for row in shown
            if not np.isnan(row[column]) and (label := form.format(row[column]))
        ]
        plots.append(Plot(title, Form.BARS, marks, [short(row[name]) for row in shown]))
    note = "Dwell counts every sample. A look is a run of fixations on one thing."
    if len(shown) < len(looked_at):
        note += f" These are the {len(shown)} of {len(looked_at)} that were looked at for longest."
    return Chart([plots], note=note, table=table)
