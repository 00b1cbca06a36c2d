"""A gaze analysis as rows, for the panel, the command line and the API alike."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from itertools import takewhile
from typing import Any

import numpy as np
lazy import pandas as pd

from modvr.analysis.gaze.analysis import GazeAnalysis
from modvr.analysis.gaze.attention import Attention, attention
from modvr.analysis.gaze.dwell import dwell_on_classes, dwell_on_things
from modvr.analysis.gaze.events import Event
from modvr.analysis.gaze.looking import Looks, Seen
from modvr.analysis.gaze.quality import eye_head_angle_deg, quality
from modvr.core.arrays import Floats
from modvr.irl.method import policy_of
from modvr.irl.training import Training
from modvr.sim.policies import Explained

DECIMALS = 8
LAST_CLASSES = ("wall", "scene", "path", "other", "missing")
EVENT_LABELS = np.array([event.label for event in Event], dtype=object)


@dataclass(frozen=True, eq=False)
class TrialGaze:
    analysis: GazeAnalysis
    training: Training | None
    """Of the agent that the fixations are compared with."""

    @cached_property
    def _attention(self) -> Attention | None:
        policy = self.training and policy_of(self.training.fit)
        return attention(self.analysis, policy) if isinstance(policy, Explained) else None

    def _looked_at(self, looks: Looks) -> dict[str, np.ndarray]:
        things = self.analysis.things
        return {
            "looked_at": np.array(things.classes, dtype=object)[things.class_of(looks)],
            "object": things.named(things.looked_at(looks)),
        }

    def _labels(self) -> dict[str, Any]:
        trial = self.analysis.trial
        return {
            "subject": trial.subject,
            "trial": trial.trial,
            "task": trial.task,
            "simulated": trial.simulated,
        }

    def samples(self) -> dict[str, Any]:
        analysis = self.analysis
        looks = self.analysis.looks
        has_head = analysis.trial.track.known_at(analysis.t)[:, None]
        vectors = {"origin": np.where(has_head, analysis.origins, np.nan), "direction": analysis.directions}
        return (
            {"t": analysis.t.round(9), "valid": looks.seen != Seen.MISSING}
            | _axes(vectors)
            | self._looked_at(looks)
            | {
                "distance_m": np.where(looks.real, looks.distance.round(DECIMALS), np.nan),
            }
            | _axes({"hit": np.where(looks.real[:, None], looks.point, np.nan)})
            | {
                "event": EVENT_LABELS[analysis.events.of_samples],
                "speed_deg_s": analysis.events.speed_deg_s.round(DECIMALS),
            }
            | self._labels()
        )

    def fixations(self) -> dict[str, Any]:
        analysis = self.analysis
        found = self.analysis.fixations
        return (
            {"start_s": found.start.round(9), "duration_s": (found.end - found.start).round(9)}
            | self._looked_at(found.on)
            | _axes({"point": np.where(found.on.real[:, None], found.on.point, np.nan)})
            | {"look_ahead_m": analysis.look_ahead_m, "before_contact_s": analysis.before_contact_s}
            | {
                "agents_object": analysis.things.named(
                    self._attention.weightiest if self._attention else np.full(len(found), -1)
                )
            }
            | self._labels()
        )

    def events(self) -> dict[str, Any]:
        events = self.analysis.events
        start, end = self.analysis.t[events.rows].T
        saccade = events.kind == Event.SACCADE
        return {
            "event": EVENT_LABELS[events.kind],
            "start_s": start.round(9),
            "duration_s": (end - start).round(9),
            "amplitude_deg": np.where(saccade, events.amplitude_deg.round(DECIMALS), np.nan),
            "peak_deg_s": np.where(saccade, events.peak_deg_s.round(DECIMALS), np.nan),
        } | self._labels()

    def objects(self) -> dict[str, Any]:
        things = self.analysis.things
        kinds = np.array(things.classes, dtype=object)[things.class_of_thing]
        return {"object": things.names, "kind": kinds} | vars(dwell_on_things(self.analysis)) | self._labels()

    def kinds(self) -> dict[str, Any]:
        return {"kind": self.analysis.things.classes} | vars(dwell_on_classes(self.analysis)) | self._labels()

    def _about_events(self) -> dict[str, Any]:
        """The saccade's speed is the median of the one in force, whether it was set or follows the noise."""
        events = self.analysis.events
        thresholds = self.analysis.thresholds
        return {
            "saccades": len(events.rows_of(Event.SACCADE)),
            "saccade_deg": _median(events.amplitude_deg[events.kind == Event.SACCADE]),
            "blinks": len(events.rows_of(Event.BLINK)),
            "samples_bridged": int(events.bridged.sum()),
            **asdict(thresholds),
            "saccade_deg_s": _median(events.threshold_deg_s),
            "noise_factor": None if thresholds.saccade_deg_s else thresholds.noise_factor,
            "smoothed_saccade_deg_s": _median(events.coarse_threshold_deg_s),
        }

    def summary(self) -> dict[str, Any]:
        """None marks what the trial cannot tell."""
        analysis = self.analysis
        found = self.analysis.fixations
        track = self.analysis.trial.track
        first_looks = np.unique(found.on.object, return_index=True)[1]
        compared = (found.on.object >= 0) & (self._attention.weightiest >= 0 if self._attention else False)
        agreement: dict[str, float | None] = dict.fromkeys(
            ("agent_agreement", "nearest_agreement", "chance_agreement")
        )
        if self._attention and compared.any():
            shares = (
                found.on.object == self._attention.weightiest,
                found.on.object == self._attention.nearest,
                self._attention.chance,
            )
            agreement = {
                name: float(share[compared].mean()) for name, share in zip(agreement, shares, strict=True)
            }
        return (
            self._labels()
            | {"duration_s": track.duration_s}
            | {f"dwell_{seen}_s": seconds for seen, seconds in analysis.dwell_s.items()}
            | {
                "fixations": len(found),
                "fixation_s": _median(found.end - found.start),
                "look_ahead_m": _median(analysis.look_ahead_m[found.on.seen != Seen.OTHER]),
                "before_contact_s": _median(analysis.before_contact_s[first_looks]),
                "fixations_compared": int(compared.sum()),
            }
            | agreement
            | {"agent": self.training.source if self.training and self._attention else None}
            | {"eye_head_angle_deg": eye_head_angle_deg(track)}
            | quality(track)
            | self._about_events()
        )


@dataclass(frozen=True, eq=False)
class GazeTables:
    """Each table is made when it is first asked for."""

    trials: Sequence[TrialGaze]

    @cached_property
    def samples(self) -> pd.DataFrame:
        return _joined([one.samples() for one in self.trials])

    @cached_property
    def fixations(self) -> pd.DataFrame:
        return _joined([one.fixations() for one in self.trials])

    @cached_property
    def events(self) -> pd.DataFrame:
        return _joined([one.events() for one in self.trials])

    @cached_property
    def objects(self) -> pd.DataFrame:
        return _joined([one.objects() for one in self.trials])

    @cached_property
    def kinds(self) -> pd.DataFrame:
        return _joined([one.kinds() for one in self.trials])

    @cached_property
    def summary(self) -> pd.DataFrame:

        summaries = [one.summary() for one in self.trials]
        no_dwell = {f"dwell_{name}_s": 0.0 for name in dwell_classes(summaries)}
        return pd.DataFrame([_with_dwell(summary, no_dwell) for summary in summaries])


def _with_dwell(summary: dict[str, Any], no_dwell: dict[str, float]) -> dict[str, Any]:
    """A summary with a column for the kinds of other rooms too, beside those for its own."""
    before = takewhile(lambda column: column not in no_dwell, summary)
    return dict.fromkeys(before) | no_dwell | summary


def _joined(parts: list[dict[str, Any]]) -> pd.DataFrame:

    return pd.concat([pd.DataFrame(part) for part in parts], ignore_index=True)


def _axes(vectors: dict[str, Floats]) -> dict[str, Floats]:
    return {
        f"{name}_{axis}": values[:, i].round(DECIMALS)
        for name, values in vectors.items()
        for i, axis in enumerate("xyz")
    }


def dwell_classes(summaries: Sequence[dict[str, Any]]) -> list[str]:
    """The classes that any of the summaries has a `dwell_*_s` for: the kinds first, and missing last."""
    columns = (column for summary in summaries for column in summary if column.startswith("dwell_"))
    names = [column.removeprefix("dwell_").removesuffix("_s") for column in columns]
    return sorted(
        dict.fromkeys(names), key=lambda name: LAST_CLASSES.index(name) if name in LAST_CLASSES else -1
    )


def _median(values: Floats) -> float | None:
    values = values[~np.isnan(values)]
    return float(np.median(values)) if len(values) else None
