"""The facts of a whole recording."""

import numpy as np

from modvr.analysis.gaze.quality import eye_head_angle_deg, quality
from modvr.core.trial import Trial


def summarise(trial: Trial) -> dict[str, object]:
    """None marks what the recording cannot tell."""
    track = trial.track
    room = trial.room
    known = len(room.objects) or room.has_goal
    touched = room.count(np.isfinite(trial.contact_times))
    return {
        "subject": trial.subject,
        "trial": trial.trial,
        "task": trial.task,
        "samples": len(track),
        "duration_s": round(track.duration_s, 9),
        "walked_m": track.walked_m,
        **{
            kind.count_column: count if known else None
            for kind, count in zip(room.kinds, touched, strict=True)
        },
        "gaze_valid_share": None if track.gaze is None else float(track.gaze.valid.mean()),
        "eye_head_angle_deg": eye_head_angle_deg(track),
        **{
            name: value
            for name, value in quality(track).items()
            if name not in ("head_samples", "gaze_invalid_share")
        },
        "findings": ". ".join(f"It {finding}" for finding in trial.findings) or None,
        "simulated": trial.simulated,
        "file": None if trial.path is None else str(trial.path),
    }
