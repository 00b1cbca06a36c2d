"""Replay people's walks through a VR room beside a modular reinforcement-learning agent fitted to them."""

from modvr.api.data import clean, convert, download, info, load, load_fits, save_fits, save_trial
from modvr.api.models import evaluate, fit, gaze, left_out, parameter_table, simulate, study, worlds
from modvr.api.pictures import doctor, render, render_all, show
from modvr.core.errors import CancelledError, InputError, ModvrError
from modvr.core.findings import Finding
from modvr.core.module import Module
from modvr.core.parameters import Fit, Gait, Parameters
from modvr.core.room import Room
from modvr.core.track import Gaze, Track
from modvr.core.trial import Study, Trial

__all__ = [
    "CancelledError",
    "Finding",
    "Fit",
    "Gait",
    "Gaze",
    "InputError",
    "Module",
    "ModvrError",
    "Parameters",
    "Room",
    "Study",
    "Track",
    "Trial",
    "clean",
    "convert",
    "doctor",
    "download",
    "evaluate",
    "fit",
    "gaze",
    "info",
    "left_out",
    "load",
    "load_fits",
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
