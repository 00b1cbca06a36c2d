"""Who walks where, and the bookmarks of a talk. All of it is plain data, to save or to hand to a child."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Self

from modvr.core.errors import ModvrError
from modvr.core.trial import Trial
from modvr.irl.fit import why_unusable
from modvr.irl.method import PAPER, Method, model_of
from modvr.irl.model import Model
from modvr.irl.training import Training, train_for
from modvr.replay.charts.description import Chart
from modvr.replay.edits import Edit
from modvr.replay.pace import Alignment
from modvr.replay.view import View

MOST_GUESTS = 3
Trainer = Callable[[Trial, Sequence[Trial], Method], Training]


@dataclass(frozen=True)
class Manner:
    seed: int | None = None
    """None for greedy choices; otherwise the seed of softmax ones."""
    alignment: Alignment = Alignment.SPEED

    def __post_init__(self) -> None:
        if self.seed is not None and not 0 <= self.seed < 2**31:
            raise ModvrError(f"the seed must be 0 or more, and under 2^31, not {self.seed}")

    def __str__(self) -> str:
        choice = "greedy" if self.seed is None else f"softmax, seed {self.seed}"
        return f"{choice}, with the person's timing" if self.alignment is Alignment.PROGRESS else choice


@dataclass(frozen=True)
class Guest:
    """Someone in a further pane: the person of a trial or, with a method, an agent in that trial's room."""

    trial: Trial
    method: Method | None = None
    training: Training | None = None

    @property
    def model(self) -> Model | None:
        """None for a person."""
        if self.training:
            return model_of(self.training.fit)
        return self.method.definition if self.method else None


@dataclass(frozen=True)
class Scenario:
    trial: Trial
    training: Training | None = None
    manner: Manner = Manner()
    method: Method = PAPER
    edits: tuple[Edit, ...] = ()
    """Of the agent's room and parameters, in order of time."""
    guests: tuple[Guest, ...] = ()
    others: tuple[Trial, ...] = ()
    """Everyone else who walked this room."""
    trials_chosen: bool = False
    """Whether the user chose what the agent was fitted to."""

    def with_agent(self, method: Method, training: Training | None = None) -> Self:
        """Edits of the room stay. Those of parameters were another model's."""
        edits = tuple(edit.as_fitted() for edit in self.edits if edit.rearranges(self.trial.room))
        return replace(
            self, method=method, training=training, edits=edits, trials_chosen=training is not None
        )

    def fitted(self, trials: Sequence[Trial], train: Trainer = train_for) -> Self:
        """With every agent that can have one given its fit, held out among `trials`."""

        def training(who: Scenario | Guest) -> Training | None:
            wanted = who.training is None and who.method and not why_unusable(who.trial, who.method)
            return train(who.trial, trials, who.method) if wanted and who.method else who.training

        guests = tuple(replace(guest, training=training(guest)) for guest in self.guests)
        return replace(self, training=training(self), guests=guests)

    def with_intervals(self, trials: Sequence[Trial], train: Callable[..., Training] = train_for) -> Self:
        """With each agent's intervals, without which no one can say what is not identified."""

        def training(who: Scenario | Guest) -> Training | None:
            if not (who.training and who.method and who.training.lacks_intervals(who.method)):
                return who.training
            return who.training.refined_by(train(who.trial, trials, who.method, intervals=True))

        guests = tuple(replace(guest, training=training(guest)) for guest in self.guests)
        return replace(self, training=self.training if self.trials_chosen else training(self), guests=guests)


@dataclass(frozen=True)
class Bookmark:
    """A moment of a talk. Its caption is its view's."""

    scenario: Scenario
    view: View
    t: float = 0.0
    playing: bool = False
    film_s: float | None = None
    """How long it lasts in a film; None leaves that to the film."""
    chart: Chart | None = None
    """Its view's result, once that has been worked out for an export. It is never saved."""


def others_in_room(trial: Trial, trials: Sequence[Trial]) -> tuple[Trial, ...]:
    """Those who walked a trial's room at another time. A crowd is in the room already, as its objects."""
    if trial.in_crowd:
        return ()
    alike = (other for other in trials if other is not trial and other.simulated == trial.simulated)
    return tuple(other for other in alike if other.room.same_layout(trial.room))
