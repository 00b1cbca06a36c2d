"""The chart of a person's fixations beside the agent's attention."""

from dataclasses import replace

import numpy as np

from modvr.analysis.gaze.tables import TrialGaze
from modvr.core.errors import ModvrError
from modvr.core.progress import Progress
from modvr.replay.attention import Agreement, agreement
from modvr.replay.charts.description import Chart, Form, Mark, Plot, Series
from modvr.replay.charts.eyes import analysis_for, described, rows_of, series_of_things, spans_of
from modvr.replay.charts.question import Question
from modvr.replay.palette import AGREE, DISAGREE
from modvr.replay.replay import Replay

AGREEMENT = {
    Agreement.APART: Series("On different objects", DISAGREE),
    Agreement.SAME: Series("On the same", AGREE),
}
SHARES = {
    "agent_agreement": "The one that most sways the model",
    "nearest_agreement": "The nearest (baseline)",
    "chance_agreement": "One at random (baseline)",
}
NOTE = (
    "The model's attention is the object that most sways its step. It is not a prediction of gaze. The "
    "strips follow the agent on its own walk; the bars put the model in the person's place."
)


def beside_gaze(question: Question, progress: Progress) -> Chart:
    analysis = analysis_for(question)
    scenario = question.scenario
    attention = Replay(scenario).attention()
    if attention is None or scenario.training is None:
        raise ModvrError("this trial has no agent whose model weighs objects")
    t = analysis.t
    count = len(analysis.trial.room.objects)
    names = [*analysis.things.names[:count], "An added object"]
    person = np.append(analysis.fixations.on.object, -1)[analysis.fixations.at(t)]
    agent = attention.ids_at(t).clip(max=count)
    both = agreement(analysis, attention, t)
    seconds = np.bincount(np.append(person, agent) + 1, np.tile(analysis.seconds, 2), len(names) + 1)[1:]
    series = [*series_of_things(names, seconds), None]
    strips = {
        "The person fixates": spans_of(t, person, series),
        "The model attends to": spans_of(t, agent, series),
        "Both are on an object": spans_of(t, both, [AGREEMENT.get(one) for one in Agreement]),
    }
    blank = Plot("", Form.OVER_TIME, duration_s=analysis.trial.track.duration_s)
    plots = [replace(blank, title=title, spans=spans) for title, spans in strips.items()]
    summary = TrialGaze(analysis, scenario.training).summary()
    if summary["fixations_compared"]:
        marks = [
            Mark(
                Series("", AGREE if key == "agent_agreement" else DISAGREE),
                100 * summary[key],
                title,
                label=f"{summary[key]:.0%}",
            )
            for key, title in SHARES.items()
        ]
        plots.append(
            Plot(f"Of {summary['fixations_compared']} fixations on an object, the % on", Form.BARS, marks)
        )
    named = np.array([*names, None], dtype=object)
    table = {"t": t.round(9), "person": named[person], "agent": named[agent], "same": both == Agreement.SAME}
    rows = rows_of(table | {"simulated": analysis.trial.simulated})
    return described(
        Chart([[plot] for plot in plots], note=NOTE, method=scenario.training.detail, table=rows), analysis
    )
