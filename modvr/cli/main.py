"""The entry point: it picks the command, and turns any failure into one line."""

import argparse
import gc
import os
import signal
import sys
from difflib import get_close_matches
from importlib import import_module
from pathlib import Path

import typer

import modvr
from modvr.background.importing import collect_garbage_seldom
from modvr.background.interrupts import STOPS, interrupt_once
from modvr.cli.app import app
from modvr.cli.options import with_wildcards_filled
from modvr.core.errors import ModvrError, describe

INTERRUPTED = 130
OPTIONS_OF_NO_COMMAND = ("-h", "--help", "--version")
COMMAND_FILES = ("data_commands", "analysis_commands", "picture_commands")
"""Their commands join the application as they are imported. The quickest to import come first."""


def main() -> None:
    interrupt_once()
    collect_garbage_seldom()
    status = run(sys.argv[1:])
    for number in STOPS:  # Python drops its own handlers while it leaves
        signal.signal(number, signal.SIG_IGN)
    gc.freeze()  # or Python would look through every object once more as it leaves
    sys.exit(status)


def run(arguments: list[str]) -> int:
    """Carry out a command line and return its exit status."""
    try:
        return app(_with_command(_after_plugins(arguments)), prog_name="modvr", standalone_mode=False) or 0
    except KeyboardInterrupt, typer.Abort:
        return INTERRUPTED
    except Exception as error:
        if os.environ.get("MODVR_DEBUG"):
            raise
        usage = getattr(error, "format_message", None)  # the argument parser's own errors
        print(f"modvr: {' '.join(usage().split()) if usage else describe(error)}", file=sys.stderr)
        return 2 if usage else 1


def _after_plugins(arguments: list[str]) -> list[str]:
    """Load each --plugin, which may stand anywhere in any command, and return the other arguments."""
    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False, exit_on_error=False)
    parser.add_argument("--plugin", action="append", default=[])
    try:
        known, rest = parser.parse_known_args(arguments)
    except argparse.ArgumentError:
        raise ModvrError("--plugin needs the name of a Python file") from None
    for path in known.plugin:
        modvr.load_plugin(path)
    return rest


def _with_command(arguments: list[str]) -> list[str]:
    """Anything that is not a command is a path or an option for the window."""
    first = arguments[0] if arguments else ""
    for file in COMMAND_FILES:
        import_module(f"modvr.cli.{file}")
        commands = [command.name or "" for command in app.registered_commands]
        if first in commands:
            return arguments
    if first in OPTIONS_OF_NO_COMMAND:
        return arguments
    is_path = not first or with_wildcards_filled([Path(first)])[0].exists()
    if not is_path and not first.startswith("-") and (close := get_close_matches(first, commands, n=1)):
        raise ModvrError(f"{first} is no command, file or folder; did you mean `modvr {close[0]}`?")
    return ["open", *arguments]
