"""The chart of each module's reward and discount, by task."""

import math
from collections.abc import Mapping, Sequence
from typing import Literal

from modvr.analysis import comparison
from modvr.core.errors import ModvrError
from modvr.core.parameters import Fit
from modvr.core.progress import Progress
from modvr.core.trial import Trial, label_order
from modvr.core.words import counted
from modvr.irl.fit import why_unusable
from modvr.replay.charts.description import Chart, Form, Mark, Plot, Series, in_rows
from modvr.replay.charts.question import Question
from modvr.replay.charts.series import module_series, task_group
from modvr.replay.fit_words import is_identified

LARGEST_PLAIN_REWARD = 20
MOST_PLOTS_A_ROW = 4
NOT_HELD_OUT = "These fits describe the data, and are not held out. A γ whose r is 0 is left out."


def parameters(question: Question, progress: Progress) -> Chart:
    method = question.methods[0]
    model = method.definition
    shown = question.shown
    fits = [] if model.is_baseline else question.book.fits(method, question.trials, progress)
    if not fits and not model.is_baseline:
        raise ModvrError(f"no trial can be fitted, as {why_unusable(question.trials[0], method)}")
    names = list(dict.fromkeys(module.name for fit in fits for module in fit.parameters))
    if not names:
        raise ModvrError("this model has no modules, and so no rewards or discounts")
    fits.sort(key=lambda fit: label_order(fit.task))
    fitted_to = {id(fit): _fitted_to(fit, question) for fit in fits}
    rewards = []
    discounts = []
    for name in names:
        series = module_series(name, question.trials)
        marks = _marks(fits, fitted_to, name, "r", series, question)
        is_wide = any(abs(mark.value) > LARGEST_PLAIN_REWARD for mark in marks)
        rewards.append(Plot(f"{series.title} reward r", Form.POINTS, marks, logarithmic=is_wide))
        discounts.append(
            Plot(
                f"{series.title} γ per {fits[0].discount_unit}",
                Form.POINTS,
                _marks(fits, fitted_to, name, "γ", series, question),
                rewards[-1].shown_groups,
                limits=(-0.04, 1.04),
            )
        )
    each = (
        "task, pooled over everyone"
        if method.pooled
        else f"{'clip' if shown.in_crowd else 'subject'} in one task"
    )
    return Chart(
        [*in_rows(rewards, MOST_PLOTS_A_ROW), *in_rows(discounts, MOST_PLOTS_A_ROW)],
        about=f"{question.scope_title} · {model.shown_title} · {counted(len(fits), 'fit')}",
        note=f"A point is one {each}, fitted to all its trials, with its 95% interval.",
        method=f"{NOT_HELD_OUT} {model.note}".strip(),
        highlighted=shown.subject_name,
        table=comparison.parameters(fits).to_dict("records"),
    )


def _fitted_to(fit: Fit, question: Question) -> list[Trial]:
    alike = (trial for trial in question.book.trials if trial.simulated == fit.simulated)
    return [trial for trial in alike if trial.task == fit.task and fit.has_seen(trial)]


def _marks(
    fits: Sequence[Fit],
    fitted_to: Mapping[int, list[Trial]],
    name: str,
    parameter: Literal["r", "γ"],
    series: Series,
    question: Question,
) -> list[Mark]:
    marks = []
    for fit in fits:
        if name not in fit.parameters.values:
            continue
        module = fit.parameters[name]
        text = fit.describe(module)
        trials = fitted_to[id(fit)]
        if parameter == "r":
            value = module.reward
            interval = module.reward_interval
            words = [text.reward, text.reward_interval]
        elif module.reward:
            value = module.discount
            interval = module.discount_interval
            words = [text.discount, text.discount_interval]
        else:
            continue
        low, high = interval or (math.nan, math.nan)
        whose = "Everyone" if question.methods[0].pooled else trials[0].subject_name
        figure = " (95% interval ".join(words) + ")" if interval else words[0]
        lines = [f"{whose}, {trials[0].task_name}", f"{series.title} {parameter} {figure}".replace("-", "−")]
        marks.append(
            Mark(
                series,
                value,
                task_group(trials[0]),
                low=low,
                high=high,
                tip="\n".join(filter(None, [*lines, text.caveat])),
                doubtful=not is_identified(module, parameter),
                highlighted=not fit.subjects and fit.subject == question.shown.subject,
                trials={trial.digest: "" for trial in trials},
            )
        )
    return marks
