"""A trial's angular differences over time."""

from matplotlib.figure import Figure

from modvr.analysis.angles import AngleSeries
from modvr.core.arrays import Pixels
from modvr.plots.style import inches_for, rasterised, styled
from modvr.replay.palette import Palette


def angles_over_time(
    series: AngleSeries, duration_s: float, palette: Palette, inches: tuple[float, float] = (6, 2.8)
) -> Figure:
    figure = Figure(inches)
    axes = figure.add_subplot()
    for (name, angles), colour, width in zip(
        series.angles.items(), (palette.walker("agent"), palette.muted), (1.5, 0.8), strict=True
    ):
        label = f"{name} {series.mean(name):.1f}°"
        axes.plot(series.t, angles, color=palette.ink(colour), lw=width, label=label, zorder=2 + width)
    axes.set(xlim=(0, duration_s), ylim=(0, 1.05 * series.highest))
    axes.set_yticks(range(0, int(series.highest) + 1, 45))
    axes.yaxis.set_major_formatter("{x:g}°")
    axes.xaxis.set_major_formatter("{x:g} s")
    figure.legend(loc="outside upper left", ncols=2, handlelength=1, columnspacing=1, borderaxespad=0.1)
    return figure


def angle_plot(
    series: AngleSeries,
    duration_s: float,
    size: tuple[int, int],
    scale: float,
    palette: Palette,
    background: str,
) -> tuple[Pixels, list[int]]:
    """The picture, and the left, top, right and bottom of its axes."""
    with styled(palette, background):
        figure = angles_over_time(series, duration_s, palette, inches_for(size, scale))
        pixels = rasterised(figure, size)
        left, bottom, right, top = figure.axes[0].bbox.extents
        return pixels, [round(edge) for edge in (left, size[1] - top, right, size[1] - bottom)]
