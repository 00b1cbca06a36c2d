"""Importing large libraries quickly, as a command or a child process starts."""

import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from types import ModuleType

NEW_OBJECTS_PER_COLLECTION = 20_000
"""With Python's own 700, a twentieth of a short command goes on looking for garbage that is not there."""
UNUSED_BY_PYVISTA = ("matplotlib.pyplot", "pooch")
"""PyVista imports them for its charts and its downloads, and they are a third of its time to import."""


def collect_garbage_seldom() -> None:
    """For a process that is modvr's own, and not a user's script."""
    gc.set_threshold(NEW_OBJECTS_PER_COLLECTION)


@contextmanager
def importing_quickly(put_off: tuple[str, ...] = ()) -> Iterator[None]:
    """Round slow imports. They make little garbage, so none is looked for meanwhile.

    Whatever imports one of the modules that are `put_off` gets a stand-in, which imports it on first use.
    """
    stand_ins = [_StandIn(name) for name in put_off if name not in sys.modules]
    sys.modules.update({one.__name__: one for one in stand_ins})
    was_collecting = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        for one in stand_ins:
            one.step_aside()
        if was_collecting:
            gc.enable()


class _StandIn(ModuleType):
    """The standard library's `LazyLoader` will not do, since each `import` statement counts as a use."""

    def step_aside(self) -> None:
        if sys.modules.get(self.__name__) is self:
            del sys.modules[self.__name__]

    def __getattr__(self, name: str) -> object:
        if name.startswith("__"):  # the import system asks for these
            raise AttributeError(name)
        self.step_aside()
        return getattr(import_module(self.__name__), name)
