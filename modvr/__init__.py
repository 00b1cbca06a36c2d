"""Replay people's walks through a VR room beside a modular reinforcement-learning agent fitted to them.

Start with `load`, which opens trials. Then `fit` estimates a model, `evaluate` scores it on held-out trials,
`simulate` lets an agent walk, `gaze` says what was looked at, `render` makes a video, and `show` opens the
window. `help()` on each gives an example that runs on the simulated samples.

Lengths are in metres and times in seconds. The axes are right-handed, with z up from the floor.

Every function that fits or runs a model takes these options:
    model: "paper" (the default), "walker", "steering", "social-force", "sparse", "binary-reward",
        "fixed-0.1", "fixed-0.5", "fixed-0.99", "bayesian", "keep-heading", or a `Model` of your own.
    modules: `Module`s of your own, or the names "goal" and "wall", besides those that the room has.
    protocol: "standard", or "published" for the paper's conventions exactly.
    step_m: The length of an agent's step; by default 0.5 m.
    actions: The number of directions that it chooses among; by default 16.
    eta: How firmly softmax chooses the better action; by default 1.
    look_ahead: The number of waypoints in view; by default 5.
    exclusion_m: Steps this near to the start or the goal are not decisions; by default 0.6 m.
    sparsity: λ of the sparse model; by default it is chosen by cross-validation.
    grid: Search γ on a grid of this spacing, as the paper did.
    max_discount: The upper bound on γ; by default 0.99.
    pooled: Fit everyone of a task together, and hold out whole people; by default each is fitted alone.
"""

from importlib import import_module

from modvr.analysis.gaze.thresholds import Thresholds
from modvr.core.errors import CancelledError, InputError, ModvrError
from modvr.core.findings import Finding
from modvr.core.kinds import Contact, Kind, Shape
from modvr.core.module import Module
from modvr.core.movement import ObjectTrack
from modvr.core.parameters import Fit, Gait, Parameters
from modvr.core.protocol import Protocol
from modvr.core.room import Room
from modvr.core.state import States
from modvr.core.tasks import Instruction
from modvr.core.track import Gaze, Track
from modvr.core.trial import Study, Trial
from modvr.irl.method import Method
from modvr.irl.model import Model
from modvr.sim.policies import Policy
from modvr.sim.walk import Walk

# Python names a subpackage here when it is first imported, and this one would then hide the function.
import_module("modvr.render")

# The functions are imported on first use, so that a command waits only for its own code.
lazy from modvr.api.comparing import compare_models
lazy from modvr.api.data import (
    clean,
    convert,
    copy_examples,
    download,
    info,
    load,
    load_fits,
    load_plugin,
    save_fits,
    save_trial,
)
lazy from modvr.api.fitting import compare, fit, parameter_table
lazy from modvr.api.looking import gaze
lazy from modvr.api.pictures import doctor, render, render_all, show
lazy from modvr.api.reports import study, worlds
lazy from modvr.api.scoring import evaluate, left_out
lazy from modvr.api.simulating import simulate

__all__ = [
    "CancelledError",
    "Contact",
    "Finding",
    "Fit",
    "Gait",
    "Gaze",
    "InputError",
    "Instruction",
    "Kind",
    "Method",
    "Model",
    "Module",
    "ModvrError",
    "ObjectTrack",
    "Parameters",
    "Policy",
    "Protocol",
    "Room",
    "Shape",
    "States",
    "Study",
    "Thresholds",
    "Track",
    "Trial",
    "Walk",
    "clean",
    "compare",
    "compare_models",
    "convert",
    "copy_examples",
    "doctor",
    "download",
    "evaluate",
    "fit",
    "gaze",
    "info",
    "left_out",
    "load",
    "load_fits",
    "load_plugin",
    "parameter_table",
    "render",
    "render_all",
    "save_fits",
    "save_trial",
    "show",
    "simulate",
    "study",
    "worlds",
]


def __dir__() -> list[str]:
    return __all__
