"""Replay people's walks through a VR room beside a modular reinforcement-learning agent fitted to them."""

from modvr.api import (
    doctor,
    download,
    evaluate,
    fit,
    info,
    left_out,
    load,
    load_fits,
    render,
    save_fits,
    save_trial,
    show,
    simulate,
)
from modvr.core.errors import CancelledError, InputError, ModvrError
from modvr.core.parameters import Fit, Parameters
from modvr.core.room import Room
from modvr.core.track import Track
from modvr.core.trial import Study, Trial

__all__ = [
    "CancelledError",
    "Fit",
    "InputError",
    "ModvrError",
    "Parameters",
    "Room",
    "Study",
    "Track",
    "Trial",
    "doctor",
    "download",
    "evaluate",
    "fit",
    "info",
    "left_out",
    "load",
    "load_fits",
    "render",
    "save_fits",
    "save_trial",
    "show",
    "simulate",
]
