"""The settings by which gaze is divided into fixations, saccades and blinks."""

from dataclasses import dataclass

from modvr.core.errors import ModvrError

RANGES = {
    "saccade_deg_s": (1.0, 1000.0),
    "noise_factor": (2.0, 30.0),
    "shortest_fixation_s": (0.0, 2.0),
    "shortest_blink_s": (0.0, 1.0),
    "longest_blink_s": (0.0, 5.0),
}


@dataclass(frozen=True)
class Thresholds:
    """How fixations, saccades and blinks are told apart.

    Attributes:
        saccade_deg_s: The speed of gaze in the room that a saccade must reach, in degrees a second. With
            None it follows the recording's noise.
        noise_factor: Where it follows the noise, it is this many times the median speed of the second round
            each sample.
        shortest_fixation_s: Gaze that is steady for less time than this is no fixation.
        shortest_blink_s: A shorter loss of gaze is bridged, and so does not end a fixation.
        longest_blink_s: A longer loss is not a blink, but lost tracking.
    """

    saccade_deg_s: float | None = None
    noise_factor: float = 7.0
    shortest_fixation_s: float = 0.05
    shortest_blink_s: float = 0.075
    longest_blink_s: float = 0.5

    def __post_init__(self) -> None:
        for name, (least, most) in RANGES.items():
            value = getattr(self, name)
            if value is not None and not least <= value <= most:
                raise ModvrError(f"the threshold {name} must be from {least:g} to {most:g}, not {value:g}")
        if self.longest_blink_s < self.shortest_blink_s:
            raise ModvrError("the longest blink cannot be shorter than the shortest")


DEFAULT_THRESHOLDS = Thresholds()
