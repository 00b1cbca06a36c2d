"""The paper's gridworld and the poster's driving task. Distances are Manhattan, in cells."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from modvr.core.arrays import Floats, Ints
from modvr.core.decisions import Decisions, ModuleDistances
from modvr.core.parameters import Parameters
from modvr.sim.values import draw_actions, module_values

GRID = (8, 16)
GRID_MOVES = np.array([(-1, 0), (1, 0), (0, -1), (0, 1)])
GRID_CELLS = np.indices(GRID).reshape(2, -1).T
GRID_EPISODE_STEPS = 100

ROAD = (5, 20)
ROAD_MOVES = np.array([(-1, 2), (0, 2), (1, 2)])
CARS = 10
TARGET_AHEAD = 10
ROAD_EPISODE_STEPS = 11


@dataclass(frozen=True, eq=False)
class Moment:
    """The first episode before a decision. Places are (row, column); an object that is gone is at inf."""

    agent: Floats
    objects: list[Floats]


class Episodes:
    """Softmax agents in many episodes at once, and the record of what they decided."""

    def __init__(self, parameters: Parameters, rng: np.random.Generator) -> None:
        self.parameters = parameters
        self._rng = rng
        self.moments: list[Moment] = []
        self._chosen: list[Ints] = []
        self._distances: list[list[Floats]] = []

    def decide(self, agents: Ints, landings: Ints, objects: Sequence[Floats]) -> Ints:
        """Where each agent goes. `landings` is by episode and action, and each of `objects` by episode."""
        distances = manhattan(landings, objects)
        chosen = draw_actions(
            np.sum(module_values(self.parameters, distances), axis=0), self._rng.random(len(agents))
        )
        self.moments.append(Moment(agents[0].astype(float), [places[0].copy() for places in objects]))
        self._chosen.append(chosen)
        self._distances.append(distances)
        return landings[np.arange(len(agents)), chosen]

    def decisions(self) -> Decisions:
        """An episode's decisions follow one another, as they would in a log."""
        by_module = (np.stack(steps, axis=1) for steps in zip(*self._distances, strict=True))
        modules = (
            ModuleDistances(
                module.name, 1 if np.copysign(1, module.reward) > 0 else -1, d.reshape(-1, *d.shape[2:])
            )
            for module, d in zip(self.parameters, by_module, strict=True)
        )
        return Decisions(np.stack(self._chosen, axis=1).ravel(), tuple(modules))


def manhattan(landings: Ints, objects: Sequence[Floats]) -> list[Floats]:
    return [np.abs(landings[:, :, None] - places[:, None]).sum(axis=-1) for places in objects]


def grid_layout(modules: int, each: int, rng: np.random.Generator) -> Floats:
    """Random cells by module and object. Objects may share one, as in the authors' logs."""
    return rng.choice(GRID_CELLS, (modules, each)).astype(float)


def grid_landings(agents: Ints) -> Ints:
    """A wall stops a move."""
    return (agents[:, None] + GRID_MOVES).clip(0, np.subtract(GRID, 1))


def walk_gridworld(
    parameters: Parameters, layout: Floats, episodes: int, rng: np.random.Generator
) -> Episodes:
    """Each episode starts on a random cell with the whole layout, and an object goes when it is reached."""
    record = Episodes(parameters, rng)
    objects = layout[:, None].repeat(episodes, axis=1)
    agents = rng.choice(GRID_CELLS, episodes)
    for _ in range(GRID_EPISODE_STEPS):
        objects[(objects == agents[:, None]).all(axis=-1)] = np.inf
        agents = record.decide(agents, grid_landings(agents), list(objects))
    return record


def drive(parameters: Parameters, episodes: int, rng: np.random.Generator) -> Episodes:
    """The modules are car, off-road and target. The agent goes two cells a step, and the cars one."""
    (lanes, cells) = ROAD
    record = Episodes(parameters, rng)
    verge = np.array([(lane, cell) for cell in range(cells) for lane in (0, lanes - 1)], dtype=float)
    places = rng.permuted(np.tile(np.arange((lanes - 2) * cells), (episodes, 1)), axis=1)[:, :CARS]
    cars = np.stack([1 + places // cells, places % cells], axis=-1).astype(float)
    agents = np.tile([lanes // 2, 0], (episodes, 1))
    targets = np.zeros((episodes, 1, 2))
    for _ in range(ROAD_EPISODE_STEPS):
        passed = agents[:, 1] >= targets[:, 0, 1]
        targets[passed, 0] = np.column_stack(
            [rng.integers(1, lanes - 1, passed.sum()), agents[passed, 1] + TARGET_AHEAD]
        )
        cars[..., 1] = (cars[..., 1] + 1) % cells  # the agent weighs where they will be
        landings = (agents[:, None] + ROAD_MOVES).clip(0, [lanes - 1, 2 * cells])
        agents = record.decide(
            agents, landings, [cars, np.broadcast_to(verge, (episodes, *verge.shape)), targets]
        )
    return record
