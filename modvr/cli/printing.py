"""Tables and progress in the terminal."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import numpy as np

from modvr.analysis.gaze_tables import describe
from modvr.analysis.looking import Seen
from modvr.core.parameters import Fit, halving_distance
from modvr.core.progress import Progress, silent
from modvr.core.trial import subject_name

if TYPE_CHECKING:
    import pandas as pd


def say(text: str) -> None:
    encoding = getattr(sys.stdout, "encoding", None) or "utf-8"  # a stream in memory has none
    print(_printable(text).encode(encoding, "replace").decode(encoding))


def warn(text: str) -> None:
    print(f"modvr: {_printable(text)}", file=sys.stderr)


def _printable(text: str) -> str:
    """A file's name or label must not steer the terminal."""
    return "".join(character if character.isprintable() else "?" for character in text)


@contextmanager
def progress_bar(title: str) -> Iterator[Progress]:
    if not sys.stderr.isatty():
        yield silent
        return
    from rich.console import Console
    from rich.progress import Progress as Bar

    with Bar(console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task(title, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)


def _show_table(header: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    """Plain aligned columns, which stay whole in a narrow terminal and in a pipe."""
    cells = [["-" if cell is None else str(cell) for cell in row] for row in (header, *rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        say("  ".join(cell.rjust(width) for cell, width in zip(row, widths, strict=True)).rstrip())


def _subject(subject: object, simulated: bool) -> object:
    return f"{subject} (simulated)" if simulated else subject


def show_trials(trials: Sequence[dict[str, Any]]) -> None:
    columns = {
        "trial": ("trial", ""),
        "task": ("task", ""),
        "samples": ("samples", ""),
        "seconds": ("duration_s", ".1f"),
        "walked, m": ("walked_m", ".1f"),
        "targets": ("targets_collected", ""),
        "obstacles": ("obstacles_hit", ""),
        "valid gaze": ("gaze_valid_share", ".0%"),
    }
    rows = [
        [_subject(trial["subject"], trial["simulated"])]
        + [None if trial[key] is None else format(trial[key], form) for key, form in columns.values()]
        for trial in trials
    ]
    _show_table(["subject", *columns], rows)
    say(
        f"{len(trials)} trial{'s' * (len(trials) > 1)}, {sum(trial['samples'] for trial in trials):,} samples"
    )


def show_gaze(summaries: Sequence[dict[str, Any]]) -> None:
    """Dwell for each trial; and for a lone one, all its figures."""
    rows = [
        [_subject(one["subject"], one["simulated"]), one["trial"], one["task"], one["fixations"]]
        + [f"{one[f'dwell_{seen}_s'] / (one['duration_s'] or 1):.1%}" for seen in Seen]
        for one in summaries
    ]
    _show_table(["subject", "trial", "task", "fixations", *map(str, Seen)], rows)
    say("Dwell, as a share of each trial. Other is anything but a room's objects and path (see --room).")
    for title, figures in describe(summaries[0]).items() if len(summaries) == 1 else ():
        say("")
        say(title)
        for name, text in figures.items():
            say(f"  {name:36}{text}")
    if len(summaries) == 1 and summaries[0]["agent"]:
        say(f"The agent is {summaries[0]['agent']}.")


def show_fits(fits: Sequence[Fit]) -> None:
    for fit in fits:
        task = "unknown task" if fit.task is None else f"task {fit.task}"
        who = fit.log or f"{_subject(subject_name(fit.subject), fit.simulated)}, {task}"
        facts = [fit.model, f"{fit.decisions} decisions"]
        if fit.log_likelihood is not None:
            facts.append(f"log likelihood {fit.log_likelihood:.2f}")
        if fit.gait:
            facts.append(str(fit.gait))
        if fit.converged is not None:
            facts.append("converged" if fit.converged else "NOT CONVERGED")
        say(f"{who}: {', '.join(facts + [f'λ {fit.sparsity or 0:g}'] * (fit.sparsity is not None))}")
        if fit.parameters.modules:
            header = ["module", "reward r", "95%", f"γ per {fit.discount_unit}", "95%", "halves in", ""]
            _show_table(header, [[module.name, *fit.describe(module)] for module in fit.parameters])
        say("")
    _show_mean_of_logs([fit for fit in fits if fit.log])


def _show_mean_of_logs(fits: Sequence[Fit]) -> None:
    if len(fits) > 1 and len({tuple((m.name, m.reward >= 0) for m in fit.parameters) for fit in fits}) == 1:
        values = np.array([[(module.reward, module.discount) for module in fit.parameters] for fit in fits])
        means, errors = values.mean(axis=0), values.std(axis=0, ddof=1) / np.sqrt(len(fits))
        unsure = np.sum([[bool(module.not_identified) for module in fit.parameters] for fit in fits], axis=0)
        say(f"Mean ± standard error of the {len(fits)} logs")
        rows = [
            [
                module.name,
                *(f"{mean:.3f} ± {error:.3f}" for mean, error in zip(means[i], errors[i], strict=True)),
                f"{halving_distance(means[i, 1]):.3g}",
                f"not identified in {unsure[i]}" * bool(unsure[i]),
            ]
            for i, module in enumerate(fits[0].parameters)
        ]
        _show_table(["module", "reward r", f"γ per {fits[0].discount_unit}", "halves in", ""], rows)


def show_evaluation(table: "pd.DataFrame") -> None:
    columns = {
        "angle, °": ("angular_difference_deg", "keep_heading_deg", ".2f"),
        "route gap, m": ("route_gap_m", "path_gap_m", ".3f"),
        "targets": ("targets_collected", "person_targets_collected", ".2f"),
        "obstacles": ("obstacles_hit", "person_obstacles_hit", ".2f"),
    }
    shares = {"arrived": "arrived"} | ({"in 90% band": "cloud_coverage"} if "cloud_coverage" in table else {})
    for simulated, trials in table.groupby("simulated"):
        say(f"Means over held-out {'simulated ' if simulated else ''}trials, model {trials['model'].iloc[0]}")
        parts = [*trials.groupby("task", dropna=False, sort=False), ("all", trials)]
        rows = [
            [task, len(part)]
            + [
                f"{part[ours].mean():{form}} ({part[base].mean():{form}})"
                for ours, base, form in columns.values()
            ]
            + [f"{part[column].mean():.0%}" for column in shares.values()]
            for task, part in parts
        ]
        _show_table(["task", "trials", *columns, *shares], rows)
    say("Baselines in brackets: keep-heading's angle, the gray path's gap, and the person's counts.")
    if "cloud_coverage" in table:
        say("Held out by room. Angles come from the walker's fit to steps, the rest from its fit to routes.")
    if unsettled := int(table["converged"].eq(False).sum()):
        warn(f"{unsettled} of the fits did not converge; see the column converged")
