"""A folder of results: tidy tables, figures as SVG and PNG, and one HTML page that needs none of them."""

from base64 import b64encode
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from importlib.metadata import version
from importlib.resources import files
from operator import call
from pathlib import Path

import pandas as pd
from jinja2 import Environment
from matplotlib.figure import Figure

from modvr.background.executor import each
from modvr.core.progress import Progress
from modvr.io.output import atomic_folder, remove_leftovers, write_table
from modvr.plots.style import styled

PAGE = "report.html"
FIGURE_S = 0.8


@dataclass(frozen=True, eq=False)
class Section:
    name: str
    """The stem of its files."""
    title: str
    text: str = ""
    table: pd.DataFrame | None = None
    figure: Callable[[], Figure] | None = None
    shown: Sequence[pd.DataFrame] = ()
    """Tables of text for the page. A cell's lines after the first are printed small."""
    disagreements: Sequence[str] = ()
    missing: str = ""
    """Why the data cannot support it, if so."""
    extras: Mapping[str, Callable[[Path], None] | None] = field(default_factory=dict)
    """Further files by name, each with its writer, or None where it is not wanted this time."""
    wanted: bool = True
    """If not, it is only named, so that an earlier report's files of it go."""

    @property
    def files(self) -> list[str]:
        names = [name for name, write in self.extras.items() if write]
        if self.figure is not None:
            names = [f"{self.name}.svg", f"{self.name}.png", *names]
        return names if self.table is None else [f"{self.name}.csv", *names]


def write_report(
    folder: Path,
    title: str,
    introduction: Sequence[str],
    sections: Sequence[Section],
    progress: Progress,
    *,
    simulated: bool,
) -> Path:
    known = [
        name
        for one in sections
        for name in (*(one.name + end for end in (".csv", ".svg", ".png")), *one.extras)
    ]
    remove_leftovers(folder)
    with atomic_folder(folder, outdated=known) as draft:
        for section in sections:
            if section.table is not None:
                write_table(section.table.assign(simulated=simulated), draft / f"{section.name}.csv")
        jobs = [partial(_save, one.figure, draft / one.name, simulated) for one in sections if one.figure]
        jobs += [
            partial(write, draft / name) for one in sections for name, write in one.extras.items() if write
        ]
        each(call, jobs, progress, expected_s=FIGURE_S * len(jobs))
        pictures = {file.stem: b64encode(file.read_bytes()).decode() for file in draft.glob("*.png")}
        template = Environment(autoescape=True).from_string(
            files("modvr.export").joinpath(PAGE).read_text("utf-8")
        )
        page = template.render(
            title=title,
            introduction=introduction,
            sections=[one for one in sections if one.wanted],
            pictures=pictures,
            simulated=simulated,
            version=version("modvr"),
        )
        (draft / PAGE).write_text(page, encoding="utf-8")
    return folder / PAGE


def _save(draw: Callable[[], Figure], stem: Path, simulated: bool) -> None:
    with styled():
        figure = draw()
        if simulated:
            figure.suptitle(
                "Simulated data", x=0.995, ha="right", fontsize=10, fontweight="bold", color="#9a6b00"
            )
        figure.draw_without_rendering()
        figure.set_layout_engine("none")
        for axes in figure.axes:  # the layout's last digits vary, and would show in the pixels and the ids
            left, bottom, width, height = (round(one, 6) for one in axes.get_position(original=True).bounds)
            axes.set_position((left, bottom, width, height))
        figure.savefig(f"{stem}.png")
        figure.savefig(f"{stem}.svg", metadata={"Date": None})


def estimate(mean: float, error: float, digits: int) -> str:
    return (
        "–" if pd.isna(mean) else f"{mean:.{digits}f}" + ("" if pd.isna(error) else f" ± {error:.{digits}f}")
    )


def grid(
    rows: pd.Series[str], columns: pd.Series[str], cells: Sequence[str], corner: str = ""
) -> pd.DataFrame:
    """Cells by row and column, each in the order in which it first comes."""
    table = pd.Series(cells, index=[rows.to_numpy(), columns.to_numpy()]).unstack()
    return table.reindex(index=rows.unique(), columns=columns.unique()).fillna("–").rename_axis(corner)
