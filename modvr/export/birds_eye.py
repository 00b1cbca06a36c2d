"""A frame's room, cloud and routes as a vector figure."""

from matplotlib.figure import Figure

from modvr.export.film import FilmFrame
from modvr.plots.charts import draw_chart
from modvr.plots.rooms import Plan, birds_eye
from modvr.render.captions import title
from modvr.replay.colours import palette_for


def figure_of(shown: FilmFrame) -> Figure:
    """The person's route is left out of an edited room."""
    if shown.chart:
        return draw_chart(shown.chart, 9, caption=shown.view.caption).figure
    replay = shown.replay
    trial = shown.replay.trial
    if (agent := replay.agent) is None:
        return birds_eye(Plan(trial, trial.room), shown.view.caption, shown.view.palette)
    edit = agent.edit_at(shown.t)
    cloud = replay.cloud(replay.frame_at(shown.t), "agent")
    assert cloud and replay.training
    source = "parameters set by hand" if edit.retuned else replay.training.source
    routes = list(cloud.routes.swapaxes(0, 1))
    plan = Plan(trial, edit.room, edit.applied_to(agent.fit), routes, f"{title('agent', replay)}: {source}")
    return birds_eye(plan, shown.view.caption, palette_for(replay, shown.view))
