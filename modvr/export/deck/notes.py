"""A slide's notes: what it shows, where that came from, and how it was worked out."""

from collections.abc import Iterator
from importlib.metadata import version

from modvr.export.deck.slides import Slide
from modvr.irl.method import model_of
from modvr.render import captions
from modvr.replay.charts.description import Chart, Form
from modvr.replay.fit_words import as_tuned, fit_lines
from modvr.replay.replay import Frame, Replay
from modvr.replay.view import Layout
from modvr.replay.walkers import LiveAgent


def notes_for(slide: Slide, speed: float) -> str:
    chart = slide.scene.chart
    paragraphs = [*(_of_chart(chart, slide) if chart else _of_room(slide, speed))]
    return "\n\n".join(filter(None, [*paragraphs, f"Made with modvr {version('modvr')}."]))


def _of_chart(chart: Chart, slide: Slide) -> Iterator[str]:
    yield f"{chart.title}. {chart.about}. {'Simulated' if chart.simulated else 'Recorded'} data."
    yield f"{chart.method}\n{chart.note}".strip()
    protocol = slide.scene.scenario.method.protocol
    settings = [f"{name} {value:g}" for name, value in protocol.departures().items()]
    yield ", ".join([f"The {'published' if protocol.published else 'standard'} protocol", *settings]) + "."
    for plot in chart.plots:
        if plot.form is Form.BARS:
            yield "\n".join(mark.tip.replace("\n", ": ", 1).replace("\n", ". ") for mark in plot.marks)


def _of_room(slide: Slide, speed: float) -> Iterator[str]:
    view = slide.scene.view
    replay = Replay(slide.scene.scenario)
    frame = replay.frame_at(slide.end_s)
    footing = captions.footing(replay, view)
    when = f"At {slide.end_s:.1f} s"
    if slide.video:
        when = f"From {slide.start_s:.1f} to {slide.end_s:.1f} s, at {speed:g}× speed"
    yield f"{footing.title}. {when}. {'Simulated' if footing.simulated else 'Recorded'} data."
    roles = [role for pane in replay.panes(view.layout) for role in pane]
    if view.layout is Layout.SURFACES:
        roles = [view.surfaces.whose]
    if replay.agent and view.uses_the_model:
        roles.append("agent")
    for role in dict.fromkeys(roles):
        heading = captions.heading(role, replay, frame, view)
        lines = [f"{heading.title}. {heading.detail}", *_fit(role, replay, frame)]
        if outcome := heading.outcome:
            lines.append(f"By {slide.end_s:.1f} s: {outcome}.")
        yield "\n".join(lines)
    yield footing.detail
    trials = dict.fromkeys(replay.cast[role].trial for role in roles)
    if files := [trial.path.name for trial in trials if trial.path]:
        yield f"Data: {', '.join(files)}."


def _fit(role: str, replay: Replay, frame: Frame) -> list[str]:
    training = replay.cast[role].training
    agent = replay.walkers.get(role)
    if training is None or not isinstance(agent, LiveAgent):
        return []
    fit = as_tuned(training.fit, agent.edit_at(frame.t))
    unit = f"γ is per {fit.discount_unit}." if fit.parameters.modules else ""
    return [*filter(None, [training.detail, *fit_lines(fit, intervals=True), unit, model_of(fit).note])]
