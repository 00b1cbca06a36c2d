"""A gaze summary in words, for the panel and the command line."""

from typing import Any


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
        "Saccades and blinks": {
            "Saccades; median amplitude": f"{summary['saccades']}; {said('saccade_deg', '{:.1f}°')}",
            "Blinks": str(summary["blinks"]),
            "Lost samples that were bridged": str(summary["samples_bridged"]),
        },
        "Thresholds": {
            "Saccade speed is": said("noise_factor", "{:g} × the noise")
            if summary["noise_factor"]
            else "fixed",
            "Its median; after smoothing": f"{said('saccade_deg_s', '{:.0f}')}; "
            f"{said('smoothed_saccade_deg_s', '{:.0f}°/s')}",
            "Shortest fixation": f"{1000 * summary['shortest_fixation_s']:.0f} ms",
            "A blink lasts": f"{1000 * summary['shortest_blink_s']:.0f} to "
            f"{1000 * summary['longest_blink_s']:.0f} ms",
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
