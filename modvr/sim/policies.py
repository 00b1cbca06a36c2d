"""Ways of choosing a step in the room."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from modvr.core import contact
from modvr.core.arrays import Floats, Ints, Mask
from modvr.core.errors import ModvrError
from modvr.core.geometry import direction
from modvr.core.module import Module
from modvr.core.parameters import Parameters
from modvr.core.protocol import STANDARD_PROTOCOL, UNIT_M, Protocol
from modvr.core.room import Room
from modvr.core.state import States
from modvr.sim.modules import KindModule, action_distances, module_named
from modvr.sim.published_window import advance_window, nearest_waypoint
from modvr.sim.values import BLOCKED, draw_actions, module_values, object_value
from modvr.sim.walk import Walk


class Policy(ABC):
    """How a fitted model chooses its steps. A subclass needs only `preferences`.

    By default the actions are the protocol's: 16 steps of 0.5 m, `protocol.steps`.
    """

    protocol: Protocol = STANDARD_PROTOCOL
    modules: tuple[Module, ...] = ()
    """Those that its parameters may name, besides the room's own."""
    step_s: float | None = None
    """Where this is set, each step takes so long whatever its length, so the agent can slow down or stand."""
    draws_per_step = 1
    """How many uniform random numbers `choose` takes for each step of a softmax run."""

    @property
    def step_m(self) -> float:
        """Its usual step, or its shortest."""
        return self.protocol.step_m

    @property
    def speed_m_s(self) -> float | None:
        """Its speed, or with `step_s` its usual speed. None for a model that takes the person's."""
        return None

    @property
    def has_own_speed(self) -> bool:
        return bool(self.step_s or self.speed_m_s)

    @property
    def typical(self) -> Policy:
        """What a greedy agent walks by. For most models, that is their best step from each state."""
        return self

    def remember(self, room: Room, states: States, before: States | None = None) -> np.ndarray | None:
        """The `States.memory` of agents that have just stepped from `before`, or else are setting out."""
        return None

    def recall(self, walk: Walk) -> States:
        """A person's states, each with the memory that it would have had by then."""
        return walk.states

    def in_view(self, room: Room, window: int) -> Floats:
        """The waypoints that count."""
        waypoints = room.model_waypoints(self.protocol) if room.has_path else np.empty((0, 2))
        return waypoints[window:][: self.protocol.look_ahead]

    def next_window(self, room: Room, states: States) -> Ints:
        """The first waypoint in view after a decision in each state."""
        if self.protocol.published:
            return advance_window(states.window, nearest_waypoint(room.waypoints, states.position))
        nearest = room.curve.follow(states.position, states.heading, states.window - 1)
        return np.minimum(nearest + 1, len(room.curve.waypoints) - 1)  # the goal stays in view

    @abstractmethod
    def preferences(self, room: Room, states: States) -> Floats:
        """Each action's log probability, give or take a constant; shape (states, actions)."""

    def checked_preferences(self, room: Room, states: States) -> Floats:
        """What `preferences` gives, with an error that says what is wrong if that cannot be used."""
        given = self.preferences(room, states)
        whose = f"the preferences of {type(self).__name__}"
        try:
            preferences = np.asarray(given, dtype=float)
        except TypeError, ValueError:
            raise ModvrError(f"{whose} must be an array of numbers") from None
        if preferences.ndim != 2 or len(preferences) != len(states) or not preferences.shape[1]:
            raise ModvrError(
                f"{whose} must have a row for each of {len(states)} states and a column for each action, "
                f"and have the shape {preferences.shape}"
            )
        if np.isnan(preferences).any():
            raise ModvrError(f"{whose} hold NaN; an action that cannot be taken has -inf")
        return preferences

    def steps(self, states: States, actions: Ints) -> Floats:
        """The step that each state's action makes, in metres; shape (states, 2)."""
        return self.protocol.steps[actions]

    def changes_with_time(self, room: Room) -> bool:
        """Whether it may choose otherwise in the same place, only because the time is later."""
        return room.moves or any(module.takes_state for module in self.modules)

    def choose(self, room: Room, states: States, draws: Floats | None = None) -> Floats:
        """A step for each state: the best or, with `draws`, one by softmax.

        `draws` are uniform random numbers of shape (states,), or (states, `draws_per_step`) for several.
        """
        preferences = self.checked_preferences(room, states)
        if room.stops_steps:
            preferences = np.where(self._blocked(room, states, preferences.shape[1]), BLOCKED, preferences)
        return self.steps(
            states, preferences.argmax(axis=1) if draws is None else draw_actions(preferences, draws)
        )

    def _blocked(self, room: Room, states: States, actions: int) -> Mask:
        """By state and action: whether a wall or a blocking object is in the way, as things stand now."""
        each = states[np.arange(len(states)).repeat(actions)]
        steps = self.steps(each, np.tile(np.arange(actions), len(states)))
        return contact.blocked(room, states, steps.reshape(len(states), actions, 2), self.protocol)


class Explained(Policy):
    """A policy whose choices are a sum over modules, each with a reward and a discount."""

    parameters: Parameters

    @abstractmethod
    def action_values(self, room: Room, states: States) -> dict[str, Floats]:
        """Each module's part of Q, by state and action."""

    @abstractmethod
    def contributions(self, room: Room, states: States, actions: Ints | None = None) -> Floats:
        """By state and object: its value for an action, by default the greedy one, less its usual value."""

    @abstractmethod
    def surfaces(self, room: Room, state: States, places: Floats) -> dict[str, Floats]:
        """Each module's value of each place, in one state."""

    def usual_actions(self, room: Room, states: States) -> Floats:
        """By state and action: the weights of the mean against which a module's pull is measured."""
        return np.full((len(states), self.protocol.actions), 1 / self.protocol.actions)


@dataclass(frozen=True)
class Modular(Explained):
    """The paper's model."""

    parameters: Parameters
    protocol: Protocol = STANDARD_PROTOCOL
    modules: tuple[Module, ...] = ()

    def _modules_in(self, room: Room) -> dict[str, Module]:
        return {one.name: module_named(one.name, room, self.modules) for one in self.parameters}

    def distances(self, room: Room, states: States) -> list[Floats]:
        """Each module's, by state, action and object."""
        return [action_distances(one, room, states, self.protocol) for one in self._modules_in(room).values()]

    def action_values(self, room: Room, states: States) -> dict[str, Floats]:
        values = module_values(self.parameters, self.distances(room, states))
        return {module.name: value for module, value in zip(self.parameters, values, strict=True)}

    def preferences(self, room: Room, states: States) -> Floats:
        nothing = np.zeros((len(states), self.protocol.actions))
        return self.protocol.eta * sum(self.action_values(room, states).values(), nothing)

    def contributions(self, room: Room, states: States, actions: Ints | None = None) -> Floats:
        shares = np.zeros(states.present.shape)
        best = self.preferences(room, states).argmax(axis=1) if actions is None else actions
        for name, module in self._modules_in(room).items():
            if isinstance(module, KindModule):
                distances = action_distances(module, room, states, self.protocol)
                values = object_value(self.parameters[name].reward, self.parameters[name].discount, distances)
                shares[:, room.of_kind(name)] = values[np.arange(len(states)), best] - values.mean(axis=1)
        return shares

    def surfaces(self, room: Room, state: States, places: Floats) -> dict[str, Floats]:
        """Distances are not rounded here: rounding would only cut the surfaces into terraces."""
        modules = self._modules_in(room)
        distances = (
            one.metres(room, state, places[None], self.protocol)[0] / UNIT_M for one in modules.values()
        )
        return dict(zip(modules, module_values(self.parameters, distances), strict=True))


class SideBySide(Policy):
    """Several of the paper's policies with one protocol and the same modules, for an agent each.

    One agent's step costs little more than the calls that it makes, so several cost hardly more than one.
    What a state remembers is the index of its policy.
    """

    def __init__(self, policies: Sequence[Modular]) -> None:
        self._policies = policies
        self.protocol = policies[0].protocol
        self.modules = policies[0].modules

    def remember(self, room: Room, states: States, before: States | None = None) -> np.ndarray | None:
        return states.memory

    def preferences(self, room: Room, states: States) -> Floats:
        assert states.memory is not None
        distances = self._policies[0].distances(room, states)
        rows = []
        for row, index in enumerate(states.memory.tolist()):
            own = (to_objects[row : row + 1] for to_objects in distances)
            rows.append(sum(module_values(self._policies[index].parameters, own)))
        return self.protocol.eta * np.vstack(rows)


@dataclass(frozen=True)
class KeepHeading(Policy):
    """The baseline with no parameters: it repeats the direction of the last step."""

    protocol: Protocol = STANDARD_PROTOCOL

    def preferences(self, room: Room, states: States) -> Floats:
        return np.zeros((len(states), 1))

    def steps(self, states: States, actions: Ints) -> Floats:
        return self.step_m * direction(states.heading)
