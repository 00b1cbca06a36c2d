"""Simulated walkers, for the tests of the walker's runs and of its fit."""

import numpy as np

from modvr import Gait, Kind, ObjectTrack, Parameters, Room, Shape, States, Track, Trial
from modvr.core.geometry import bearing
from modvr.sim.agent import Agents
from modvr.sim.walker.policy import Walker

TRUTH = Parameters.of(target=(4.0, 0.6), obstacle=(-10.0, 0.4), path=(6.0, 0.85))
CROSSING = Parameters.of(person=(-20.0, 0.7), goal=(3.0, 0.97))
GAIT = Gait()


def setting_out(room, origin=(-4.0, 0.0)):
    """At the start of the path or, with none, at `origin`."""
    place, towards = room.waypoints[:2] if room.has_path else (np.array(origin), room.goal)
    present = np.ones((1, len(room.objects)), bool)
    return States(place[None].copy(), present, np.zeros(1, int), bearing((towards - place)[None]))


def walks_of(room, people, seed, truth=TRUTH, gait=GAIT, modules=()):
    agents = Agents(Walker(truth, gait, modules=modules), room, setting_out(room), runs=people, seed=seed)
    for subject, run in enumerate(agents.finish()):
        track = Track(run.t, run.route, simulated=True)
        yield Trial(subject, seed, 4, room, track, room.contact_times(run.t, run.route))


def crossing_room(later=(0, -4)):
    """Someone comes down the y axis for 4 s, on course to meet the walker, and then goes to `later`."""
    track = ObjectTrack(np.array([0, 4, 14.0]), np.array([[0, 4], [0, 1.7], later]))
    return Room(
        (12, 12),
        np.array([[0, 4, np.nan]]),
        kinds=(Kind("person", Shape.PERSON),),
        kind_of=np.zeros(1, int),
        tracks=(track,),
        waypoints=np.array([[4.0, 0]]),
    )
