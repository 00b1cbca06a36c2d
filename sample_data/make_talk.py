"""Write the sample talk, about one of the simulated trials: `python sample_data/make_talk.py`."""

from dataclasses import replace
from typing import Any

from modvr.core.parameters import Parameters
from modvr.io.load import sample_folder
from modvr.io.origin import Origin
from modvr.irl.method import PAPER, Method
from modvr.replay.edits import Edit
from modvr.replay.scenario import Bookmark, Guest, Scenario
from modvr.replay.talk import Talk, sample_talk
from modvr.replay.talk_format import write_talk
from modvr.replay.view import Camera, Layer, Layout, Result, Scope, SurfaceStyle, View

TURN_S = 9.3


def main() -> None:
    talk = Talk.of(Origin((sample_folder(),)), PAPER)
    plain = talk.shown.scenario.fitted(talk.study.trials).with_intervals(talk.study.trials)
    assert plain.training
    fitted = plain.training.fit.parameters.values
    trial = plain.trial
    fearless = Parameters.of(**fitted | {"obstacle": (0.0, fitted["obstacle"][1])})
    rivals = tuple(Guest(trial, Method(model)) for model in ("walker", "keep-heading"))

    def mark(
        caption: str, scenario: Scenario, t: float, *layers: Layer, playing: bool = False, **view: Any
    ) -> Bookmark:
        return Bookmark(
            scenario, View(layers=frozenset({Layer.TRAIL, *layers}), caption=caption, **view), t, playing
        )

    def result(chart: str) -> dict[str, Any]:
        return {"layout": Layout.RESULT, "result": Result(chart, Scope.STUDY)}

    bookmarks = (
        mark("Here is the person", plain, 0, Layer.GAZE, playing=True, layout=Layout.PERSON),
        mark("Here is the model, fitted to their other trials", plain, 5, playing=True),
        mark(
            "This is why it turned",
            plain,
            TURN_S,
            Layer.DECISION,
            Layer.VALUE,
            layout=Layout.AGENT,
            camera=Camera.TOP,
        ),
        mark(
            "Obstacles are hills in its landscape",
            plain,
            TURN_S,
            Layer.RELIEF,
            layout=Layout.AGENT,
            surfaces=SurfaceStyle(in_room="obstacle"),
        ),
        mark(
            "This is what happens if it does not fear them",
            replace(plain, edits=(replace(Edit.none(trial.room), parameters=fearless),)),
            0,
            Layer.GHOST,
            playing=True,
        ),
        mark(
            "Beside the walker, and a baseline",
            replace(plain, guests=rivals).fitted(talk.study.trials).with_intervals(talk.study.trials),
            20,
            camera=Camera.TOP,
        ),
        mark("Held out, task by task, beside its baselines", plain, 0, **result("models")),
        mark("Rewards and discounts, by task", plain, 0, **result("parameters")),
    )
    write_talk(replace(talk, shown=bookmarks[0], bookmarks=bookmarks, loop=False), sample_talk())


if __name__ == "__main__":
    main()
