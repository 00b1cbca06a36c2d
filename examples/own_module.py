"""A plug-in with a module of one's own: the place a metre straight ahead attracts.

    modvr evaluate STUDY --plugin examples/own_module.py
    modvr STUDY --plugin examples/own_module.py

The paper's model has no memory of the way that it is going. This module gives it one, and is fitted,
shown and tuned like any other. `evaluate` shows the price: single steps are predicted much better, and
whole routes worse, because the fit then leans on the person's last step and little on the path.
"""

import numpy as np

import modvr

AHEAD_M = 1.0


def to_place_ahead(room: modvr.Room, places: np.ndarray, state: modvr.States) -> np.ndarray:
    """Metres from each place to the point ahead. `state` has a row for each place, and the time as `t`."""
    forward = np.column_stack([np.cos(state.heading), np.sin(state.heading)])
    return np.linalg.norm(places - (state.position + AHEAD_M * forward), axis=1)


ahead = modvr.Module("ahead", sign=1, distances=to_place_ahead)
