"""Everyone else who walked the room, coloured by their task."""

from modvr.core.geometry import resample
from modvr.core.trial import Label
from modvr.render import figure
from modvr.render.mesh import Mesh, merge, strokes
from modvr.render.room import FloorLayer
from modvr.replay.crowd import Crowd
from modvr.replay.palette import Palette, rgb

ROUTE_WIDTH_M = 0.022
ROUTE_SPACING_M = 0.1
PALE = 0.6


def task_colours(crowd: Crowd, palette: Palette) -> dict[Label, str]:
    """Tasks that are numbered from 1 keep their colours, whichever of them walked the room."""
    numbers: list[Label] = [*range(1, len(palette.tasks) + 1)]
    order = numbers if set(crowd.tasks) <= set(numbers) else crowd.tasks
    return {task: palette.tasks[order.index(task) % len(palette.tasks)] for task in crowd.tasks}


def routes(crowd: Crowd, palette: Palette) -> Mesh | None:
    colours = task_colours(crowd, palette)
    lines = ((task, resample(route, ROUTE_SPACING_M)) for task, route in crowd.routes)
    return merge(
        strokes(line[:-1], line[1:], ROUTE_WIDTH_M, FloorLayer.OTHERS.height, rgb(colours[task]), 0.55)
        for task, line in lines
    )


def figures(crowd: Crowd, t: float, palette: Palette) -> Mesh | None:
    colours = task_colours(crowd, palette)
    return merge(
        figure.token(pose, (rgb(colours[task]) + PALE * 255) / (1 + PALE)) for task, pose in crowd.at(t)
    )
