"""Checks of this computer. They run in child processes, since Qt and VTK crash where they cannot work."""

import subprocess
import sys
from dataclasses import dataclass

from modvr.core.errors import ModvrError

TIMEOUT_S = 60


@dataclass(frozen=True)
class Check:
    name: str
    ok: bool
    detail: str
    """What was found; or what is wrong, and its remedy."""

    def require(self) -> None:
        if not self.ok:
            raise ModvrError(self.detail)


class Probe:
    """Starts at once, so that the caller can do other work meanwhile. The code prints what it found."""

    def __init__(self, name: str, code: str, trouble: str) -> None:
        self._name = name
        self._trouble = trouble
        self._child = subprocess.Popen(
            [sys.executable, "-P", "-c", code],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            text=True,
            errors="replace",
        )

    def result(self) -> Check:
        try:
            found = self._child.communicate(timeout=TIMEOUT_S)[0].strip()
        except subprocess.TimeoutExpired:
            self._child.kill()
            found = self._child.communicate()[0].strip()
        ok = self._child.returncode == 0 and bool(found)
        return Check(self._name, ok, found if ok else self._trouble)
