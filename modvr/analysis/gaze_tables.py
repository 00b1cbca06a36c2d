"""A gaze analysis as rows, for the panel, the command line and the API alike."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile
from typing import TYPE_CHECKING, Any

import numpy as np

from modvr.analysis.gaze import Attention, GazeAnalysis, attention, eye_head_angle_deg, quality
from modvr.analysis.looking import Seen, class_of, gaze_classes
from modvr.core.arrays import Floats, Ints
from modvr.core.kinds import RESERVED_NAMES
from modvr.irl.method import policy_of
from modvr.irl.training import Training
from modvr.sim.policies import Explained

if TYPE_CHECKING:
    import pandas as pd

DECIMALS = 8


@dataclass(frozen=True, eq=False)
class TrialGaze:
    analysis: GazeAnalysis
    training: Training | None
    """Of the agent that the fixations are compared with."""

    @cached_property
    def _attention(self) -> Attention | None:
        policy = self.training and policy_of(self.training.fit)
        return attention(self.analysis, policy) if isinstance(policy, Explained) else None

    def _named(self, objects: Ints) -> np.ndarray:
        room = self.analysis.trial.room
        return np.array([*map(room.name_of, range(len(room.objects))), None], dtype=object)[objects]

    def _classes(self, seen: Ints, objects: Ints) -> np.ndarray:
        room = self.analysis.trial.room
        return np.array(gaze_classes(room), dtype=object)[class_of(room, seen, objects)]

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
            | {
                "looked_at": self._classes(looks.seen, looks.object),
                "object": self._named(looks.object),
                "distance_m": np.where(looks.real, looks.distance.round(DECIMALS), np.nan),
            }
            | _axes({"hit": np.where(looks.real[:, None], looks.point, np.nan)})
            | self._labels()
        )

    def fixations(self) -> dict[str, Any]:
        analysis = self.analysis
        found = self.analysis.fixations
        return (
            {"start_s": found.start.round(9), "duration_s": (found.end - found.start).round(9)}
            | {"looked_at": self._classes(found.seen, found.object), "object": self._named(found.object)}
            | _axes({"point": np.where(found.real[:, None], found.point, np.nan)})
            | {"look_ahead_m": analysis.look_ahead_m, "before_contact_s": analysis.before_contact_s}
            | {
                "agents_object": self._named(
                    self._attention.weightiest if self._attention else np.full(len(found), -1)
                )
            }
            | self._labels()
        )

    def summary(self) -> dict[str, Any]:
        """None marks what the trial cannot tell."""
        analysis = self.analysis
        found = self.analysis.fixations
        track = self.analysis.trial.track
        first_looks = np.unique(found.object, return_index=True)[1]
        compared = (found.object >= 0) & (self._attention.weightiest >= 0 if self._attention else False)
        agreement: dict[str, float | None] = dict.fromkeys(
            ("agent_agreement", "nearest_agreement", "chance_agreement")
        )
        if self._attention and compared.any():
            shares = (
                found.object == self._attention.weightiest,
                found.object == self._attention.nearest,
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
                "look_ahead_m": _median(analysis.look_ahead_m[found.seen != Seen.OTHER]),
                "before_contact_s": _median(analysis.before_contact_s[first_looks]),
                "fixations_compared": int(compared.sum()),
            }
            | agreement
            | {"agent": self.training.source if self.training and self._attention else None}
            | {"eye_head_angle_deg": eye_head_angle_deg(track)}
            | quality(track)
        )


@dataclass(frozen=True, eq=False)
class GazeTables:
    """Each table is made when it is first asked for."""

    trials: Sequence[TrialGaze]

    @cached_property
    def samples(self) -> "pd.DataFrame":
        return _joined([one.samples() for one in self.trials])

    @cached_property
    def fixations(self) -> "pd.DataFrame":
        return _joined([one.fixations() for one in self.trials])

    @cached_property
    def summary(self) -> "pd.DataFrame":
        import pandas as pd

        summaries = [one.summary() for one in self.trials]
        no_dwell = {f"dwell_{name}_s": 0.0 for name in dwell_classes(summaries)}
        return pd.DataFrame([_with_dwell(summary, no_dwell) for summary in summaries])


def _with_dwell(summary: dict[str, Any], no_dwell: dict[str, float]) -> dict[str, Any]:
    """A summary with a column for the kinds of other rooms too, beside those for its own."""
    before = takewhile(lambda column: column not in no_dwell, summary)
    return dict.fromkeys(before) | no_dwell | summary


def _joined(parts: list[dict[str, Any]]) -> "pd.DataFrame":
    import pandas as pd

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
    return sorted(dict.fromkeys(names), key=lambda name: name in RESERVED_NAMES)


def _median(values: Floats) -> float | None:
    values = values[~np.isnan(values)]
    return float(np.median(values)) if len(values) else None


def describe(summary: dict[str, Any]) -> dict[str, dict[str, str]]:
    """A summary's figures other than dwell, in words, under headings."""

    def said(key: str, form: str) -> str:
        return "–" if summary[key] is None else form.format(summary[key])

    def stream(name: str) -> dict[str, str]:
        gaps = summary[f"{name}_gaps"]
        return {
            "Samples": f"{summary[f'{name}_samples']:,} at {said(f'{name}_rate_hz', '{:.0f}')} Hz",
            "Invalid": said(f"{name}_invalid_share", "{:.2%}"),
            "Gaps": f"{gaps}" + (f", up to {summary[f'{name}_longest_gap_s']:.2f} s" if gaps else ""),
            "Times repeated; out of order": f"{summary[f'{name}_repeated']}; "
            f"{summary[f'{name}_out_of_order']}",
        }

    return {
        "Fixations (medians)": {
            "Number; duration": f"{summary['fixations']}; {said('fixation_s', '{:.2f} s')}",
            "Look-ahead, objects and path": said("look_ahead_m", "{:.2f} m"),
            "First look to contact": said("before_contact_s", "{:.1f} s"),
            "Eye-head angle": said("eye_head_angle_deg", "{:.1f}°"),
        },
        "The fixated object is": {
            "The one that most sways the agent": said("agent_agreement", "{:.0%}"),
            "The nearest (baseline)": said("nearest_agreement", "{:.0%}"),
            "One drawn at random (baseline)": said("chance_agreement", "{:.0%}"),
            "Fixations compared": str(summary["fixations_compared"]) if summary["agent"] else "no agent",
        },
        "Gaze quality": stream("gaze") | {"With no head pose": str(summary["gaze_without_head"])},
        "Head quality": stream("head"),
    }
