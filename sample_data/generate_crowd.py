"""Write the simulated crowd sample's tables: `python sample_data/generate_crowd.py`.

Each walk is a softmax run of the paper's model with the parameters in `TRUTH`, at one step in 0.3 s, so that
its decisions are the very ones that a fit sees. The other people walk straight across the hall.
"""

from pathlib import Path

import numpy as np
import pandas as pd

import modvr
from modvr.core.standing import INTERVAL_S
from modvr.io.kind_format import KNOWN_KINDS
from modvr.io.profile import OWN_FRAME
from modvr.io.recorded_objects import RecordedObject, room_of
from modvr.io.room_table import RoomTable
from modvr.sim.agent import Agents
from modvr.sim.policies import Modular

FOLDER = Path(__file__).with_name("crowd")
TRUTH = modvr.Parameters.of(person=(-40, 0.75), pillar=(-60, 0.6), goal=(500, 0.98), wall=(-30, 0.7))
SUBJECTS = ("C1", "C2", "C3")
WALKS = 16
PEOPLE = 7


def passer_by(rng: np.random.Generator) -> modvr.ObjectTrack:
    """Someone who crosses the hall, about when the walk comes by. They keep clear of the pillars."""
    x = rng.choice([-3.6, -2.6, -0.6, 0.6, 1.4, 3.3]) + rng.uniform(-0.25, 0.25)
    ends = np.array([[x, -3.2], [x + rng.uniform(-0.2, 0.2), 1.7 if x < 0.3 else 4.2]])
    duration_s = np.ptp(ends[:, 1]) / rng.uniform(0.7, 1.2)
    start_s = (x + 5) / 1.5 - rng.uniform(0.1, 0.9) * duration_s
    shares = np.linspace(0, 1, 9)
    places = ends[0] + shares[:: rng.choice([-1, 1]), None] * (ends[1] - ends[0])
    return modvr.ObjectTrack((start_s + duration_s * shares).round(2), places.round(2))


def walk_among(tracks: list[modvr.ObjectTrack], hall: modvr.Room, rng: np.random.Generator) -> np.ndarray:
    people = [RecordedObject("person", "", (*track.position[0], np.nan), track) for track in tracks]
    room = hall.with_objects_of(room_of(people, (KNOWN_KINDS["person"],)))
    start = np.array([[-5.2, rng.uniform(-3.0, 1.5)]])
    state = modvr.States(
        start, np.ones((1, len(room.objects)), dtype=bool), np.zeros(1, dtype=int), np.zeros(1)
    )
    policy = Modular(TRUTH)
    agents = Agents(policy, room, state, seed=int(rng.integers(2**31)), speed_m_s=policy.step_m / INTERVAL_S)
    return agents.finish()[0].route


def main() -> None:
    rng = np.random.default_rng(2022)
    hall = RoomTable(FOLDER / "room.csv").in_frame(OWN_FRAME).part.room()
    walks = []
    people = []
    for subject in SUBJECTS:
        for trial in range(1, WALKS + 1):
            labels = {"subject": subject, "trial": trial}
            tracks = [passer_by(rng) for _ in range(PEOPLE)]
            x, y = walk_among(tracks, hall, rng).T
            walks.append(
                pd.DataFrame(
                    labels | {"task": "crossing", "t": INTERVAL_S * np.arange(len(x)), "x": x, "y": y}
                )
            )
            for person, track in enumerate(tracks, start=1):
                x, y = track.position.T
                people.append(
                    pd.DataFrame(labels | {"person": person, "t": track.t, "person_x": x, "person_y": y})
                )
    pd.concat(walks).round(4).to_csv(FOLDER / "walks.csv", index=False)
    pd.concat(people).to_csv(FOLDER / "people.csv", index=False)


if __name__ == "__main__":
    main()
