"""What every figure shares."""

import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

from modvr.core.arrays import Pixels
from modvr.replay.palette import Palette

INK = "#20242c"
_TURN = threading.RLock()
SETTINGS: dict[Any, Any] = {
    "font.size": 10.5,
    "text.parse_math": False,  # a user's $ is a dollar sign
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": "#8a909c",
    "axes.titlelocation": "left",
    "axes.titlesize": 11.5,
    "axes.axisbelow": True,
    "grid.color": "#e4e6ea",
    "legend.frameon": False,
    "figure.constrained_layout.use": True,
    "pdf.fonttype": 42,  # text that a publisher can edit
    "svg.fonttype": "none",
    "savefig.dpi": 150,
    "svg.hashsalt": "modvr",  # so that the same results give the same file
}


@contextmanager
def styled(palette: Palette | None = None, background: str = "", *, points: float = 0) -> Iterator[None]:
    """For paper, or in a theme's colours. matplotlib's settings are global, so threads take turns.

    `points` is the size of the lettering, if that is not the usual one.
    """
    themed: dict[Any, Any] = {"text.hinting": "none"}  # on paper, words are as wide in pixels as in vectors
    if palette:
        themed = {
            "font.size": 9.5,
            "axes.titlesize": 10,
            "axes.edgecolor": palette.disabled,
            "grid.color": palette.raised,
            "text.color": palette.text,
            **dict.fromkeys(("figure.facecolor", "axes.facecolor"), background or palette.panel),
            **dict.fromkeys(("axes.labelcolor", "xtick.color", "ytick.color"), palette.muted),
        }
    if points:
        themed["font.size"] = points
    with _TURN, mpl.rc_context(SETTINGS | themed), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|constrained_layout not applied")
        yield


def rasterised(figure: Figure, size: tuple[int, int] | None = None) -> Pixels:
    """RGBA, of exactly `size` pixels if that is given."""
    if size:
        figure.set_dpi(size[0] / figure.get_figwidth())
        figure.set_size_inches((size[0] + 0.01) / figure.dpi, (size[1] + 0.01) / figure.dpi)
    canvas = FigureCanvasAgg(figure)
    canvas.draw()
    return np.array(canvas.buffer_rgba())


def legend_below(figure: Figure, columns: int = 5) -> None:
    entries = {
        label: handle
        for axes in figure.axes
        for handle, label in zip(*axes.get_legend_handles_labels(), strict=True)
    }
    order = sorted(entries, key=lambda label: label == "Published")
    figure.legend([entries[label] for label in order], order, loc="outside lower center", ncols=columns)
