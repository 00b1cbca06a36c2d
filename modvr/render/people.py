"""The colours of everyone else who walked the room."""

from modvr.core.trial import Label
from modvr.replay.crowd import Crowd
from modvr.replay.palette import Palette


def task_colours(crowd: Crowd, palette: Palette) -> dict[Label, str]:
    """Tasks that are numbered from 1 keep their colours, whichever of them walked the room."""
    numbers: list[Label] = [*range(1, len(palette.tasks) + 1)]
    order = numbers if set(crowd.tasks) <= set(numbers) else crowd.tasks
    return {task: palette.tasks[order.index(task) % len(palette.tasks)] for task in crowd.tasks}
