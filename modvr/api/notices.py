"""Telling a script's user, as well as a command's, which of their data was left out or altered."""

import logging
from collections.abc import Mapping

from modvr.core.trial import Study, Trial

log = logging.getLogger("modvr")
log.addHandler(logging.lastResort or logging.NullHandler())  # plain lines on standard error
log.propagate = False


def printable(text: str) -> str:
    """A file's name or label must not steer the terminal."""
    return "".join(character if character.isprintable() else "?" for character in text)


def warn(text: str) -> None:
    log.warning("modvr: %s", printable(text))


def report_opened(study: Study) -> None:
    for problem in study.problems:
        warn(f"skipped {problem}")
    for caution in study.cautions:
        warn(f"check {caution}")


def report_left_out(reasons: Mapping[Trial, str], prefix: str = "") -> None:
    """`prefix` goes before each reason, to say which of several models it is about."""
    for trial, reason in reasons.items():
        warn(f"left out {trial.name if trial.in_crowd or not trial.path else trial.path}: {prefix}{reason}")
