"""A moment's room, cloud and routes as a vector figure."""

from matplotlib.figure import Figure

from modvr.export.film import Moment
from modvr.plots.rooms import Plan, birds_eye


def figure_of(moment: Moment) -> Figure:
    """The person's route is left out of an edited room."""
    replay, trial = moment.replay, moment.replay.trial
    if (agent := replay.agent) is None:
        return birds_eye(Plan(trial, trial.room), moment.view.caption, moment.view.palette)
    edit, cloud = agent.edit_at(moment.t), replay.cloud(replay.frame_at(moment.t), "agent")
    assert cloud and replay.training
    source = "parameters set by hand" if edit.retuned else replay.training.source
    plan = Plan(trial, edit.room, edit.applied_to(agent.fit), list(cloud.routes.swapaxes(0, 1)), source)
    return birds_eye(plan, moment.view.caption, moment.view.palette)
