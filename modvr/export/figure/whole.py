"""The figure of an export: its panels in rows, or its chart."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby

from matplotlib.figure import Figure

from modvr.export.figure.panels import ScenePanels, panels_of
from modvr.export.job import Export
from modvr.plots.charts import SIMULATED, draw_chart
from modvr.plots.page import MM_AN_INCH
from modvr.plots.plan_grid import PlanGrid, PlanPanel, Ramp, Words, draw_grid
from modvr.replay.charts.description import in_rows

POINTS = 7
"""The size of the lettering, at the figure's own size."""
NARROWEST_PANEL_MM = 40
MOST_TRIALS_A_ROW = 4


def figure_of(job: Export) -> Figure:
    """Call it within `styled(points=POINTS)`. It is on white, whatever the theme."""
    settings = job.settings
    first = job.scenes[0]
    palette = replace(first.view.look, light=True).palette
    width = settings.width_mm / MM_AN_INCH
    height = settings.height_mm and settings.height_mm / MM_AN_INCH
    if first.chart:
        return draw_chart(first.chart, width, height, palette, first.view.caption).figure
    t = next(t for t in (settings.start, settings.end, first.t) if t is not None)
    scenes = [panels_of(scene, t) for scene in job.scenes]
    subtitles = {panel.subtitle for scene in scenes for panel in scene.panels}
    about = [Words(subtitles.pop())] if len(subtitles) == 1 else []
    all_simulated = all(scene.simulated for scene in scenes)
    notes = [note for note in scenes[0].notes if all(note in scene.notes for scene in scenes)]
    ramps = _shared_ramps(scenes)

    def finished(scene: ScenePanels) -> list[PlanPanel]:
        """What is not true of every trial goes under the last panel of those that it is true of."""
        panels = [replace(one, subtitle="") if about else one for one in scene.panels]
        own = [Words(SIMULATED, stands_out=True)] if scene.simulated and not all_simulated else []
        own += [Words(note) for note in scene.notes if note not in notes]
        own += [Words(f"{one.title}: {one.low} to {one.high}") for one in scene.ramps if one not in ramps]
        return [*panels[:-1], replace(panels[-1], words=[*panels[-1].words, *own])]

    rows = _rows(job, [finished(scene) for scene in scenes])
    if all_simulated:
        about.append(Words(SIMULATED, stands_out=True))
    return draw_grid(
        PlanGrid(rows, first.view.caption, about, " ".join(notes), ramps), width, height, palette
    )


def _shared_ramps(scenes: Sequence[ScenePanels]) -> list[Ramp]:
    """Where trials have different scales, the colour bar has no figures, and each trial gives its own."""
    shared = []
    for ramp in {one.colours: one for scene in scenes for one in scene.ramps}.values():
        differs = any(one.colours == ramp.colours and one != ramp for scene in scenes for one in scene.ramps)
        shared.append(
            Ramp("Value, on each trial's own scale", "repels", "attracts", ramp.colours) if differs else ramp
        )
    return shared


def _rows(job: Export, trials: list[list[PlanPanel]]) -> list[Sequence[PlanPanel]]:
    """One trial's panes stand side by side. Of several, each has a column, and each task begins a row."""
    fitting = max(1, int(job.settings.width_mm / NARROWEST_PANEL_MM))
    if len(trials) == 1:
        return in_rows(trials[0], fitting)
    tasks = [scene.scenario.trial.task for scene in job.scenes]
    groups = [
        [panels for _, panels in own]
        for _, own in groupby(zip(tasks, trials, strict=True), lambda one: one[0])
    ]
    if min(map(len, groups)) == 1:
        groups = [trials]
    rows: list[Sequence[PlanPanel]] = []
    for group in groups:
        for block in in_rows(group, min(fitting, MOST_TRIALS_A_ROW)):
            depth = max(map(len, block))
            if all(len(panels) == depth for panels in block):
                rows += [[panels[down] for panels in block] for down in range(depth)]
            else:  # a trial with no agent has fewer panes, and the columns would slip
                rows += in_rows([panel for panels in block for panel in panels], len(block))
    return rows
