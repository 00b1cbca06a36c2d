"""The chart of one walk's angular differences, over its time."""

from dataclasses import replace

from modvr.analysis.angles import AngleSeries, angle_series
from modvr.core.errors import ModvrError
from modvr.core.progress import Progress
from modvr.irl.method import model_of, policy_of
from modvr.irl.model import Model
from modvr.irl.registry import BASELINE
from modvr.replay.charts.description import Chart, Form, Line, Plot, Series
from modvr.replay.charts.question import Question
from modvr.sim.walk import Walk


def angles_over_time(angles: AngleSeries, model: Model, duration_s: float, title: str = "") -> Chart:
    """With the means in its key."""
    lines = [
        Line(
            Series(f"{whose.shown_title} {angles.mean(name):.1f}°", whose.colour, whose.name),
            angles.t,
            values,
            faint=index > 0,
        )
        for index, (whose, (name, values)) in enumerate(
            zip((model, BASELINE), angles.angles.items(), strict=True)
        )
    ]
    limits = (0, 1.05 * angles.highest)
    return Chart([[Plot(title, Form.OVER_TIME, lines=lines, limits=limits, duration_s=duration_s, unit="°")]])


def along_the_walk(question: Question, progress: Progress) -> Chart:
    trial = question.shown
    training = question.scenario.training
    if training is None:
        raise ModvrError("this trial has no fitted agent")
    angles = angle_series(Walk.of(trial, training.fit.protocol), policy_of(training.fit))
    title = "Angle between the model's step and the person's"
    return replace(
        angles_over_time(angles, model_of(training.fit), trial.track.duration_s, title),
        about=f"{trial.name} · {trial.task_name} · {training.source}",
        note="The key gives the means. Keep heading repeats the person's last step.",
        method=training.detail,
        table=[
            {"t": t, "model_deg": model, "keep_heading_deg": baseline, "simulated": trial.simulated}
            for t, model, baseline in zip(angles.t.round(6), *angles.angles.values(), strict=True)
        ],
    )
