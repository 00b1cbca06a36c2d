"""The log of errors that no one foresaw."""

import logging
import platform
from contextlib import suppress
from importlib.metadata import version
from logging.handlers import RotatingFileHandler
from pathlib import Path

from modvr.io.download import data_folder

LOG_BYTES = 1_000_000
FORM = logging.Formatter("%(asctime)s %(message)s")


def log_fault(error: BaseException) -> Path | None:
    """The log's path, or None if it cannot be written."""
    path = data_folder() / "errors.log"
    about = f"modvr {version('modvr')}, {platform.platform()}"
    if (note := f"Logged in {path}") in getattr(error, "__notes__", ()):
        return path
    record = logging.makeLogRecord({"msg": about, "exc_info": (type(error), error, error.__traceback__)})
    logging.getLogger("modvr").error(about, exc_info=error)
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        handler = RotatingFileHandler(path, maxBytes=LOG_BYTES, backupCount=1, encoding="utf-8")
        handler.setFormatter(FORM)
        handler.emit(record)
        handler.close()
        error.add_note(note)
        return path
    return None
