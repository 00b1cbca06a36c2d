"""Options that several commands take."""

import glob
from collections.abc import Callable
from functools import wraps
from inspect import Parameter, signature
from pathlib import Path
from typing import Annotated, Any

import typer

from modvr.analysis.gaze.thresholds import Thresholds
from modvr.core.protocol import Protocol
from modvr.irl.method import Method
from modvr.irl.registry import BUILT_IN


def with_wildcards_filled(paths: list[Path] | None) -> list[Path]:
    """Windows' shells leave `*` and `?` to the program. A path that matches nothing is kept."""
    filled = []
    for path in paths or []:
        pattern = str(path.expanduser()).replace("[", "[[]")  # a bracket is no wildcard there
        matches = [] if path.exists() else sorted(glob.glob(pattern))  # noqa: PTH207 (it may be absolute)
        filled += [Path(match) for match in matches] or [path]
    return filled


Paths = Annotated[
    list[Path],
    typer.Argument(
        metavar="PATH...", help="Trial files, or folders to search.", callback=with_wildcards_filled
    ),
]
Subject = Annotated[str | None, typer.Option(help="Only this subject, or several with commas.")]
Task = Annotated[str | None, typer.Option(help="Only this task, or several with commas.")]
TrialLabel = Annotated[str | None, typer.Option("--trial", help="Only this trial, or several with commas.")]
Seed = Annotated[int, typer.Option(help="Seed of whatever is random.")]
Output = Annotated[Path, typer.Option("--output", "-o", help="The file to write.")]
OptionalOutput = Annotated[Path | None, typer.Option("--output", "-o", help="The file to write.")]
Folder = Annotated[Path, typer.Option("--output", "-o", help="The folder to write.")]
Tolerance = Annotated[
    float, typer.Option("--tolerance", help="Degrees by which gaze may miss what it is on.")
]
Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace an earlier output.")]

PROTOCOL = {
    "protocol": (
        str,
        "--protocol",
        "standard, or published for the paper's conventions exactly. The default is standard, but `study` "
        "takes published for the study's own trials.",
    ),
    "step_m": (float, "--step", f"Step length in metres; by default {Protocol.step_m}."),
    "actions": (int, "--actions", f"Number of directions; by default {Protocol.actions}."),
    "eta": (float, "--eta", f"Softmax confidence; by default {Protocol.eta:g}."),
    "look_ahead": (int, "--look-ahead", f"Waypoints in view; by default {Protocol.look_ahead}."),
    "exclusion_m": (
        float,
        "--exclusion",
        f"Metres left out round the path's ends; by default {Protocol.exclusion_m}.",
    ),
}
MODULES = {
    "modules": (
        list[str],
        "--module",
        "Add a module by name: goal, wall or an installed one. It can be repeated.",
    ),
}
METHOD = (
    {
        "model": (
            str,
            "--model",
            f"One of {', '.join(BUILT_IN)}, or a plug-in's; by default {Method.model}.",
        ),
        "sparsity": (float, "--lambda", "The sparse model's penalty; by default chosen by cross-validation."),
        "grid": (float, "--grid", "Search the discounts on a grid of this spacing, as the paper did."),
        "max_discount": (
            float,
            "--max-discount",
            f"Upper bound on discounts; by default {Method.max_discount}.",
        ),
        "pooled": (bool, "--pooled", "Fit everyone of a task together, and hold out whole people."),
    }
    | MODULES
    | PROTOCOL
)
SEVERAL_MODELS = {"model": (list[str], "--model", f"{METHOD['model'][2]} Repeat it to compare models.")}

THRESHOLDS = {
    "saccade_deg_s": (
        float,
        "--saccade-speed",
        "Degrees a second that make a saccade; by default it follows the recording's noise.",
    ),
    "noise_factor": (
        float,
        "--noise-factor",
        f"How many times the median speed that is; by default {Thresholds.noise_factor:g}.",
    ),
    "shortest_fixation_s": (
        float,
        "--shortest-fixation",
        f"In seconds; by default {Thresholds.shortest_fixation_s}.",
    ),
    "shortest_blink_s": (
        float,
        "--shortest-blink",
        f"In seconds; by default {Thresholds.shortest_blink_s}. Shorter losses of gaze are bridged.",
    ),
    "longest_blink_s": (float, "--longest-blink", f"In seconds; by default {Thresholds.longest_blink_s}."),
}

READING = {
    "profile": (str, "--profile", "A profile's file or built-in name, for tables that are not recognised."),
    "room": (Path, "--room", "A room to attach, as JSON or a table; or a scene, as glTF, GLB or OBJ."),
    "room_axes": (
        str,
        "--room-axes",
        "The preset that the room's table is in, or the program that exported the scene, such as unity.",
    ),
}

Command = Callable[..., None]


def take_thresholds(options: dict[str, Any]) -> None:
    """Put one option, `thresholds`, in the place of any of `THRESHOLDS` that were given."""
    if given := {name: options.pop(name) for name in THRESHOLDS if name in options}:
        options["thresholds"] = Thresholds(**given)


def taking(settings: dict[str, tuple[Any, str, str]]) -> Callable[[Command], Command]:
    """Give a command these options too. Its `**options` receives those that the user gave."""

    def extend(command: Command) -> Command:
        @wraps(command)
        def extended(**values: Any) -> None:
            command(
                **{name: value for name, value in values.items() if value is not None or name not in settings}
            )

        own = [one for one in signature(command).parameters.values() if one.kind is not Parameter.VAR_KEYWORD]
        added = [
            Parameter(
                name,
                Parameter.KEYWORD_ONLY,
                default=None,
                annotation=Annotated[kind | None, typer.Option(flag, help=text)],
            )
            for name, (kind, flag, text) in settings.items()
        ]
        extended.__signature__ = signature(command).replace(parameters=own + added)  # type: ignore[attr-defined]
        return extended

    return extend
