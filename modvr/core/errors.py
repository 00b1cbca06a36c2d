"""Errors whose text is written for the user."""

from pathlib import Path

CAUSE_LETTERS = 400
"""A cause may quote from a file, whose words can be of any length."""


class ModvrError(Exception):
    """Something that the user can put right. The message is one line and names the cause."""


class InputError(ModvrError):
    """A file that cannot be used."""

    def __init__(self, path: Path, cause: str, line: int | None = None) -> None:
        super().__init__(path, cause, line)
        self.path = path
        self.cause = cause
        self.line = line

    def __str__(self) -> str:
        where = "" if self.line is None else f", line {self.line}"
        return f"{self.path}{where}: {self.cause[:CAUSE_LETTERS]}" + (
            "…" if len(self.cause) > CAUSE_LETTERS else ""
        )


class UnknownTableError(InputError):
    """A table that no profile fits. The window offers its import dialog for this."""


class MissingDataError(InputError):
    """A session whose trials are not where it says. The window asks where they are."""


class CancelledError(Exception):
    """Raised by a progress callback to stop the work that called it."""


def is_foreseen(error: BaseException) -> bool:
    return isinstance(error, ModvrError | OSError)


def describe(error: BaseException) -> str:
    """One line about any error."""
    if isinstance(error, ModvrError):
        text = str(error)
    elif isinstance(error, OSError) and error.strerror:
        text = f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    else:
        text = f"unexpected {type(error).__name__}: {error}"
    return " ".join(text.splitlines())
