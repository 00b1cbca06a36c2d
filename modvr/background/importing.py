"""Importing large libraries quickly, as a command or a child process starts."""

import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module

from modvr.background.interrupts import stops_held_back

NEW_OBJECTS_PER_COLLECTION = 20_000
"""With Python's own 700, a twentieth of a short command goes on looking for garbage that is not there."""
OLDER_COLLECTIONS = (1, 50)
"""Python's own 10 and 10 would let so many objects gather that one look through them stalls the window."""


def collect_garbage_seldom() -> None:
    """For a process that is modvr's own, and not a user's script."""
    gc.set_threshold(NEW_OBJECTS_PER_COLLECTION, *OLDER_COLLECTIONS)


@contextmanager
def importing_quickly() -> Iterator[None]:
    """Round slow imports. They make little garbage, so none is looked for meanwhile.

    A signal to stop waits for their end, since VTK crashes if it is interrupted while it loads.
    """
    was_collecting = gc.isenabled()
    gc.disable()
    try:
        with stops_held_back():
            yield
    finally:
        if was_collecting:
            gc.enable()


def import_sparingly(name: str, needs: tuple[str, ...] = ()) -> None:
    """Import a module. Other packages that it imports wait for their first use, unless it `needs` them."""
    own = name.partition(".")[0]

    def can_wait(importer: str | None, imported: str, _: object) -> bool:
        is_its_own = (importer or "").partition(".")[0] == own
        return is_its_own and imported.partition(".")[0] not in (own, *needs)

    mode = sys.get_lazy_imports()
    users_filter = sys.get_lazy_imports_filter()
    sys.set_lazy_imports_filter(can_wait)
    sys.set_lazy_imports("all")
    try:
        with importing_quickly():
            import_module(name)
    finally:
        sys.set_lazy_imports(mode)
        sys.set_lazy_imports_filter(users_filter)


def import_pyvista() -> None:
    """PyVista imports pyplot and pooch for its charts and downloads, and they would double its time."""
    import_sparingly("pyvista.plotting", needs=("numpy", "vtkmodules"))
